/** What a response's headers say about when to ask again. */
import type { HttpResponse } from '../host/host.ts';

type Headers = HttpResponse['headers'];

export interface Quota {
  readonly remaining: number;
  readonly resetMs: number;
}

/** No wait is this many seconds long, so a larger number is a time since 1970. */
const EPOCH_SECONDS = 1e9;

export function retryAfterMs(headers: Headers, now: number): number | undefined {
  return msUntil(headers['retry-after'], headers, now);
}

/** From X-RateLimit-Remaining and -Reset, however they are spelt, or from the IETF's one RateLimit header. */
export function quotaOf(headers: Headers, now: number): Quota | undefined {
  const field = (name: string, inOneHeader: RegExp): string | undefined =>
    headers[`x-ratelimit-${name}`] ??
    headers[`x-rate-limit-${name}`] ??
    headers[`ratelimit-${name}`] ??
    inOneHeader.exec(headers.ratelimit ?? '')?.[1];
  const remaining = Number.parseInt(field('remaining', /\b(?:r|remaining)=(\d+)/) ?? '', 10);
  const resetMs = msUntil(field('reset', /\b(?:t|reset)=(\d+)/), headers, now);
  return remaining >= 0 && resetMs !== undefined ? { remaining, resetMs } : undefined;
}

/** `text` is a count of seconds, a date, or seconds or milliseconds since 1970. Times are by the server's clock. */
function msUntil(text: string | undefined, headers: Headers, now: number): number | undefined {
  if (text === undefined) return undefined;
  const number = Number(text);
  if (number < EPOCH_SECONDS) return Math.max(0, number * 1000);
  const time = Number.isNaN(number) ? Date.parse(text) : number < EPOCH_SECONDS * 1000 ? number * 1000 : number;
  return Number.isNaN(time) ? undefined : Math.max(0, time - (Date.parse(headers.date ?? '') || now));
}
