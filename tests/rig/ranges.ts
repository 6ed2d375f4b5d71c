/** A route that serves slices of a file, as a plain web server does. */
import type { FakeRequest, FakeRoute } from './host.ts';

/** `most` caps the length of a slice. */
export function sliceOf(bytes: Uint8Array, { headers }: FakeRequest, etag = '"v1"', most = Infinity): FakeRoute {
  const [, start, last] = (/^bytes=(\d+)-(\d+)$/.exec(headers.range ?? '') ?? []).map(Number);
  if (start === undefined) return { body: bytes, headers: { etag } };
  if (start >= bytes.length) return { status: 416 };
  const end = Math.min(last + 1, bytes.length, start + most);
  const range = `bytes ${start}-${end - 1}/${bytes.length}`;
  return { status: 206, body: bytes.subarray(start, end), headers: { etag, 'content-range': range } };
}
