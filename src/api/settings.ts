/** The settings that SET changes. */
import { BATCH_ROWS } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { didYouMean } from '../data/suggest.ts';
import { checkTimeZone } from '../data/time-zone.ts';
import { DEFAULT_TIMEOUT_MS } from '../io/setback.ts';

interface Setting<T> {
  readonly initial: T;
  /** Undefined if the text is not one of the values that `expected` describes. */
  readonly read: (text: string) => T | undefined;
  readonly expected: string;
}

function flag(initial: boolean): Setting<boolean> {
  const read = (text: string): boolean | undefined =>
    /^(on|true|yes|1)$/i.test(text) ? true : /^(off|false|no|0)$/i.test(text) ? false : undefined;
  return { initial, read, expected: 'on or off' };
}

function choice<const T extends string>(...values: T[]): Setting<T> {
  return {
    initial: values[0],
    read: (text) => values.find((value) => value === text.toLowerCase()),
    expected: `one of ${values.join(', ')}`,
  };
}

function whole(initial: number, least: number, most = Number.MAX_SAFE_INTEGER): Setting<number> {
  const read = (text: string): number | undefined =>
    /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined;
  return {
    initial,
    read,
    expected: `a whole number from ${least}${most < Number.MAX_SAFE_INTEGER ? ` to ${most}` : ''}`,
  };
}

const SETTINGS = {
  batch_size: whole(8 * BATCH_ROWS, 1, 65_536),
  http_timeout: whole(DEFAULT_TIMEOUT_MS / 1000, 1, 86_400),
  integer_division: flag(false),
  max_recursion_depth: whole(100_000, 1),
  max_recursion_rows: whole(20_000_000, 1),
  pushdown: flag(true),
  refinement: choice('differential', 'reevaluate'),
  routing: choice('adaptive', 'lottery', 'fixed'),
  seed: whole(0, 0),
  timezone: { initial: 'UTC', read: checkTimeZone, expected: 'a time zone' } satisfies Setting<string>,
};

type Name = keyof typeof SETTINGS;

export type Settings = { readonly [N in Name]: (typeof SETTINGS)[N]['initial'] };

export const DEFAULT_SETTINGS = Object.fromEntries(
  Object.entries(SETTINGS).map(([name, { initial }]) => [name, initial]),
) as Settings;

export function settingNamed(written: string, position?: number): Name {
  const name = written.toLowerCase();
  if (Object.hasOwn(SETTINGS, name)) return name as Name;
  const hint = didYouMean(name, Object.keys(SETTINGS)) ?? `The settings are ${Object.keys(SETTINGS).join(', ')}.`;
  throw new EddylineError(SqlState.undefinedObject, `there is no setting "${written}"`, { position, hint });
}

/** Without `text`, the setting goes back to its default. */
export function withSetting(
  settings: Settings,
  written: string,
  text: string | undefined,
  position?: number,
): Settings {
  const name = settingNamed(written, position);
  const { initial, read, expected } = SETTINGS[name];
  const value = text === undefined ? initial : read(text);
  if (value !== undefined) return { ...settings, [name]: value };
  throw new EddylineError(SqlState.invalidParameterValue, `invalid value for setting "${name}": "${text}"`, {
    position,
    hint: `It must be ${expected}.`,
  });
}

export function showSetting(settings: Settings, name: Name): string {
  const value = settings[name];
  return typeof value === 'boolean' ? (value ? 'on' : 'off') : String(value);
}
