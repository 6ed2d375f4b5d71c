import { EddylineError, messageOf, SqlState } from '../../data/errors.ts';
import type { Host, Thread } from '../../host/host.ts';
import type { Split } from '../../sources/split-scan.ts';
import type { Fragment, SplitResult } from './fragment.ts';
import type { Reply, Request } from './worker.ts';

/** A worker has its next split in hand when it finishes one, even if the main thread is busy with its own just then. */
const QUEUE_DEPTH = 2;

/** With fewer, the main thread would be done before a worker had started and warmed up. */
const SPLITS_PER_WORKER = 8;

/** A fragment that workers can be asked to run splits of. */
export interface Job {
  /** Hands the split to a worker that has room for it. Undefined if none has, and then `split` is not called. */
  offer(split: () => Split): Promise<SplitResult> | undefined;
  /** Resolves once no worker is reading the job's shared memory. */
  close(): Promise<void>;
}

interface Worker {
  readonly thread: Thread;
  ready: boolean;
  readonly waiting: { resolve(result: SplitResult): void; reject(error: unknown): void }[];
}

/** A connection's worker threads. They start when an input is first found to be large, and stay for later queries. */
export class ThreadPool {
  readonly #host: Host;
  /** How many threads may work, the main one included. */
  readonly count: number;
  readonly #memoryLimit: number;
  readonly #workers = new Set<Worker>();
  #jobs = 0;

  constructor(host: Host, threads: number, memoryLimit: number) {
    this.#host = host;
    this.count = threads;
    this.#memoryLimit = memoryLimit;
  }

  /** Starts as many workers as this many splits can use. */
  prepare(splits: number): void {
    while (this.#workers.size < Math.min(this.count - 1, Math.floor(splits / SPLITS_PER_WORKER))) this.#start();
  }

  #start(): void {
    const worker: Worker = { thread: this.#host.spawn(), ready: false, waiting: [] };
    this.#workers.add(worker);
    worker.thread.onMessage((message) => {
      const reply = message as Reply;
      if (reply.kind === 'ready') worker.ready = true;
      else if (reply.kind === 'done') worker.waiting.shift()?.resolve(reply.result);
      else worker.waiting.shift()?.reject(new EddylineError(reply.error.code, reply.error.message, reply.error));
      if (worker.waiting.length === 0) worker.thread.hold(false);
    });
    worker.thread.onError((cause) =>
      this.#lose(
        worker,
        new EddylineError(SqlState.internalError, `a worker thread failed: ${messageOf(cause)}`, { cause }),
      ),
    );
  }

  #lose(worker: Worker, error: EddylineError): void {
    this.#workers.delete(worker);
    for (const waiter of worker.waiting.splice(0)) waiter.reject(error);
  }

  /** The fragment is sent to each worker with its first split, and so with the indexes that it has by then. */
  open(fragment: Fragment): Job {
    const job = this.#jobs++;
    const joined = new Set<Worker>();
    const running = new Set<Promise<unknown>>();
    const send = (worker: Worker, request: Request): void => worker.thread.post(request);
    return {
      offer: (split) => {
        const [worker] = [...this.#workers]
          .filter((each) => each.ready && each.waiting.length < QUEUE_DEPTH)
          .toSorted((a, b) => a.waiting.length - b.waiting.length);
        if (worker === undefined) return undefined;
        if (!joined.has(worker)) send(worker, { kind: 'open', job, fragment, memoryLimit: this.#memoryLimit });
        joined.add(worker);
        const result = new Promise<SplitResult>((resolve, reject) => worker.waiting.push({ resolve, reject }));
        const settled: Promise<unknown> = result.catch(() => {}).finally(() => running.delete(settled));
        running.add(settled);
        worker.thread.hold(true);
        send(worker, { kind: 'run', job, split: split() });
        return result;
      },
      close: async () => {
        await Promise.all(running);
        for (const worker of joined) if (this.#workers.has(worker)) send(worker, { kind: 'close', job });
      },
    };
  }

  async close(): Promise<void> {
    const workers = [...this.#workers];
    await Promise.all(workers.map((worker) => worker.thread.terminate()));
    for (const worker of workers)
      this.#lose(worker, new EddylineError(SqlState.connectionClosed, 'the connection was closed'));
  }
}
