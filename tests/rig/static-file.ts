/** A file as a web server offers it: with validators and ranges, over wires of limited speed. */
import { createHash } from 'node:crypto';
import type { FakeHandler } from './host.ts';

/** Takes some bytes at a moment, and says in how many milliseconds they will have passed. */
export type Wire = (bytes: number, now: number) => number;

/** Timers are this late at most, which a wire makes up for. */
const SLACK_MS = 50;

/** All who use it share its bytes a second, first come, first served. */
export function wireOf(rate: number, slackMs = SLACK_MS): Wire {
  let free = -Infinity;
  return (bytes, now) => {
    free = Math.max(free, now - slackMs) + (1000 * bytes) / rate;
    return Math.max(0, free - now);
  };
}

/** An ETag that is the same wherever the bytes are. */
export function digestTag(body: Uint8Array): string {
  return `"${createHash('md5').update(body).digest('hex')}"`;
}

export interface Answer {
  readonly status: number;
  readonly headers: Record<string, string>;
  readonly body: Uint8Array;
  /** Where the body is in the file. */
  readonly start: number;
}

/** What a server that honours Range and If-Range answers. `validators` are its ETag or Last-Modified headers. */
export function rangeOf(file: Uint8Array, validators: Record<string, string>, asked: Record<string, unknown>): Answer {
  const headers = { 'accept-ranges': 'bytes', ...validators };
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(String(asked.range)) ?? [];
  const current = asked['if-range'] === undefined || Object.values(validators).includes(asked['if-range'] as string);
  if (first === undefined || !current) return { status: 200, headers, body: file, start: 0 };
  const [start, end] = [Number(first), Math.min(file.length, last === '' ? Infinity : Number(last) + 1)];
  if (start >= end) return { status: 416, headers, body: new Uint8Array(), start };
  const range = `bytes ${start}-${end - 1}/${file.length}`;
  return { status: 206, headers: { ...headers, 'content-range': range }, body: file.subarray(start, end), start };
}

export interface StaticFile {
  /** Without them, Range is ignored. */
  readonly validators?: Record<string, string>;
  /** Bytes a second, for each connection and for all together. */
  readonly rate?: number;
  readonly sharedRate?: number;
  readonly latencyMs?: number;
  readonly chunkBytes?: number;
  /** No response gets past this byte of the file. */
  readonly hangsAt?: number;
}

/** For the virtual network. */
export function staticFile(file: Uint8Array, options: StaticFile = {}): FakeHandler {
  const { validators, rate = Infinity, sharedRate = Infinity, latencyMs = 10, hangsAt = Infinity } = options;
  const shared = wireOf(sharedRate, 0);
  return ({ headers: asked }) => {
    const { status, headers, body, start } = validators
      ? rangeOf(file, validators, asked)
      : { status: 200, headers: {}, body: file, start: 0 };
    const sent = body.subarray(0, Math.max(0, hangsAt - start));
    return {
      status,
      headers: { ...headers, 'content-length': String(body.length) },
      body: sent,
      delay: latencyMs,
      maxChunk: options.chunkBytes ?? 16 << 10,
      wire: (bytes, now) => Math.max((1000 * bytes) / rate, shared(bytes, now)),
      ending: sent.length < body.length ? 'stall' : undefined,
    };
  };
}
