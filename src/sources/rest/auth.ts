/** The credentials for each kind of `auth`. Each notes its secrets, in the forms in which they are sent. */
import type { Auth } from '../../catalog/schema.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import type { Clock } from '../../host/host.ts';
import type { Broker } from '../../io/broker.ts';
import type { Authenticator, BrokerRequest, Credentials } from '../../io/request.ts';
import { badResponse, parseBody } from './page.ts';
import type { Secrets } from './secrets.ts';

type ClientCredentials = Extract<Auth, { type: 'oauth2_client_credentials' }>;

const DEFAULT_LIFETIME_S = 3600;
/** A token is renewed this far into its life, so that it does not expire on the way. */
const RENEW_AT = 0.9;

export function authenticatorOf(auth: Auth, secrets: Secrets, broker: Broker, clock: Clock): Authenticator {
  if (auth.type === 'oauth2_client_credentials') return new TokenKeeper(auth, secrets, broker, clock);
  const credentials = fixedCredentials(auth, secrets);
  return { credentials: () => credentials };
}

function fixedCredentials(auth: Exclude<Auth, ClientCredentials>, secrets: Secrets): Credentials {
  switch (auth.type) {
    case 'bearer':
      return bearer(auth.token, secrets);
    case 'api_key': {
      const { name = 'Authorization', api_key: key } = auth;
      secrets.add(key);
      return auth.location === 'query' ? { query: { [name]: key } } : { headers: { [name.toLowerCase()]: key } };
    }
    case 'http_basic': {
      const encoded = btoa(String.fromCharCode(...encodeUtf8(`${auth.username}:${auth.password}`)));
      // Some APIs take their key as the user name.
      for (const secret of [auth.username, auth.password, encoded]) secrets.add(secret);
      return { headers: { authorization: `Basic ${encoded}` } };
    }
  }
}

function bearer(token: string, secrets: Secrets): Credentials {
  secrets.add(token);
  return { headers: { authorization: `Bearer ${token}` } };
}

export function httpUrl(text: string, field: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:') return url;
  throw new EddylineError(SqlState.badCatalog, `its ${field} is not an HTTP URL`, {
    hint: 'It should begin with https://.',
  });
}

/** OAuth 2's client credentials grant. One token serves all of a connection's queries. */
class TokenKeeper implements Authenticator {
  readonly #auth: ClientCredentials;
  readonly #url: URL;
  readonly #secrets: Secrets;
  readonly #broker: Broker;
  readonly #clock: Clock;
  #current: { readonly credentials: Credentials; readonly renewAt: number } | undefined;
  #renewal: { readonly credentials: Promise<Credentials>; readonly signal: AbortSignal } | undefined;

  constructor(auth: ClientCredentials, secrets: Secrets, broker: Broker, clock: Clock) {
    secrets.add(auth.client_secret);
    this.#auth = auth;
    this.#url = httpUrl(auth.access_token_url, 'access_token_url');
    this.#secrets = secrets;
    this.#broker = broker;
    this.#clock = clock;
  }

  async credentials(request: BrokerRequest): Promise<Credentials> {
    if (this.#current !== undefined && this.#clock.now() < this.#current.renewAt) return this.#current.credentials;
    const renewal = (this.#renewal ??= {
      credentials: this.#renew(request).finally(() => (this.#renewal = undefined)),
      signal: request.signal,
    });
    try {
      return await renewal.credentials;
    } catch (error) {
      // The query that asked first may have ended, and taken the request with it.
      if (renewal.signal.aborted && !request.signal.aborted) return this.credentials(request);
      throw error;
    }
  }

  refused(credentials: Credentials): void {
    if (this.#current?.credentials === credentials) this.#current = undefined;
  }

  async #renew({ allow, signal, meter }: BrokerRequest): Promise<Credentials> {
    const { client_id, client_secret, access_token_request_data: extra, default_token_expiration } = this.#auth;
    const fields = Object.entries({ grant_type: 'client_credentials', client_id, client_secret, ...extra });
    const asked = this.#clock.now();
    try {
      const reply = await this.#broker.fetch({
        url: this.#url,
        method: 'POST',
        headers: { accept: 'application/json', 'content-type': 'application/x-www-form-urlencoded' },
        body: new URLSearchParams(fields).toString(),
        allow: allow && [...allow, this.#url.origin],
        signal,
        meter,
      });
      const body = parseBody(reply.body);
      const token = body.at('access_token')?.text;
      if (!token) throw badResponse('the response has no access_token');
      const seconds = Number(body.at('expires_in')?.text) || (default_token_expiration ?? DEFAULT_LIFETIME_S);
      this.#current = { credentials: bearer(token, this.#secrets), renewAt: asked + 1000 * seconds * RENEW_AT };
      return this.#current.credentials;
    } catch (error) {
      if (!(error instanceof EddylineError) || signal.aborted) throw error;
      const hint = 'Check access_token_url, client_id and client_secret.';
      throw new EddylineError(error.code, `no access token could be had: ${error.message}`, { hint });
    }
  }
}
