import type { Relation, SourceContext } from '../catalog/source.ts';
import { lifetimeWithin } from '../io/abort.ts';

/**
 * Opens a relation under a signal of its own, on which everything that it holds is released. That signal aborts
 * when the query's does, when the relation is closed, or when opening fails.
 */
export async function openWithLifetime(
  context: SourceContext,
  open: (context: SourceContext) => Promise<Relation>,
): Promise<Relation> {
  const outer = context.signal;
  outer.throwIfAborted();
  const lifetime = lifetimeWithin(outer);
  const close = (): void => lifetime.abort(outer.reason);
  try {
    return Object.assign(await open({ ...context, signal: lifetime.signal }), { close });
  } catch (error) {
    close();
    outer.throwIfAborted();
    throw error;
  }
}
