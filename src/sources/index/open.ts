/** Where a file meets its indexes. A file that has none costs one look at the cache's folder. */
import type { Relation, SourceContext } from '../../catalog/source.ts';
import type { Cache } from '../../host/cache.ts';
import { STDIN } from '../../io/allow.ts';
import { openRanges } from '../../io/ranges.ts';
import { Damage } from '../../storage/btree/reader.ts';
import { Pool } from '../../storage/pool.ts';
import { openIndex, type Index } from './index-file.ts';
import { IndexedRelation } from './indexed-relation.ts';
import { prefixOf, versionOf, type Target } from './target.ts';

/** With this, opening a source only tells which files it is made of. */
export interface Inquiry extends SourceContext {
  readonly found: (target: Target) => void;
}

export function openIndexed(target: Target): Promise<Relation> {
  const { context } = target;
  const { host, budget } = context;
  const { found } = context as Partial<Inquiry>;
  if (found !== undefined) {
    found(target);
    return Promise.resolve({ columns: [], blank: true });
  }
  const names = host.cache?.list() ?? [];
  if (names.length === 0 || !(budget instanceof Pool) || target.file.address.location === STDIN) return target.open();
  const prefix = prefixOf(target);
  const indexes = names.filter((name) => name.startsWith(prefix)).flatMap((name) => tryOpening(name, context));
  return indexes.length === 0 ? target.open() : openWith(indexes, target, budget);
}

function tryOpening(name: string, context: SourceContext): Index[] {
  try {
    return [openIndex(name, context.host.cache as Cache, context)];
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    context.fired('index', `an index cannot be used: ${error.message}`);
    return [];
  }
}

async function openWith(indexes: readonly Index[], target: Target, pool: Pool): Promise<Relation> {
  const { file, context } = target;
  const { host, fired, timeZone } = context;
  // A server that has stopped giving ranges may still give the file. If it does not, that error is the one to report.
  const ranges = await openRanges(file, context).catch(() => undefined);
  const version = ranges && versionOf(ranges, host.cache as Cache, host);
  const current = indexes.filter(({ name, key, layout, version: indexed }) => {
    const isZoned = layout.timeZone !== timeZone && key.some(({ type }) => type.startsWith('timestamptz'));
    if (indexed !== version?.id) fired('index', `${name} is not used, since the file has changed`);
    else if (isZoned) fired('index', `${name} is not used, since it was made in another time zone`);
    return indexed === version?.id && !isZoned;
  });
  return ranges === undefined || current.length === 0
    ? target.open()
    : IndexedRelation.open(target, ranges, current, pool);
}
