import LinkHeader from 'http-link-header';
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Reply } from './request.ts';

/** Where a response's Link header says that `relation` leads. */
export function linkOf({ headers, url }: Omit<Reply<unknown>, 'body'>, relation = 'next'): URL | undefined {
  const { link } = headers;
  // A header that cannot name the relation is not parsed, so its flaws do no harm.
  if (link?.toLowerCase().includes(relation.toLowerCase()) !== true) return undefined;
  try {
    const target = LinkHeader.parse(link).rel(relation).at(0);
    return target && new URL(target.uri, url);
  } catch {
    throw new EddylineError(SqlState.connectionFailure, 'the Link header is malformed, so pages may be missing');
  }
}
