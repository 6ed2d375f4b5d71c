/** An API as a connection knows it, and one of its endpoints as a query calls it. */
import type { Capacity } from '../../catalog/source.ts';
import { RATE, type Api, type Endpoint, type Paginator } from '../../catalog/schema.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Clock } from '../../host/host.ts';
import type { AllowList } from '../../io/allow.ts';
import type { Broker } from '../../io/broker.ts';
import { quotaOf } from '../../io/quota.ts';
import type { Api as PacedApi, BrokerRequest, Reply } from '../../io/request.ts';
import { authenticatorOf, httpUrl } from './auth.ts';
import type { Walk } from './paging.ts';
import type { Request } from './request.ts';
import type { Secrets } from './secrets.ts';

const SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };
const BRIEF_QUOTA_MS = 5000;
const SECRET_NAME = /auth|token|key|secret|pass|cookie|sig/i;

export interface Network {
  readonly broker: Broker;
  readonly allow: AllowList;
  readonly secrets: Secrets;
}

/** What is one query's own in its requests. */
export type Caller = Pick<BrokerRequest, 'signal' | 'meter'>;

export class ApiClient {
  readonly base: URL;
  readonly #definition: Api;
  readonly #network: Network;
  readonly #api: PacedApi;
  readonly #clock: Clock;
  /** As the latest reply has it. */
  #quota = { remaining: Infinity, until: Infinity };

  /** The definition's variables have been replaced. */
  constructor(name: string, definition: Api, network: Network, clock: Clock) {
    this.base = httpUrl(definition.base_url, 'base_url');
    if (this.base.username !== '' || this.base.password !== '') {
      throw new EddylineError(SqlState.badCatalog, 'its base_url holds a user name or password', {
        hint: 'Give them as auth: { type: http_basic, username, password }, so that they go with every page.',
      });
    }
    const { auth, concurrency } = definition;
    this.#definition = definition;
    this.#network = network;
    this.#clock = clock;
    const authenticator = auth && authenticatorOf(auth, network.secrets, network.broker, clock);
    this.#api = {
      name,
      origin: this.base.origin,
      rateLimit: perSecond(definition.rate_limit),
      concurrency,
      authenticator,
    };
  }

  get name(): string {
    return this.#api.name;
  }

  capacityOf({ batch }: Endpoint): Capacity {
    const { name: api, concurrency, rateLimit } = this.#api;
    const left = (): number => (this.#clock.now() < this.#quota.until ? this.#quota.remaining : Infinity);
    return {
      api,
      batch,
      concurrency,
      rateLimit,
      get quota() {
        return left();
      },
    };
  }

  /** The endpoint with the API's defaults filled in. */
  complete(endpoint: Endpoint): Endpoint {
    const api = this.#definition;
    const params = { ...api.params, ...endpoint.params };
    const headers = Object.entries({ ...api.headers, ...endpoint.headers });
    for (const [name, value] of [...headers, ...Object.entries(params), ...this.base.searchParams]) {
      if (!SECRET_NAME.test(name) || typeof value !== 'string') continue;
      for (const secret of [value, value.replace(/^\S+ /, '')]) this.#network.secrets.add(secret);
    }
    return {
      ...endpoint,
      params,
      headers: Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), value])),
      paginator: endpoint.paginator ?? api.paginator,
    };
  }

  /** The catalog vouches for the API's origin, so only redirects and links away from it can be refused. */
  async fetch(
    endpoint: Endpoint,
    { url, body }: Request,
    caller: Caller,
    accept?: readonly number[],
  ): Promise<Reply<Uint8Array>> {
    const { broker, allow } = this.#network;
    const own = Object.entries(endpoint.headers ?? {}).map(([name, value]) => [name, String(value)] as const);
    const reply = await broker.fetch({
      ...caller,
      url,
      method: body !== undefined || endpoint.method?.toUpperCase() === 'POST' ? 'POST' : 'GET',
      headers: {
        accept: 'application/json',
        ...(body !== undefined && { 'content-type': 'application/json' }),
        ...Object.fromEntries(own),
      },
      body,
      api: this.#api,
      accept,
      allow: allow && [...allow, this.base.origin],
    });
    const now = this.#clock.now();
    const quota = quotaOf(reply.headers, now);
    // One that is renewed every few seconds is only a rate limit.
    if (quota !== undefined && quota.resetMs > BRIEF_QUOTA_MS) this.#quota = { ...quota, until: now + quota.resetMs };
    return reply;
  }
}

export function pagingOf({ paginator = 'auto', page_size: size }: Endpoint): Pick<Walk, 'paginator' | 'pageSize'> {
  return {
    paginator: typeof paginator === 'string' ? ({ type: paginator } as Paginator) : paginator,
    pageSize: size && { max: size.max, param: size.param, bodyPath: size.body_path },
  };
}

function perSecond(rate: string | undefined): number | undefined {
  const [, requests, periods = '1', unit] = RATE.exec(rate ?? '') ?? [];
  return unit === undefined ? undefined : Number(requests) / (Number(periods) * SECONDS[unit[0]]);
}
