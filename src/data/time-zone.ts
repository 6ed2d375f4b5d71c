/** Time zones: IANA names, whose rules come from the runtime's `Intl`, common abbreviations and fixed offsets. */
import { addMicros, dateOf, MICROS_PER_HOUR, MICROS_PER_SECOND, SECONDS_PER_DAY, timeOf } from './calendar.ts';
import { EddylineError, SqlState } from './errors.ts';
import { add, toDouble, type Exact } from './exact.ts';
import { MICROS_PER_DAY } from './value.ts';

export interface TimeZone {
  readonly name: string;
  /** How many microseconds its clocks are ahead of UTC at an instant. */
  offsetAt(instant: Exact): number;
  /** What it is called then, such as EDT, if it has a well-known name. */
  abbreviationAt(instant: Exact): string | undefined;
}

/** `Intl` takes no date further than this from 1970. */
const MAX_INTL_DAYS = 99_999_990;
const MAX_CACHED_DAYS = 50_000;
const MAX_CACHED_ZONES = 1000;

/** Hours ahead of UTC. As in PostgreSQL, an abbreviation means one offset all year. */
// oxfmt-ignore
const ABBREVIATIONS: Readonly<Record<string, number>> = {
  UTC: 0, UT: 0, GMT: 0, Z: 0, ZULU: 0, WET: 0, WEST: 1, BST: 1, CET: 1, CEST: 2, MET: 1, MEST: 2, EET: 2, EEST: 3,
  MSK: 3, IST: 2, IDT: 3, WAT: 1, SAST: 2, EAT: 3, PKT: 5, ICT: 7, HKT: 8, SGT: 8, JST: 9, KST: 9,
  AWST: 8, ACST: 9.5, ACDT: 10.5, AEST: 10, AEDT: 11, NZST: 12, NZDT: 13, BRT: -3, ART: -3, NST: -3.5, NDT: -2.5,
  AST: -4, ADT: -3, EST: -5, EDT: -4, CST: -6, CDT: -5, MST: -7, MDT: -6, PST: -8, PDT: -7, AKST: -9, AKDT: -8, HST: -10,
};

/** As a session's zone, these abbreviations name a region, with its summer time. */
const REGIONS: Readonly<Record<string, string>> = {
  WET: 'Europe/Lisbon',
  CET: 'Europe/Brussels',
  MET: 'Europe/Brussels',
  EET: 'Europe/Athens',
};

/** Reads `+05`, `-0330` or `5:30:15` as microseconds. */
export function parseOffset(text: string): number | undefined {
  const match = /^([+-]?)(\d{1,2})(?::?([0-5]\d)(?::?([0-5]\d))?)?$/.exec(text);
  if (match === null) return undefined;
  const [, sign, hours, minutes = 0, seconds = 0] = match;
  const micros = (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * MICROS_PER_SECOND;
  return sign === '-' ? 0 - micros : micros;
}

export function fixedZone(offset: number, name = ''): TimeZone {
  return { name, offsetAt: () => offset, abbreviationAt: () => /^[A-Z]+/.exec(name)?.[0] };
}

/** A day's offsets: `before` until the second `change` of the day, and `after` from then on. */
interface DayOffsets {
  readonly before: number;
  readonly after: number;
  readonly change: number;
}

/** Asking `Intl` takes microseconds, so each day is asked about once. */
class RegionalZone implements TimeZone {
  readonly name: string;
  readonly #format: Intl.DateTimeFormat;
  #namers: readonly Intl.DateTimeFormat[] | undefined;
  readonly #days = new Map<number, DayOffsets>();

  constructor(name: string) {
    this.#format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
    // Intl corrects the case of a name, but may also swap it for an older one.
    const resolved = this.#format.resolvedOptions().timeZone;
    this.name = resolved.toLowerCase() === name.toLowerCase() ? resolved : name;
  }

  offsetAt(instant: Exact): number {
    const day = Math.min(dateOf(instant), MAX_INTL_DAYS);
    const { before, after, change } = this.#days.get(day) ?? this.#learn(day);
    return timeOf(instant) < change * MICROS_PER_SECOND ? before : after;
  }

  /** Each English locale abbreviates only the zones near it. */
  abbreviationAt(instant: Exact): string | undefined {
    this.#namers ??= ['en-US', 'en-GB', 'en-AU', 'en-IN'].map(
      (locale) => new Intl.DateTimeFormat(locale, { timeZone: this.name, timeZoneName: 'short' }),
    );
    const millis = Math.min(toDouble(instant), MAX_INTL_DAYS * MICROS_PER_DAY) / 1000;
    return this.#namers.map((namer) => /[A-Z]+$/.exec(namer.format(millis))?.[0]).find((name) => name !== undefined);
  }

  #learn(day: number): DayOffsets {
    const before = this.#ask(day, 0);
    const after = this.#ask(day, SECONDS_PER_DAY);
    let [low, change] = [0, SECONDS_PER_DAY];
    while (before !== after && change - low > 1) {
      const middle = (low + change) >> 1;
      if (this.#ask(day, middle) === before) low = middle;
      else change = middle;
    }
    if (this.#days.size === MAX_CACHED_DAYS) this.#days.clear();
    const offsets = { before, after, change };
    this.#days.set(day, offsets);
    return offsets;
  }

  #ask(day: number, second: number): number {
    const [, offset] = this.#format.format((day * SECONDS_PER_DAY + second) * 1000).split('GMT');
    return parseOffset(offset) ?? 0;
  }
}

const zones = new Map<string, TimeZone>();

function loadZone(name: string): TimeZone | undefined {
  const upper = name.toUpperCase();
  if (Object.hasOwn(ABBREVIATIONS, upper)) return fixedZone(ABBREVIATIONS[upper] * MICROS_PER_HOUR, upper);
  // POSIX counts westward: UTC+3 is three hours behind.
  const behind = parseOffset(upper.replace(/^(?:[A-Z]{3,5}|<[^>]*>)/, ''));
  if (behind !== undefined) return fixedZone(0 - behind, upper);
  // Intl has three-letter names of its own, which mean other places than PostgreSQL's do.
  if (/^[A-Z]{2}T$/.test(upper)) return undefined;
  try {
    return new RegionalZone(name);
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export function findZone(name: string): TimeZone | undefined {
  let zone = zones.get(name);
  if (zone !== undefined) return zone;
  zone = loadZone(name);
  if (zones.size === MAX_CACHED_ZONES) zones.clear();
  if (zone !== undefined) zones.set(name, zone);
  return zone;
}

export function zoneNamed(name: string): TimeZone {
  const zone = findZone(name);
  if (zone !== undefined) return zone;
  throw new EddylineError(SqlState.invalidParameterValue, `time zone "${name}" not recognized`, {
    hint: 'Use a name such as UTC or America/New_York.',
  });
}

/** The name to keep for a session's zone. Here, and only here, a bare number means hours ahead of UTC. */
export function checkTimeZone(name: string): string {
  if (!/^[+-]?\d{1,2}(?:\.\d+)?$/.test(name)) return zoneNamed(REGIONS[name.toUpperCase()] ?? name).name;
  const minutes = Math.round(Math.abs(Number(name)) * 60);
  const clock = [Math.floor(minutes / 60), minutes % 60].map((n) => String(n).padStart(2, '0')).join(':');
  return name.startsWith('-') ? `<-${clock}>+${clock}` : `<+${clock}>-${clock}`;
}

/** What the zone's clocks show at an instant. */
export function toLocal(instant: Exact, zone: TimeZone): Exact {
  return addMicros(instant, zone.offsetAt(instant));
}

/** When the zone's clocks show `local`. A skipped or repeated time gives the later instant, as in PostgreSQL. */
export function toInstant(local: Exact, zone: TimeZone): Exact {
  const after = zone.offsetAt(add(local, MICROS_PER_DAY));
  const instant = addMicros(local, -after);
  return zone.offsetAt(instant) === after ? instant : addMicros(local, -zone.offsetAt(instant));
}
