/** The user's rows, in pages that can be read any number of times. */
import type { SourceContext } from '../catalog/source.ts';
import { BATCH_ROWS } from '../data/batch.ts';
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import { decodeUtf8, encodeUtf8 } from '../data/utf8.ts';
import { onAbort } from '../io/abort.ts';
import { Spool } from '../io/spool.ts';
import { kindOf, Spelt, textOf, type Row } from './row-values.ts';

/** Small, since the user's iterator may do real work for each row. */
const READ_AHEAD_BYTES = 64 << 10;
const LENGTH_BYTES = 4;

export interface Page {
  readonly rows: readonly Row[];
  /** The position of the page after it. The first is at 0. */
  readonly next: number;
}

/** Errors do not name the source. */
export interface Pages {
  /** Pages before this position can be read without waiting. */
  readonly arrived: number;
  /** No page lies beyond `arrived`. */
  readonly ended: boolean;
  /** Undefined at the end. */
  read(position: number, signal: AbortSignal): Promise<Page | undefined>;
}

export function arrayPages(items: readonly unknown[]): Pages {
  return {
    arrived: items.length,
    ended: true,
    async read(position) {
      if (position === items.length) return undefined;
      const rows = items.slice(position, position + BATCH_ROWS);
      for (let i = 0; i < rows.length; i++) checkRow(rows[i], position + i + 1);
      return { rows: rows as Row[], next: position + rows.length };
    },
  };
}

function checkRow(item: unknown, number: number): asserts item is Row {
  if (typeof item === 'object' && item !== null && !Array.isArray(item)) return;
  const found = Array.isArray(item) ? 'an array' : item === null ? 'null' : typeof item;
  throw new EddylineError(SqlState.dataException, `row ${number} is ${found}, not an object`, {
    hint: 'Give each row as an object with one property for each column.',
  });
}

type Items = Iterable<unknown> | AsyncIterable<unknown>;

/** Each page goes to a spool as its length and then JSON, so memory stays bounded and replays cut alike. */
export function iterablePages(items: Items, context: SourceContext): Pages {
  const spool = new Spool(encodePages(takeIterator(items), context), context, READ_AHEAD_BYTES);
  return {
    get arrived() {
      return spool.size;
    },
    get ended() {
      return spool.ended;
    },
    async read(position, signal) {
      await spool.wait(position + 1, signal);
      if (spool.size === position && spool.ended) return undefined;
      const length = new Uint32Array(1);
      const readWhole = (into: Uint8Array, at: number): void => {
        if (spool.failure !== undefined && at + into.length > spool.size) throw spool.failure;
        spool.read(into, at);
      };
      readWhole(new Uint8Array(length.buffer), position);
      const bytes = new Uint8Array(length[0]);
      readWhole(bytes, position + LENGTH_BYTES);
      const rows = JSON.parse(decodeUtf8(bytes)) as Record<string, unknown>[];
      rows.forEach(thaw);
      return { rows, next: position + LENGTH_BYTES + bytes.length };
    },
  };
}

/** The iterators and streams that some query has begun to read. */
const taken = new WeakSet<object>();

function takeIterator(items: Items): Iterator<unknown> | AsyncIterator<unknown> {
  const take = (once: object): void => {
    if (taken.has(once)) {
      throw new EddylineError(SqlState.externalFunction, 'its iterator was used up by an earlier query', {
        hint: 'Register an array, or an object whose iterator method starts afresh, or keep the rows with CREATE TABLE AS.',
      });
    }
    taken.add(once);
  };
  // A stream hands out a new iterator each time, but its items only once.
  if ('pipe' in items || 'getReader' in items) take(items);
  let iterator;
  try {
    iterator = Symbol.asyncIterator in items ? items[Symbol.asyncIterator]() : items[Symbol.iterator]();
  } catch (cause) {
    throw iteratorFailed(cause, 0);
  }
  take(iterator);
  return iterator;
}

function iteratorFailed(cause: unknown, rows: number): EddylineError {
  const message = `its iterator failed after ${rows} ${rows === 1 ? 'row' : 'rows'}: ${messageOf(cause)}`;
  return new EddylineError(SqlState.externalFunction, message, { cause });
}

/** A page ends when it is full, or when the next item is not ready within one turn of the event loop. */
async function* encodePages(
  iterator: Iterator<unknown> | AsyncIterator<unknown>,
  { host, signal }: SourceContext,
): AsyncGenerator<Uint8Array> {
  // The query is over by then, so a failure to clean up has nobody to go to.
  const release = (): void => void (async () => iterator.return?.())().catch(() => {});
  const unlisten = onAbort(signal, release);
  let page: Row[] = [];
  let turn: Promise<void> | undefined;
  let count = 0;
  function* flush(): Generator<Uint8Array> {
    if (page.length === 0) return;
    const bytes = encodeUtf8(' '.repeat(LENGTH_BYTES) + JSON.stringify(page));
    bytes.set(new Uint8Array(Uint32Array.of(bytes.length - LENGTH_BYTES).buffer));
    [page, turn] = [[], undefined];
    yield bytes;
  }

  try {
    for (;;) {
      signal.throwIfAborted();
      let next = iterator.next();
      if ('then' in next) {
        const late = page.length > 0 && (await Promise.race([next, (turn ??= host.clock.breathe())])) === undefined;
        if (late) yield* flush();
        next = await next;
      }
      if (next.done === true) break;
      for (const item of Array.isArray(next.value) ? (next.value as unknown[]) : [next.value]) {
        checkRow(item, count + 1);
        page.push(freeze(item));
        count++;
        if (page.length === BATCH_ROWS) yield* flush();
      }
    }
  } catch (error) {
    yield* flush();
    throw error instanceof EddylineError && error.source === undefined ? error : iteratorFailed(error, count);
  }
  unlisten();
  yield* flush();
}

/** A copy, since the iterator may reuse its object, in which all that JSON would spoil is a pair: [kind, text]. */
function freeze(row: Row): Row {
  const copy: Record<string, unknown> = { ...row };
  for (const name of Object.keys(copy)) {
    const value = copy[name];
    if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) continue;
    const kind = kindOf(value);
    copy[name] = kind === 0 ? null : [kind, textOf(value)];
  }
  return copy;
}

function thaw(row: Record<string, unknown>): void {
  for (const name in row) {
    const value = row[name];
    if (Array.isArray(value)) row[name] = new Spelt(...(value as [number, string]));
  }
}
