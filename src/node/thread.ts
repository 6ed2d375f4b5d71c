import { createRequire } from 'node:module';
import type * as WorkerThreads from 'node:worker_threads';
import type { Thread } from '../host/host.ts';

export function spawnThread(url: URL): Thread {
  const { Worker } = createRequire(import.meta.url)('node:worker_threads') as typeof WorkerThreads;
  // Flags such as --input-type or --inspect-brk are meant for the main thread, and would break or stall this one.
  const worker = new Worker(url, { execArgv: [] });
  let onMessage: ((message: unknown) => void) | undefined;
  let onError: ((error: unknown) => void) | undefined;
  const die = (error: unknown): void => {
    const receive = onError;
    onError = undefined;
    receive?.(error);
  };
  worker.on('message', (message) => onMessage?.(message));
  worker.on('error', die);
  worker.on('exit', (code) => die(new Error(`a worker thread exited with status ${code}`)));
  // After the listeners, since adding one for messages holds the process again.
  worker.unref();
  return {
    post: (message, transfer) => worker.postMessage(message, transfer),
    onMessage(receive) {
      onMessage = receive;
    },
    onError(receive) {
      onError = receive;
    },
    hold: (held) => (held ? worker.ref() : worker.unref()),
    async terminate() {
      onError = undefined;
      await worker.terminate();
    },
  };
}
