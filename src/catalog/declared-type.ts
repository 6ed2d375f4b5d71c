import { EddylineError, SqlState } from '../data/errors.ts';
import { excerpt } from '../data/excerpt.ts';
import { didYouMean } from '../data/suggest.ts';
import { TYPE_NAMES, type Type } from '../data/types.ts';

/** The type of a source's column, or why there is none. A length or precision is accepted, but nothing is cut to it. */
export function declaredType(spelling: string): Type | EddylineError {
  const name = spelling
    .toLowerCase()
    .replace(/\([\d\s,]*\)/, ' ')
    .trim()
    .split(/\s+/)
    .join(' ');
  return (
    TYPE_NAMES.get(name) ??
    new EddylineError(SqlState.undefinedObject, `type ${excerpt(name)} does not exist`, {
      hint: didYouMean(name, TYPE_NAMES.keys()),
    })
  );
}
