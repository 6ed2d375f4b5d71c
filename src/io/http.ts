/** One attempt at a request: where redirects lead, and what may be sent there. */
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Host, HttpResponse } from '../host/host.ts';
import { checkUrl, isHttp } from './allow.ts';
import { contentLength, Exchange } from './exchange.ts';
import { displayName } from './redact.ts';
import type { BrokerRequest, Credentials } from './request.ts';

const MAX_REDIRECTS = 20;
const REDIRECTS_TO_GET = new Set([301, 302, 303]);
const REDIRECTS = new Set([...REDIRECTS_TO_GET, 307, 308]);
const DEFAULT_HEADERS = { accept: '*/*', 'accept-encoding': 'gzip, br', 'user-agent': 'eddyline' };

type Fields = Readonly<Record<string, string>>;

export interface Attempt {
  readonly credentials: Credentials;
  /** Headers of the broker's own, which any origin may see. */
  readonly conditions: Fields;
  readonly idleMs: number;
}

/** A response that is no redirect. Its body is as sent, and must be read, discarded or closed. */
export interface Arrival extends HttpResponse {
  readonly url: URL;
  /** It comes from the origin that was given the credentials. */
  readonly trusted: boolean;
  readonly exchange: Exchange;
  /** How long its headers took to come, redirects included. */
  readonly latencyMs: number;
}

export async function follow(request: BrokerRequest, attempt: Attempt, host: Host): Promise<Arrival> {
  const { api, allow, signal, meter } = request;
  const { query = {} } = attempt.credentials;
  const home = api?.origin ?? request.url.origin;
  const secrets = { ...basicAuth(request.url), ...lowerCased({ ...request.headers, ...attempt.credentials.headers }) };
  let { method = 'GET', body } = request;
  let url = withoutCredentials(request.url, query);
  let trusted = true;
  const started = host.clock.now();
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    trusted &&= url.origin === home;
    if (!trusted && body !== undefined) throw failure(`the request's body may not go to another origin, ${url.origin}`);
    const headers = { ...DEFAULT_HEADERS, ...(trusted && secrets), ...attempt.conditions };
    const exchange = new Exchange(host, meter, attempt.idleMs);
    const response = await exchange.send(trusted ? withQuery(url, query) : url, { method, headers, body, signal });
    const target = REDIRECTS.has(response.status) ? response.headers.location : undefined;
    if (target === undefined)
      return { ...response, status: statusOf(response), url, trusted, exchange, latencyMs: host.clock.now() - started };

    void exchange.discard(response.body);
    url = withoutCredentials(parseUrl(target, url), query);
    checkUrl(url, allow, `${displayName(url.href)}, to which it redirects,`);
    if (method === 'POST' && REDIRECTS_TO_GET.has(response.status)) {
      [method, body] = ['GET', undefined];
      delete secrets['content-type'];
    }
  }
  throw failure(`it redirects more than ${MAX_REDIRECTS} times`);
}

/** rclone's S3 server says 200 of a slice. Taken at its word, that would pass for the whole resource. */
function statusOf({ status, headers }: HttpResponse): number {
  const [, start, last, size] = (/^bytes (\d+)-(\d+)\/(\d+)$/.exec(headers['content-range'] ?? '') ?? []).map(Number);
  const length = last + 1 - start;
  return status === 200 && length < size && length === contentLength(headers) ? 206 : status;
}

export function parseUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  if (url !== undefined && isHttp(url.href)) return url;
  if (base !== undefined) throw failure('it redirects to something that is not an HTTP URL');
  throw new EddylineError(SqlState.invalidParameterValue, 'not a valid URL', {
    hint: 'Check the host and port, and percent-encode any / ? or # in a password.',
  });
}

function basicAuth({ username, password }: URL): Record<string, string> {
  if (username === '' && password === '') return {};
  // To one character a byte, which is what btoa takes.
  const bytes = `${username}:${password}`.replace(/%([\da-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return { authorization: `Basic ${btoa(bytes)}` };
}

function lowerCased(headers: Fields): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

/** Servers copy a key into their links. The query is edited as text, because `searchParams` would respell the rest. */
function withoutCredentials(url: URL, query: Fields): URL {
  const isSecret = (pair: string): boolean =>
    [...new URLSearchParams(pair)].some(([name, value]) => query[name] === value);
  const pairs = url.search.slice(1).split('&');
  const bare = new URL(url);
  bare.username = bare.password = '';
  if (pairs.some(isSecret)) bare.search = pairs.filter((pair) => !isSecret(pair)).join('&');
  return bare;
}

function withQuery(url: URL, query: Fields): URL {
  const added = new URLSearchParams(query).toString();
  if (added === '') return url;
  return Object.assign(new URL(url), { search: url.search === '' ? added : `${url.search}&${added}` });
}

function failure(message: string): EddylineError {
  return new EddylineError(SqlState.connectionFailure, message);
}
