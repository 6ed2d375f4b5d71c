/** The files that a pattern names, on the disk or in a bucket. */
import type { SourceContext } from '../catalog/source.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Disk } from '../host/host.ts';
import { checkPath, isS3, schemeOf, type AllowList } from './allow.ts';
import type { Broker } from './broker.ts';
import type { Meter } from './request.ts';
import { parseS3, s3Request } from './s3.ts';
import { ANY_FOLDERS, hasWildcard, isHidden, nameMatcher, pathMatcher, stepsOf } from './wildcards.ts';

const MAX_FILES = 1_000_000;
const FOLDERS_PER_BREATH = 64;

interface Search {
  readonly allow: AllowList;
  readonly broker: Broker;
  readonly meter: Meter;
}

/** A web server cannot be searched, and in a URL `?` begins the query. */
export function isGlob(location: string): boolean {
  if (/^file:/i.test(location)) return location.includes('*');
  return (isS3(location) || schemeOf(location) === undefined) && hasWildcard(location);
}

/** In the order of their names. If a file has the very name, that is the only match. There is at least one. */
export async function expand(pattern: string, search: Search, context: SourceContext): Promise<string[]> {
  const found = new Set<string>();
  for await (const some of isS3(pattern) ? inBucket(pattern, search, context) : onDisk(pattern, search, context)) {
    for (const location of some) found.add(location);
    if (found.has(pattern)) return [pattern];
    if (found.size > MAX_FILES) {
      throw new EddylineError(SqlState.limitExceeded, `more than ${MAX_FILES} files match`, {
        hint: 'Narrow the pattern.',
      });
    }
  }
  if (found.size > 0) return [...found].toSorted();
  throw new EddylineError(SqlState.undefinedFile, 'no file matches', {
    hint: 'A * stays within one folder, and ** goes through any number. Case counts.',
  });
}

async function* inBucket(
  pattern: string,
  { allow, broker, meter }: Search,
  { host, signal }: SourceContext,
): AsyncGenerator<string[]> {
  const { bucket, key } = parseS3(pattern);
  const request = { ...s3Request({ bucket, key: '' }, allow, host, pattern), meter, signal };
  const start = key.search(/[*?[]/);
  const matches = pathMatcher(key);
  const { listKeys } = await import('./s3-listing.ts');
  for await (const keys of listKeys(request, key.slice(0, start), /\/|\*\*/.test(key.slice(start)), broker))
    yield keys.filter((each) => !each.endsWith('/') && matches(each)).map((each) => `s3://${bucket}/${each}`);
}

async function* onDisk(pattern: string, { allow }: Search, { host, signal }: SourceContext): AsyncGenerator<string[]> {
  checkPath(pattern, allow, host);
  const steps = stepsOf(/^file:/i.test(pattern) ? host.realPath(pattern) : pattern);
  const matchers = steps.map(nameMatcher);
  const list = (folder: string): ReturnType<Disk['list']> => host.disk?.list(folder || '.') ?? [];
  /** Each folder is empty, or ends in a slash. */
  const pending = [{ folder: '', at: 0 }];
  const visited = new Set<string>();
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    const { folder, at } = next;
    const [step, last] = [steps[at], at === steps.length - 1];
    if (visited.has(`${at} ${folder}`)) continue;
    visited.add(`${at} ${folder}`);
    if (!last && !hasWildcard(step)) {
      pending.push({ folder: `${folder}${step}/`, at: at + 1 });
      continue;
    }
    if (visited.size % FOLDERS_PER_BREATH === 0) await host.clock.breathe();
    signal.throwIfAborted();
    const entries = list(folder).filter(({ isFolder }) => isFolder !== last);
    const literal = entries.filter(({ name }) => name === step);
    if (literal.length === 0 && allow?.includes(pattern) === false) checkPath(folder || '.', allow, host);
    if (step === ANY_FOLDERS) {
      pending.push({ folder, at: at + 1 });
      // A link could lead round in a circle.
      for (const { name, isLink } of entries)
        if (!isLink && !isHidden(name)) pending.push({ folder: `${folder}${name}/`, at });
      continue;
    }
    const paths = (literal.length > 0 ? literal : entries.filter(({ name }) => matchers[at](name))).map(
      ({ name }) => folder + name,
    );
    if (last) yield paths;
    else for (const path of paths) pending.push({ folder: `${path}/`, at: at + 1 });
  }
}
