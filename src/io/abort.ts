const callbacks = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls back when `signal` aborts, unless the returned function is called first. All share one listener, because
 * Node prints a warning at the eleventh, and a query may well have more sources than that.
 */
export function onAbort(signal: AbortSignal, callback: () => void): () => void {
  const waiting = callbacks.get(signal) ?? new Set();
  if (!callbacks.has(signal)) {
    callbacks.set(signal, waiting);
    signal.addEventListener('abort', () => waiting.forEach((call) => call()), { once: true });
  }
  waiting.add(callback);
  return () => waiting.delete(callback);
}

/** A controller that aborts when `signal` does, and leaves no listener behind once it has aborted. */
export function lifetimeWithin(signal: AbortSignal): AbortController {
  const lifetime = new AbortController();
  const end = (): void => lifetime.abort(signal.reason);
  onAbort(lifetime.signal, onAbort(signal, end));
  if (signal.aborted) end();
  return lifetime;
}
