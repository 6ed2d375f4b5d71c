import { onAbort } from './abort.ts';

/** Waits for work that others share, and that goes on even if this waiter leaves. */
export function unlessAborted(work: Promise<void> | undefined, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const unlisten = onAbort(signal, () => reject(signal.reason));
    Promise.resolve(work).finally(unlisten).then(resolve, reject);
  });
}
