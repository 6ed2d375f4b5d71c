/** The one loop by which scans, splits and surveys move through a file of records. */
import { newBytes } from '../data/scratch.ts';
import type { Fault, Widened, Window } from '../formats/format.ts';
import type { Progress } from '../formats/layout.ts';
import type { Input } from '../io/input.ts';

export interface Sizes {
  /** About how many bytes make a batch. */
  readonly batchBytes: number;
  /** About how many a thread takes at a time. */
  readonly splitBytes: number;
  /** How far a large file's splits may be lengthened. */
  readonly longestSplitBytes?: number;
  /** The most that are read to find the columns. */
  readonly sampleBytes: number;
}

/** Read past a batch's stop, to finish the record that lies across it. */
const SLACK_BYTES = 4 << 10;
/** An unfinished record up to this size is tried again whenever anything arrives. */
const SMALL_RECORD_BYTES = 16 << 10;
/** A larger one rests a millisecond for this many bytes, which is about a hundred times what trying it costs. */
const BYTES_PER_MS_OF_REST = 10_000;

export class RecordCursor {
  readonly #input: Input;
  readonly #first: number;
  #position: number;
  #lines = 0;
  #unfinished = 0;

  /** `first` is the file's first boundary, and `position` the one to start from. */
  constructor(input: Input, first: number, position = first) {
    this.#input = input;
    this.#first = first;
    this.#position = position;
  }

  /** The boundary reached. It moves one past the end of the file once that is known to end well. */
  get position(): number {
    return this.#position;
  }

  /** The line breaks passed. */
  get lines(): number {
    return this.#lines;
  }

  /** How many bytes from `position` are known to hold no whole record. */
  get unfinished(): number {
    return this.#unfinished;
  }

  get done(): boolean {
    return this.#position > this.#input.size;
  }

  /** Whether a step would have anything new to look at. */
  get ready(): boolean {
    return this.#input.ended || this.#input.size > this.#position + this.#unfinished;
  }

  /**
   * Hands `take` the bytes up to the first boundary at or after `stop`, or as many as have arrived, and moves past
   * what it consumes. The bytes come from data/scratch.ts, so under `withScratch` every step reuses one buffer.
   */
  step<T extends Progress>(
    stop: number,
    take: (bytes: Uint8Array, window: Window) => T | Widened | Fault,
  ): T | Widened | Fault {
    const input = this.#input;
    const position = this.#position;
    const length = Math.min(input.size - position, Math.max(stop - position + SLACK_BYTES, 2 * this.#unfinished));
    const bytes = newBytes(length);
    input.read(bytes, position);
    const window = {
      stop: Math.min(stop - position, length),
      first: position === this.#first,
      last: input.ended && position + length === input.size,
    };
    const result = take(bytes, window);
    if ('consumed' in result) {
      this.#position += result.consumed + Number(window.last && result.consumed === length);
      this.#lines += result.lines;
      this.#unfinished = result.consumed < window.stop ? length - result.consumed : 0;
    }
    return result;
  }
}

/** Where a batch of a plain file should stop. It depends on the position alone, so every route cuts alike. */
export function gridStop(position: number, { batchBytes, splitBytes }: Sizes): number {
  return Math.min(position - (position % batchBytes) + batchBytes, position - (position % splitBytes) + splitBytes);
}

/**
 * Waits until it is worth trying again a record of which `unfinished` bytes from `position` were not enough. Each try
 * rescans it, so a large one waits to double, though not for long: it may be whole, with nothing behind it.
 */
export async function awaitMore(
  input: Input,
  position: number,
  unfinished: number,
  signal: AbortSignal,
): Promise<void> {
  await input.wait(position + unfinished + 1, signal);
  if (unfinished > SMALL_RECORD_BYTES) {
    await input.wait(position + 2 * unfinished, signal, unfinished / BYTES_PER_MS_OF_REST);
  }
}
