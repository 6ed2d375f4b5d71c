/** `generate_series`. */
import { timestampAt } from '../../data/calendar.ts';
import { add, compareExact, sign, type Exact } from '../../data/exact.ts';
import { toInstant, zoneNamed } from '../../data/time-zone.ts';
import { intervalSpan, type Interval } from '../../data/value.ts';
import { tableFunction, type CallSite, type TableFunction } from '../definition.ts';
import { adderOf } from './datetime-arithmetic.ts';
import { invalidArgument, withOptional } from './support.ts';

const NAME = 'generate_series';

function* series(start: Exact, stop: Exact, direction: number, next: (value: Exact) => Exact): Generator<[Exact]> {
  if (direction === 0) throw invalidArgument('step size cannot equal zero');
  for (let value = start; compareExact(value, stop) * direction <= 0; value = next(value)) yield [value];
}

function timeSeries(site: CallSite, start: Exact, stop: Exact, step: Interval): Iterable<[Exact]> {
  const advance = adderOf(site);
  const direction = Math.sign(intervalSpan(step));
  return series(start, stop, direction, (value) => {
    const next = advance(value, step);
    // A step such as '1 month -29 days' goes forward in most months, but would never leave February.
    if (compareExact(next, value) * direction <= 0)
      throw invalidArgument('the step does not move the series toward its end');
    return next;
  });
}

export const seriesFunctions: readonly TableFunction[] = [
  ...(['bigint', 'numeric'] as const).flatMap((type) =>
    withOptional(
      1,
      tableFunction({
        name: NAME,
        args: [type, type, type],
        columns: [{ name: NAME, type }],
        rows: (_site, start, stop, step = 1) => series(start, stop, sign(step), (value) => add(value, step)),
        doc: '`(start, stop, step)`: a row for each value from start to stop; for numbers the step is 1 unless given.',
        example: 'generate_series(1, 10, 4)',
      }),
    ),
  ),
  ...(['timestamp', 'timestamptz'] as const).map((type) =>
    tableFunction({ name: NAME, args: [type, type, 'interval'], columns: [{ name: NAME, type }], rows: timeSeries }),
  ),
  tableFunction({
    name: NAME,
    args: ['date', 'date', 'interval'],
    columns: [{ name: NAME, type: 'timestamptz' }],
    rows(site, start, stop, step) {
      const midnight = (date: number): Exact => toInstant(timestampAt(date, 0), zoneNamed(site.timeZone));
      return timeSeries(site, midnight(start), midnight(stop), step);
    },
  }),
];
