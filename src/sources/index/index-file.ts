/**
 * One index, as a file in the cache: the nodes of a B+-tree, a manifest in JSON, and a trailer of fixed size.
 *
 * An entry's key is the indexed columns, ascending, with NULLs first. Its columns are where the record starts, its
 * length in bytes, and the indexed columns again. The trailer has a digest of the manifest, the manifest has the
 * root's checksum, and each branch has its children's.
 */
import type { SourceContext } from '../../catalog/source.ts';
import { messageOf } from '../../data/errors.ts';
import type { Field, Type } from '../../data/types.ts';
import { decodeUtf8, encodeUtf8 } from '../../data/utf8.ts';
import type { Layout } from '../../formats/layout.ts';
import type { Cache } from '../../host/cache.ts';
import type { Host, LocalFile } from '../../host/host.ts';
import { onAbort } from '../../io/abort.ts';
import type { Named } from '../../sql/matching.ts';
import type { Tree } from '../../storage/btree/node.ts';
import { Damage, TreeReader } from '../../storage/btree/reader.ts';
import type { Direction } from '../../storage/sort/keys.ts';
import { digestOf } from './target.ts';

/** It goes up with any change to keys, records, nodes or the manifest, or to the layout that is found for a file. */
const FORMAT_VERSION = 1;
const SIGNATURE = `eddyline-index-${FORMAT_VERSION}\n`;
const LENGTH_DIGITS = 12;
const TRAILER_BYTES = LENGTH_DIGITS + 32 + SIGNATURE.length;

export const KEY_ORDER: Direction = { descending: false, nullsFirst: true };

/** The types of an entry's first columns: its record's start and length. */
export const PLACE_TYPES: readonly Type[] = ['bigint', 'bigint'];

export interface Manifest extends Named {
  /** That of the file which was indexed. */
  readonly version: string;
  readonly key: readonly Field[];
  readonly tree: Tree;
  /** The share of the entries whose record is far from that of the entry before. */
  readonly scatter: number;
  /** What a read of the whole file has shown, so that a query need not sample it. */
  readonly layout: Layout;
  readonly columns: readonly Field[];
  /** For each column. */
  readonly detected: readonly { readonly spelling: string; readonly layout: string }[];
}

export interface Index extends Manifest {
  readonly reader: TreeReader;
}

export function fileNameOf(prefix: string, columns: readonly string[], host: Host): string {
  return `${prefix}-${digestOf(columns, host)}.index`;
}

/** What follows the nodes. */
export function endingOf(manifest: Manifest, host: Host): Uint8Array {
  const text = JSON.stringify(manifest);
  const length = String(encodeUtf8(text).length).padStart(LENGTH_DIGITS, '0');
  return encodeUtf8(text + length + digestOf(text, host) + SIGNATURE);
}

/** It stays open until the context's signal aborts. Whatever goes wrong with it, now or later, is Damage. */
export function openIndex(name: string, cache: Cache, { host, budget, signal }: SourceContext): Index {
  signal.throwIfAborted();
  const file = asDamage(() => cache.open(name));
  const read: LocalFile['read'] = (into, position) => asDamage(() => file.read(into, position));
  const pages = budget.buffer(() => ({ read, write() {}, close() {} }), { size: file.size });
  onAbort(signal, () => {
    pages.close();
    file.close();
  });
  const manifest = asDamage(() => manifestIn(file, host));
  return { ...manifest, reader: new TreeReader(pages, manifest.tree) };
}

/** Undefined if the file is damaged, or gone. */
export function manifestOf(name: string, cache: Cache, host: Host): Manifest | undefined {
  let file: LocalFile | undefined;
  try {
    return manifestIn((file = cache.open(name)), host);
  } catch {
    return undefined;
  } finally {
    file?.close();
  }
}

function manifestIn(file: LocalFile, host: Host): Manifest {
  const textBefore = (end: number, length: number): string => {
    if (!(length >= 0 && length <= end)) throw new Damage('it is cut short');
    const bytes = new Uint8Array(length);
    file.read(bytes, end - length);
    return decodeUtf8(bytes);
  };
  const trailer = textBefore(file.size, TRAILER_BYTES);
  if (!trailer.endsWith(SIGNATURE)) throw new Damage('it is damaged, or in another format');
  const text = textBefore(file.size - TRAILER_BYTES, Number(trailer.slice(0, LENGTH_DIGITS)));
  if (trailer.slice(LENGTH_DIGITS) !== digestOf(text, host) + SIGNATURE) throw new Damage('its manifest is damaged');
  return JSON.parse(text) as Manifest;
}

function asDamage<T>(work: () => T): T {
  try {
    return work();
  } catch (cause) {
    throw new Damage(messageOf(cause), { cause });
  }
}
