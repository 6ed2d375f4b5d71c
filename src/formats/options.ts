/** Checks the named options that a user gave against a format's. */
import { FORMATS, type FileFormat, type ReadOptionsOf } from '../catalog/formats/formats.ts';
import { byWrittenName, type OptionTable, type Parsed } from '../catalog/formats/option.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { excerpt } from '../data/excerpt.ts';
import { didYouMean } from '../data/suggest.ts';

export type NamedOptions = Readonly<Record<string, unknown>>;

export function readOptions<F extends FileFormat>(format: F, named: NamedOptions): ReadOptionsOf<F> {
  return parseOptions(FORMATS[format].read, named, `read_${format}`) as ReadOptionsOf<F>;
}

/** Throws for an unknown or bad one. `owner` is what the message says has no such option. */
export function parseOptions<Table extends OptionTable>(
  table: Table,
  named: NamedOptions,
  owner: string,
): Parsed<Table> {
  const parsed = Object.entries(named).map(([name, given]) => {
    const known = byWrittenName(table);
    const found = known.get(name);
    if (found === undefined) {
      const names = [...known.keys()];
      const hint = didYouMean(name, names) ?? (names.length > 0 ? `Its options are ${names.join(', ')}.` : undefined);
      throw new EddylineError(SqlState.invalidParameterValue, `${owner} has no option ${excerpt(name)}`, { hint });
    }
    const value = found.option.parse(given);
    if (value === undefined)
      throw new EddylineError(SqlState.invalidParameterValue, `the option ${name} must be ${found.option.expects}`);
    return [found.key, value];
  });
  return Object.fromEntries(parsed) as Parsed<Table>;
}
