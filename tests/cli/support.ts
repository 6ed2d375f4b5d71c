import type { Answer, Delivery, ResultColumn } from '../../src/api/results.ts';
import type { Target } from '../../src/cli/output.ts';
import { Batch } from '../../src/data/batch.ts';
import type { Value } from '../../src/data/value.ts';

export function delivery(columns: readonly ResultColumn[], rows: readonly (readonly Value[])[]): Delivery {
  return {
    columns,
    batch: Batch.fromRows(
      columns.map(({ type }) => type),
      rows,
    ),
  };
}

export function answer({ columns, batch }: Delivery, rest: Partial<Answer> = {}): Answer {
  return { status: 'final', columns, batches: [batch], rowCount: batch.length, elapsedMs: 1234, sources: [], ...rest };
}

/** Yields the items in turn, and throws those that are errors. */
export async function* sequence<T>(...items: readonly (T | Error)[]): AsyncGenerator<T> {
  for (const item of items) {
    if (item instanceof Error) throw item;
    yield item;
  }
}

/** A target that keeps what it is sent. Like a slow pipe, it reads each chunk some time after it is given. */
export class Capture implements Target {
  readonly chunks: string[] = [];

  readonly write = async (chunk: string | Uint8Array): Promise<void> => {
    await Promise.resolve();
    this.chunks.push(Buffer.from(chunk).toString());
  };

  timeZone(): string {
    return 'Asia/Kolkata';
  }

  get text(): string {
    return this.chunks.join('');
  }
}

export async function printed<T>(
  print: (items: AsyncIterable<T>, target: Target) => Promise<void>,
  ...items: readonly T[]
): Promise<string> {
  const capture = new Capture();
  await print(sequence(...items), capture);
  return capture.text;
}
