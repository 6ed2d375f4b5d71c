/** Files in any format: from paths, URLs, S3 or `stdin`, singly or by globs and lists. */
import { COMBINING_OPTIONS } from '../catalog/formats/formats.ts';
import { byWrittenName } from '../catalog/formats/option.ts';
import type { Relation, Source, SourceContext } from '../catalog/source.ts';
import { unsupported } from '../data/errors.ts';
import { parseOptions } from '../formats/options.ts';
import type { AllowList } from '../io/allow.ts';
import { Broker } from '../io/broker.ts';
import { expand, isGlob } from '../io/glob.ts';
import { displayName } from '../io/redact.ts';
import { Meter } from '../io/request.ts';
import { SourceFile, type FileAddress } from '../io/source-file.ts';
import { blamed } from './blame.ts';
import { FileSet } from './file-set/file-set.ts';
import { openIndexed } from './index/open.ts';
import { openWithLifetime } from './lifetime.ts';
import { openFile, type Reading } from './open-file.ts';
import type { Sizes } from './record-cursor.ts';

export const SIZES: Sizes = { batchBytes: 1 << 20, splitBytes: 4 << 20, sampleBytes: 1 << 20 };

const COMBINING_NAMES = byWrittenName(COMBINING_OPTIONS);

export interface FileOptions extends Reading {
  readonly allow?: AllowList;
  /** The connection's. Without it, the source is paced on its own. */
  readonly broker?: Broker;
  /** For values of declared `timestamptz` columns that give no offset. The default is UTC. */
  readonly timeZone?: string;
  readonly sizes?: Partial<Sizes>;
  /** Takes any secrets out of a location, for when it must be shown. */
  readonly hide?: (location: string) => string;
}

export function fileSource(written: string | readonly string[], options: FileOptions): Source {
  return { open: (context) => openWithLifetime(context, (own) => openFiles(written, options, own)) };
}

/** They are held until the context's signal aborts. */
export async function openFiles(
  written: string | readonly string[],
  given: FileOptions,
  outer: SourceContext,
): Promise<Relation> {
  const { allow, broker = new Broker(outer.host), timeZone = 'UTC', hide = String } = given;
  const context = { ...outer, timeZone, sizes: { ...SIZES, ...given.sizes } };
  const nameOf = (location: string): string => displayName(hide(location));
  try {
    const named = Object.entries(given.options);
    const only = (wanted: boolean): Reading['options'] =>
      Object.fromEntries(named.filter(([name]) => COMBINING_NAMES.has(name) === wanted));
    const reading = { ...given, options: only(false) };
    const { unionByName, ...combining } = parseOptions(COMBINING_OPTIONS, only(true), 'the reader');
    if (unionByName === false) throw unsupported('matching columns by position', undefined, 'Leave out union_by_name.');
    const { encoding } = given.options;
    const access = { allow, broker, encoding: typeof encoding === 'string' ? encoding : undefined };

    const listing = new Meter();
    /** Each file, with what allows it. A pattern in the allow list stands for its matches. */
    const matchesOf = async (pattern: string): Promise<FileAddress[]> => {
      if (!isGlob(pattern)) return [{ ...access, location: pattern }];
      context.report?.(listing);
      const matches = await expand(pattern, { allow, broker, meter: listing }, context).catch((error: unknown) =>
        Promise.reject(blamed(error, typeof written === 'string' ? context.name : nameOf(pattern))),
      );
      const granted = allow?.includes(pattern) === true;
      return matches.map((location) => ({
        allow: granted ? [location] : allow,
        broker,
        encoding: access.encoding,
        location,
      }));
    };
    const addresses = (await Promise.all([written].flat().map(matchesOf))).flat();
    const single = addresses[0].location === written;
    if (single && !combining.filename && !combining.hivePartitioning) {
      const file = new SourceFile(addresses[0], context);
      const open = (): Promise<Relation> => openFile(file, reading, context);
      return await openIndexed({ file, format: reading.format, options: reading.options, context, open });
    }
    const files = addresses.map((address) => ({ address, name: nameOf(address.location) }));
    return await FileSet.open(
      files,
      { reading, listing, ...combining, hivePartitioning: combining.hivePartitioning ?? !single },
      context,
    );
  } catch (error) {
    throw blamed(error, context.name);
  }
}
