import LinkHeader from 'http-link-header';
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Reply } from './request.ts';

/** Where a response's Link header says that `relation` leads. */
export function linkOf({ headers, url }: Omit<Reply<unknown>, 'body'>, relation = 'next'): URL | undefined {
  const { link } = headers;
  // A header that cannot name the relation is not parsed, so its flaws do no harm.
  if (link?.toLowerCase().includes(relation.toLowerCase()) !== true) return undefined;
  try {
    const links = LinkHeader.parse(link);
    const target = links.rel(relation).at(0);
    // After a parameter with no value, the parser takes all up to the next `=` for its name.
    if (target === undefined && links.refs.flatMap(Object.keys).some((name) => /[;,]/.test(name))) throw malformed();
    return target && new URL(target.uri, url);
  } catch {
    throw malformed();
  }
}

function malformed(): EddylineError {
  return new EddylineError(SqlState.connectionFailure, 'the Link header cannot be read, so pages may be missing');
}
