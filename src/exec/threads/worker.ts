/** What a worker thread does, and the messages that it exchanges with the main one. */
import type { BatchData } from '../../data/batch.ts';
import { EddylineError, type ErrorData } from '../../data/errors.ts';
import type { FileAccess, Port } from '../../host/host.ts';
import type { Split } from '../../sources/split-scan.ts';
import { Memory, Pool } from '../../storage/pool.ts';
import { fragmentService, type Fragment, type SplitResult } from './fragment.ts';

export type Request =
  | { readonly kind: 'open'; readonly job: number; readonly fragment: Fragment; readonly memoryLimit: number }
  | { readonly kind: 'run'; readonly job: number; readonly split: Split }
  | { readonly kind: 'close'; readonly job: number };

/** `ready` comes first, and then one reply to each `run`, in order. */
export type Reply =
  | { readonly kind: 'ready' }
  | { readonly kind: 'done'; readonly result: SplitResult }
  | { readonly kind: 'failed'; readonly error: ErrorData };

/** Smaller buffers are cheaper to copy than to move. */
const MOVED_BYTES = 4096;

export function serveFragments(port: Port, files: FileAccess, now: () => number): void {
  const jobs = new Map<number, { readonly run: (split: Split) => Promise<SplitResult>; readonly memory: Memory }>();
  let pool: Pool | undefined;
  const reply = (message: Reply, transfer?: readonly ArrayBuffer[]): void => port.post(message, transfer);
  const serve = async (request: Request): Promise<void> => {
    const job = jobs.get(request.job);
    if (request.kind === 'open') {
      const memory = new Memory((pool ??= new Pool(request.memoryLimit, false)));
      jobs.set(request.job, { run: fragmentService(request.fragment, files, memory, now), memory });
    } else if (request.kind === 'close') {
      job?.memory.release();
      jobs.delete(request.job);
      pool?.trim();
    } else {
      try {
        const result = (await job?.run(request.split)) as SplitResult;
        reply(
          { kind: 'done', result },
          result.branches.flatMap(({ batches }) => buffersOf(batches)),
        );
      } catch (thrown) {
        reply({ kind: 'failed', error: EddylineError.from(thrown).toData() });
      }
    }
  };
  let served = Promise.resolve();
  port.onMessage((message) => void (served = served.then(() => serve(message as Request))));
  reply({ kind: 'ready' });
}

function buffersOf(batches: readonly BatchData[]): ArrayBuffer[] {
  const arrays = batches.flatMap(({ columns }) =>
    columns.flatMap((vector): ArrayBufferView[] =>
      vector.layout === 'text'
        ? [vector.bytes, vector.starts, vector.ends]
        : vector.layout === 'number'
          ? [vector.values]
          : [],
    ),
  );
  return arrays.filter((array) => array.byteLength >= MOVED_BYTES).map((array) => array.buffer as ArrayBuffer);
}
