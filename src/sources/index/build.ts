/** Makes an index: reads the whole file for its types, sorts an entry for each record, and bulk-loads the tree. */
import { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { withScratch } from '../../data/scratch.ts';
import { didYouMean } from '../../data/suggest.ts';
import type { Field } from '../../data/types.ts';
import { numberVector, type NumberVector } from '../../data/vector.ts';
import { createDecoder } from '../../formats/format.ts';
import { recordStarts } from '../../formats/record-starts.ts';
import type { Cache } from '../../host/cache.ts';
import type { Draft } from '../../host/host.ts';
import { STDIN } from '../../io/allow.ts';
import { fileChanged } from '../../io/input.ts';
import { openRanges } from '../../io/ranges.ts';
import { SourceFile } from '../../io/source-file.ts';
import { sleep } from '../../io/waiting.ts';
import type { Name } from '../../sql/ast.ts';
import { matching, type Named } from '../../sql/matching.ts';
import { TreeWriter } from '../../storage/btree/writer.ts';
import type { Memory } from '../../storage/pool.ts';
import { decodeRecords, recordsIn } from '../../storage/sort/records.ts';
import { Sorter } from '../../storage/sort/sorter.ts';
import { FileRelation } from '../file-relation.ts';
import { RecordCursor } from '../record-cursor.ts';
import { endingOf, fileNameOf, KEY_ORDER, manifestOf, PLACE_TYPES, type Manifest } from './index-file.ts';
import { prefixOf, versionOf, type Target } from './target.ts';

/** Records nearer than this to each other come in one read. */
const NEAR_BYTES = 8 << 10;

export interface Definition {
  readonly name: Named | undefined;
  readonly columns: readonly Name[];
  /** An index on the same columns is left as it is, unless it is out of date. */
  readonly keep: boolean;
}

export async function buildIndex(target: Target, definition: Definition, cache: Cache, memory: Memory): Promise<void> {
  const { host, signal, name: source } = target.context;
  if (target.file.address.location === STDIN) throw unsuitable(false);
  const ranges = await openRanges(target.file, target.context);
  const version = versionOf(ranges, cache, host);
  if (version === undefined) throw unsuitable(ranges.local);
  const prefix = prefixOf(target);
  const earlier = cache
    .list()
    .filter((name) => name.startsWith(prefix))
    .map((name) => ({ name, manifest: manifestOf(name, cache, host) }));
  const isAsked = ({ key, columns }: Manifest): boolean =>
    key.map(({ name }) => name).join('\0') ===
    definition.columns.map((name) => fieldNamed(name, columns).name).join('\0');
  if (definition.keep && earlier.some(({ manifest }) => manifest?.version === version.id && isAsked(manifest))) return;
  if (version.settlingMs > 0) await sleep(version.settlingMs, host.clock, signal);

  const file = await target.open();
  if (!(file instanceof FileRelation)) throw unsupported('an index on anything but the records of a CSV or JSON file');
  if (!file.mayGrow) for (const name of definition.columns) fieldNamed(name, file.columns);
  await file.survey(true);
  if (file.resource.input.size !== ranges.size) throw unsuitable(true);
  const key = definition.columns.map((name) => keyField(name, file.columns));
  const names = key.map(({ name }) => name);
  const types = [...PLACE_TYPES, ...key.map(({ type }) => type)];
  const keys = key.map(({ type }, i) => ({ ...KEY_ORDER, type, position: PLACE_TYPES.length + i }));
  const sorter = new Sorter({ types, keys }, memory);
  const pause = async (): Promise<void> => {
    await host.clock.breathe();
    signal.throwIfAborted();
  };
  const cursor = new RecordCursor(file.resource.input, file.layout.start);
  while (!cursor.done) {
    withScratch(() => sorter.add(nextEntries(file, cursor, names)));
    await pause();
  }

  let draft: Draft | undefined;
  try {
    const append = (bytes: Uint8Array): void => (draft ??= cache.draft(fileNameOf(prefix, names, host))).append(bytes);
    const { tree, scatter } = await load(sorter, append, pause);
    const now = await openRanges(new SourceFile(target.file.address, target.context), target.context);
    if (versionOf(now, cache, host)?.id !== version.id) throw fileChanged();
    const { layout, columns } = file;
    const named = definition.name ?? { name: defaultName(source, names), folded: true };
    const detected = columns.map(({ name }) => file.detected(name));
    append(endingOf({ ...named, version: version.id, key, tree, scatter, layout, columns, detected }, host));
    for (const { name, manifest } of earlier) if (manifest?.version !== version.id) cache.remove(name);
    draft?.commit();
  } finally {
    draft?.discard();
  }
}

/** The entries for the next batch of records. */
function nextEntries(file: FileRelation, cursor: RecordCursor, columns: readonly string[]): Batch {
  const { position, lines } = cursor;
  let starts: Float64Array = new Float64Array(0);
  const result = cursor.step(position + file.sizes.batchBytes, (bytes, window) => {
    starts = recordStarts(file.layout, bytes, window);
    return createDecoder(file.layout, columns, false).decode(bytes, window);
  });
  if (result.kind !== 'decoded') file.fail(result, lines);
  const lengths = starts.map((start, row) => (row + 1 < starts.length ? starts[row + 1] : result.consumed) - start);
  const places = [starts.map((start) => position + start), lengths].map((values) => numberVector(values));
  return Batch.of(starts.length, places).beside(result.batch);
}

async function load(
  entries: Sorter,
  append: (bytes: Uint8Array) => void,
  pause: () => Promise<void>,
): Promise<Pick<Manifest, 'tree' | 'scatter'>> {
  const writer = new TreeWriter(append);
  let [last, jumps] = [0, 0];
  for (const block of entries.blocks()) {
    writer.add(block);
    for (const start of (decodeRecords(block, recordsIn(block), ['bigint']).column(0) as NumberVector).values) {
      jumps += Number(Math.abs(start - last) > NEAR_BYTES);
      last = start;
    }
    await pause();
  }
  const tree = writer.finish();
  return { tree, scatter: jumps / Math.max(tree.count, 1) };
}

function fieldNamed(name: Name, columns: readonly Field[]): Field {
  const [field, ...others] = matching(name, columns);
  if (others.length > 0) throw new EddylineError(SqlState.ambiguousColumn, `column "${name.text}" is ambiguous`);
  if (field !== undefined) return field;
  const hint = didYouMean(
    name.text,
    columns.map((each) => each.name),
  );
  throw new EddylineError(SqlState.undefinedColumn, `column "${name.text}" does not exist`, { hint });
}

function keyField(given: Name, columns: readonly Field[]): Field {
  const { name, type } = fieldNamed(given, columns);
  if (!type.startsWith('json')) return { name, type };
  throw unsupported(`an index on the JSON column "${name}"`, undefined, 'Index a column of numbers, text or dates.');
}

/** As PostgreSQL would name it: `orders_id_idx`. */
function defaultName(source: string, columns: readonly string[]): string {
  const stem = /([^/\\]*?)(?:\.[^/\\]*)?$/.exec(source.replace(/[?#].*/s, ''))?.[1] ?? '';
  return [stem, ...columns, 'idx'].join('_').replaceAll(/[^\p{L}\p{N}]+/gu, '_');
}

function unsuitable(isEncoded: boolean): EddylineError {
  return isEncoded
    ? unsupported(
        'an index on a file that is compressed, paged or not in UTF-8',
        undefined,
        'Index a plain copy of it.',
      )
    : unsupported(
        'an index on a stream, an empty file, or a URL whose server does not give plain ranges with an ETag or Last-Modified,',
        undefined,
        'Index a local copy that has records.',
      );
}
