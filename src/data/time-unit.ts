/** The units that intervals, `extract` and `date_trunc` name, with their other spellings. */

const SPELLINGS = {
  microsecond: 'microseconds us usec usecs usecond useconds',
  millisecond: 'milliseconds ms msec msecs msecond mseconds',
  second: 'seconds s sec secs',
  minute: 'minutes m min mins',
  hour: 'hours h hr hrs',
  day: 'days d',
  week: 'weeks w',
  month: 'months mon mons',
  quarter: 'qtr',
  year: 'years y yr yrs',
  decade: 'decades dec decs',
  century: 'centuries c cent',
  millennium: 'millennia millenniums mil mils',
} as const;

export type TimeUnit = keyof typeof SPELLINGS;

let units: ReadonlyMap<string, TimeUnit> | undefined;

export function timeUnit(name: string): TimeUnit | undefined {
  units ??= new Map(
    (Object.keys(SPELLINGS) as TimeUnit[]).flatMap((unit) =>
      [unit, ...SPELLINGS[unit].split(' ')].map((spelling) => [spelling, unit] as const),
    ),
  );
  return units.get(name.toLowerCase());
}

/** Each unit's length, in the part of an interval that holds it. */
export const UNIT_LENGTHS: Readonly<Record<TimeUnit, readonly ['months' | 'days' | 'micros', number]>> = {
  microsecond: ['micros', 1],
  millisecond: ['micros', 1e3],
  second: ['micros', 1e6],
  minute: ['micros', 60e6],
  hour: ['micros', 3600e6],
  day: ['days', 1],
  week: ['days', 7],
  month: ['months', 1],
  quarter: ['months', 3],
  year: ['months', 12],
  decade: ['months', 120],
  century: ['months', 1200],
  millennium: ['months', 12_000],
};
