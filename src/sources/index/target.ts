/** A file as something that can be indexed: which index files are its, and which version of it is there now. */
import { formatOfPath, type FileFormat } from '../../catalog/formats/formats.ts';
import type { Relation } from '../../catalog/source.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import type { NamedOptions } from '../../formats/options.ts';
import type { Cache } from '../../host/cache.ts';
import type { Host } from '../../host/host.ts';
import { isHttp, schemeOf } from '../../io/allow.ts';
import type { Ranges } from '../../io/ranges.ts';
import type { Resource } from '../../io/resource.ts';
import type { SourceFile } from '../../io/source-file.ts';
import type { ReadContext } from '../readers/reader.ts';

export interface Target {
  readonly file: SourceFile;
  readonly format: FileFormat | undefined;
  readonly options: NamedOptions;
  readonly context: ReadContext;
  /** Opens it as if it had no index. */
  readonly open: () => Promise<Relation>;
}

export interface Version {
  readonly id: string;
  /** For how long another change might yet pass unnoticed, because the clock that dates it has not moved on. */
  readonly settlingMs: number;
}

const DIGEST_LENGTH = 32;
/** Some file systems keep only even seconds, and the others the kernel's ticks. */
const [COARSE_TICK_MS, FINE_TICK_MS] = [2000, 20];
const HTTP_TICK_MS = 1000;

export function digestOf(value: unknown, host: Host): string {
  const hash = host.createHash();
  hash.update(encodeUtf8(JSON.stringify(value)));
  return hash.digest().slice(0, DIGEST_LENGTH);
}

/** How the names of its index files begin. It is a digest, since a location may hold secrets. */
export function prefixOf({ file, format, options, context: { host } }: Target): string {
  const { location } = file.address;
  const isRemote = schemeOf(location) !== undefined;
  const implied = formatOfPath(isHttp(location) ? location.replace(/[?#].*/s, '') : location);
  const named = Object.entries(options).toSorted(([a], [b]) => (a < b ? -1 : 1));
  const spelt = JSON.stringify(named, (_, part: unknown) => (typeof part === 'bigint' ? String(part) : part));
  return digestOf([isRemote ? location : host.realPath(location), format ?? implied, spelt], host);
}

/** Undefined if its bytes cannot be read by position, or nothing would show that they had changed. */
export function versionOf({ plainFile, sliceHeaders, size }: Ranges, cache: Cache, host: Host): Version | undefined {
  const settling = (changedMs: number, nowMs: number, tickMs: number): number =>
    Math.abs(nowMs - changedMs) < tickMs ? tickMs : 0;
  if (plainFile !== undefined) {
    const { version, changedMs } = cache.stamp(plainFile.path);
    const tickMs = changedMs % 1000 === 0 ? COARSE_TICK_MS : FINE_TICK_MS;
    return {
      id: digestOf([version, plainFile.version], host),
      settlingMs: settling(changedMs, host.clock.now(), tickMs),
    };
  }
  const { etag, 'last-modified': modified, date } = sliceHeaders ?? {};
  if (etag === undefined && modified === undefined) return undefined;
  const nowMs = date === undefined ? host.clock.now() : Date.parse(date);
  return {
    id: digestOf([etag, modified, size], host),
    settlingMs: settling(Date.parse(modified ?? ''), nowMs, HTTP_TICK_MS),
  };
}

/** Whether a download is of the version that the ranges are. A server may add to an ETag when it compresses. */
export function isSameDownload({ sliceHeaders }: Ranges, { http }: Resource): boolean {
  return ['etag', 'last-modified'].every((name) => {
    const [sliced, whole] = [sliceHeaders?.[name], http?.headers[name]].map((value) => value?.replace(/^W\//, ''));
    if (sliced === undefined || whole === undefined) return true;
    return sliced === whole || (name === 'etag' && whole.startsWith(`${sliced.slice(0, -1)}-`));
  });
}
