import type { SourceContext } from '../catalog/source.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { onAbort } from './abort.ts';
import { ByteLog } from './byte-log.ts';
import type { Call, Conditions } from './call.ts';
import { codingsOf, packingOf } from './filters.ts';
import type { Arrival } from './http.ts';
import type { Input } from './input.ts';
import type { ByteRange, Ranges } from './ranges.ts';
import type { BrokerRequest, Meter } from './request.ts';
import { Setback } from './setback.ts';
import type { SourceFile } from './source-file.ts';
import { Semaphore } from './waiting.ts';

/** The first request asks for this much of the start. Not every server understands a range counted from the end. */
const HEAD_BYTES = 4 << 10;
/** Ranges this close together are fetched as one. */
const GAP_BYTES = 8 << 10;
const PIECE_BYTES = 4 << 20;
const IN_FLIGHT = 16;
const PARTIAL = 206;
const UNSATISFIABLE = 416;

/** A range that one request fetches. */
interface Piece extends ByteRange {
  readonly loaded: Promise<void>;
  /** Where its bytes are in the log, once loaded. */
  offset?: number;
}

/**
 * A URL, read by Range requests. No byte is fetched twice. Only a 206 is taken for a slice: a server that sends the
 * whole resource instead has that one response spooled, and is asked nothing more.
 */
export class RemoteRanges implements Ranges {
  readonly local = false;
  readonly transfer: Meter;
  readonly #request: BrokerRequest;
  readonly #file: SourceFile;
  readonly #context: SourceContext;
  readonly #log: ByteLog;
  readonly #slots = new Semaphore(IN_FLIGHT);
  /** In order, and never overlapping. */
  readonly #pieces: Piece[] = [];
  /** Of the first response, which all others must match. */
  #headers: Arrival['headers'] | undefined;
  #size: number | undefined;
  /** Set once a whole response has begun, and settled when it has ended. */
  #downloading: Promise<void> | undefined;
  #whole: Input | undefined;

  private constructor(file: SourceFile, request: BrokerRequest, context: SourceContext) {
    this.transfer = request.meter;
    this.#request = request;
    this.#file = file;
    this.#context = context;
    this.#log = new ByteLog(context.host, context.budget);
    onAbort(context.signal, () => this.#log.close());
  }

  /** Undefined if the server's slices are of no use, because they are of something compressed or of unknown size. */
  static async open(file: SourceFile, request: BrokerRequest, context: SourceContext): Promise<Ranges | undefined> {
    const ranges = new RemoteRanges(file, request, context);
    const head = await ranges.#fetch({ start: 0, end: HEAD_BYTES });
    if (ranges.#downloading !== undefined) await ranges.#downloading;
    else if (head === undefined || packingOf(head) !== undefined) return undefined;
    else ranges.#pieces.push({ start: 0, end: head.length, loaded: Promise.resolve(), offset: ranges.#keep(head) });
    return ranges;
  }

  get size(): number {
    return this.#size as number;
  }

  get sliceHeaders(): Ranges['sliceHeaders'] {
    return this.#downloading === undefined ? this.#headers : undefined;
  }

  async load(ranges: readonly ByteRange[]): Promise<void> {
    const waits: Promise<void>[] = [];
    for (const { start, end } of coalesced(ranges)) {
      for (let [at, index] = [start, this.#firstEndingAfter(start)]; at < end; at = this.#pieces[index++].end) {
        const next = this.#pieces.at(index)?.start ?? Infinity;
        if (next > at) this.#pieces.splice(index, 0, this.#piece(at, Math.min(end, next, at + PIECE_BYTES)));
        waits.push(this.#pieces[index].loaded);
      }
    }
    await Promise.all(waits);
  }

  read(into: Uint8Array, position: number): void {
    this.#context.signal.throwIfAborted();
    for (let [done, index] = [0, this.#firstEndingAfter(position)]; done < into.length; index++) {
      const { start, end, offset } = this.#pieces.at(index) ?? { start: 0, end: Infinity };
      const part = into.subarray(done, end - position);
      if (offset === undefined) (this.#whole as Input).read(part, position + done);
      else this.#log.read(part, offset + position + done - start);
      done += part.length;
    }
  }

  #firstEndingAfter(position: number): number {
    let [low, high] = [0, this.#pieces.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.#pieces[middle].end > position) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  #piece(start: number, end: number): Piece {
    const fill = async (): Promise<void> => {
      const bytes = await this.#slots.hold(this.#context.signal, () => this.#fetch({ start, end }));
      if (bytes !== undefined) piece.offset = this.#keep(bytes);
      else await (this.#downloading ?? Promise.reject(changed()));
    };
    const piece: Piece = { start, end, loaded: fill() };
    return piece;
  }

  #keep(bytes: Uint8Array): number {
    this.#context.signal.throwIfAborted();
    this.#log.append(bytes);
    return this.#log.size - bytes.length;
  }

  async #download(body: AsyncIterable<Uint8Array>): Promise<void> {
    const { input: whole } = await this.#file.stream({ body, transfer: this.transfer });
    this.#whole = whole;
    await whole.wait(Infinity, this.#context.signal);
    if (whole.failure !== undefined) throw whole.failure;
    this.#checkSize(whole.size);
  }

  /** As much of the range as exists, or undefined if no slice came. A short or broken reply is followed up. */
  async #fetch({ start, end }: ByteRange): Promise<Uint8Array | undefined> {
    const call = this.#file.address.broker.call(this.#request);
    const bytes = new Uint8Array(end - start);
    let position = start;
    const take = async (arrival: Arrival): Promise<boolean> => {
      const slice = this.#sliceIn(arrival, call);
      if (slice === undefined) return false;
      const asked = position;
      let at = slice.start;
      try {
        for await (const chunk of arrival.body) {
          const part = chunk.subarray(Math.max(0, position - at)).subarray(0, end - position);
          if (at <= position) {
            bytes.set(part, position - start);
            position += part.length;
          }
          if ((at += chunk.length) > slice.end) throw misaligned();
          if (at >= end && at < slice.end) break;
        }
      } catch (error) {
        if (position === asked || !(error instanceof Setback)) throw error;
      }
      if (position === asked) throw slice.start > asked || slice.end <= asked ? misaligned() : emptySlice(asked);
      call.progressed();
      return true;
    };
    while (position < Math.min(end, this.#size ?? end)) {
      if (this.#downloading !== undefined || !(await call.run(take, rangeRequest(position, end)))) return undefined;
    }
    return bytes.subarray(0, position - start);
  }

  /** The range that a response holds. If it holds none, it is spooled or closed. */
  #sliceIn(arrival: Arrival, call: Call): ByteRange | undefined {
    const { status, headers, exchange } = arrival;
    const first = (this.#headers ??= headers);
    if (status !== UNSATISFIABLE && !isSameVersion(first, headers)) throw changed();
    const [, start, last, size] = (/^bytes[ =](\d+)-(\d+)\/(\d+)$/i.exec(headers['content-range'] ?? '') ?? []).map(
      Number,
    );
    if (status === PARTIAL && size !== undefined && codingsOf(headers).length === 0) {
      this.#checkSize(size);
      return { start, end: last + 1 };
    }
    if (status === PARTIAL || status === UNSATISFIABLE || this.#downloading !== undefined) exchange.close();
    else this.#downloading = this.#download(this.#file.address.broker.download(arrival, call, this.#request));
    return undefined;
  }

  #checkSize(size: number): void {
    if (size !== (this.#size ??= size)) throw changed();
    if (this.#whole === undefined) this.transfer.totalBytes = size;
  }
}

function coalesced(ranges: readonly ByteRange[]): ByteRange[] {
  const merged: { start: number; end: number }[] = [];
  for (const { start, end } of ranges.filter((range) => range.end > range.start).sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last !== undefined && start - last.end <= GAP_BYTES) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

function rangeRequest(start: number, end: number): Conditions {
  return {
    headers: { range: `bytes=${start}-${end - 1}`, 'accept-encoding': 'identity' },
    accept: [PARTIAL, UNSATISFIABLE],
  };
}

/** By the best validator that both responses have. Proxies weaken an ETag when they compress. */
function isSameVersion(a: Arrival['headers'], b: Arrival['headers']): boolean {
  const name = ['etag', 'last-modified'].find((each) => a[each] !== undefined && b[each] !== undefined);
  return name === undefined || a[name]?.replace(/^W\//, '') === b[name]?.replace(/^W\//, '');
}

function changed(): EddylineError {
  return new EddylineError(SqlState.sourceChanged, 'the resource changed while it was being read', {
    hint: 'Run the query again.',
  });
}

function misaligned(): EddylineError {
  return new EddylineError(SqlState.connectionFailure, 'the server sent other bytes than the range asked for', {
    hint: 'Download the file, and query the copy.',
  });
}

function emptySlice(position: number): Setback {
  return new Setback('failed', `the response ended before byte ${position}`);
}
