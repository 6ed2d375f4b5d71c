/** Which paths and URLs may be read or written. */
import { EddylineError, SqlState } from '../data/errors.ts';
import type { FileAccess } from '../host/host.ts';

/** Folders, files, URL prefixes and perhaps `stdin`. Undefined allows anything. */
export type AllowList = readonly string[] | undefined;

type Doing = 'reading' | 'writing';

export const STDIN = 'stdin';

export function isHttp(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

/** As in `s3://`. Undefined for a path or a file: URL. */
export function schemeOf(location: string): string | undefined {
  return /^(?!file:)[a-z][a-z\d+.-]+:\/\//i.exec(location)?.[0].toLowerCase();
}

export function isS3(location: string): boolean {
  return schemeOf(location) === 's3://';
}

/** Only an s3:// entry allows one, since the request is signed with the process's keys. */
export function checkS3(location: string, allow: AllowList): void {
  if (allow?.some((entry) => isS3(entry) && isWithin(location, entry)) === false) throw refusal('this S3 location');
}

export function checkStdin(allow: AllowList): void {
  if (allow?.includes(STDIN) === false) throw refusal('standard input');
}

/** Gives the path to open: the very one that was checked. It says nothing of whether a refused file exists. */
export function checkPath(path: string, allow: AllowList, files: FileAccess, doing: Doing = 'reading'): string {
  if (allow === undefined) return path;
  const real = files.realPath(path);
  const folders = allow.filter((entry) => entry !== STDIN && schemeOf(entry) === undefined);
  if (folders.some((folder) => isWithin(real, files.realPath(folder)))) return real;
  throw refusal('this path', doing);
}

/** `what` describes the URL in the refusal. */
export function checkUrl(url: URL, allow: AllowList, what: string): void {
  const prefixes = allow?.filter((entry) => isHttp(entry) && URL.canParse(entry));
  if (prefixes?.some((prefix) => covers(new URL(prefix), url)) === false) throw refusal(what);
}

/** `..` beside an escaped slash, or before a `;`: URL parsers leave it be, but some servers would climb it. */
const HIDDEN_PARENT = /(?:\/|%2f|%5c)(?:\.|%2e){2}(?:$|[/;]|%2f|%5c)/i;

function covers(prefix: URL, url: URL): boolean {
  return (
    url.origin === prefix.origin &&
    isWithin(url.pathname, prefix.pathname) &&
    !HIDDEN_PARENT.test(url.pathname) &&
    (prefix.search === '' || url.search === prefix.search)
  );
}

/** By whole names, so that /data does not cover /database. */
function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

function refusal(what: string, doing: Doing = 'reading'): EddylineError {
  return new EddylineError(SqlState.notAllowed, `${doing} ${what} is not allowed`, {
    hint:
      doing === 'reading'
        ? 'Only the folders and URL prefixes in the allow list can be read.'
        : 'Only the folders in the allowWrite list can be written to.',
  });
}
