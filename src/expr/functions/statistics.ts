/** Spread, correlation, regression and percentiles. */
import { addIntervals, multiplyInterval, negateInterval } from '../../data/interval.ts';
import { comparatorOf, compareDoubles, type Comparator, type Interval, type Value } from '../../data/value.ts';
import { aggregate, type AggregateFunction, type Fold } from '../definition.ts';
import { collecting, counting } from './aggregates.ts';
import { refuseNesting } from './arrays.ts';
import { DOUBLE, overflow } from './support.ts';

/** Means and sums of products of deviations, by Welford's updates, which do not cancel as sums of squares do. */
class Moments implements Fold<[number, number], number> {
  count = 0;
  meanX = 0;
  meanY = 0;
  xx = 0;
  yy = 0;
  xy = 0;
  readonly #finish: Statistic;

  constructor(finish: Statistic) {
    this.#finish = finish;
  }

  add(y: number, x = y): void {
    const [dx, dy] = [x - this.meanX, y - this.meanY];
    this.count++;
    this.meanX += dx / this.count;
    this.meanY += dy / this.count;
    this.xx += dx * (x - this.meanX);
    this.yy += dy * (y - this.meanY);
    this.xy += dx * (y - this.meanY);
  }

  result(): number | null {
    return this.count === 0 ? null : this.#finish(this);
  }

  save(): number[] {
    return [this.count, this.meanX, this.meanY, this.xx, this.yy, this.xy];
  }

  /** By the formulas of Chan, Golub and LeVeque. */
  merge(saved: readonly Value[]): void {
    const [count, meanX, meanY, xx, yy, xy] = saved as number[];
    if (count === 0) return;
    const [dx, dy, share] = [meanX - this.meanX, meanY - this.meanY, count / (this.count + count)];
    const weight = this.count * share;
    this.count += count;
    this.meanX += dx * share;
    this.meanY += dy * share;
    this.xx += xx + dx * (dx * weight);
    this.yy += yy + dy * (dy * weight);
    this.xy += xy + dx * (dy * weight);
  }
}

type Statistic = (moments: Moments) => number | null;

function ratio(top: number, bottom: number): number | null {
  return bottom === 0 ? null : top / bottom;
}

function spread(name: string, finish: Statistic, doc: string, aliases?: string[]): AggregateFunction {
  return aggregate({
    name,
    aliases,
    args: [DOUBLE],
    returns: DOUBLE,
    start: () => new Moments(finish),
    doc,
    example: `${name}(x)`,
  });
}

function relation(name: string, finish: Statistic, doc: string): AggregateFunction {
  return aggregate({
    name,
    args: [DOUBLE, DOUBLE],
    returns: DOUBLE,
    start: () => new Moments(finish),
    doc,
    example: `${name}(y, x)`,
  });
}

/** Finds a fraction of the way through sorted values. */
type Percentile<T> = (sorted: readonly T[], fraction: number) => T;

function discrete<T>(sorted: readonly T[], fraction: number): T {
  return sorted[Math.max(Math.ceil(fraction * sorted.length) - 1, 0)];
}

function continuous<T>(between: (low: T, high: T, part: number) => T): Percentile<T> {
  return (sorted, fraction) => {
    const position = fraction * (sorted.length - 1);
    const low = Math.floor(position);
    return low === position ? sorted[low] : between(sorted[low], sorted[low + 1], position - low);
  };
}

const betweenDoubles = continuous<number>((low, high, part) => low + (high - low) * part);

const betweenIntervals = continuous<Interval>((low, high, part) =>
  addIntervals(low, multiplyInterval(addIntervals(high, negateInterval(low)), part)),
);

/** The overloads for one fraction and for an array of them. Every row brings the same fractions. */
function percentiles<T extends Value>(
  definition: Pick<AggregateFunction, 'name' | 'doc' | 'example'>,
  type: typeof DOUBLE | 'interval' | 'T',
  percentile: Percentile<T>,
): AggregateFunction[] {
  const at = (sorted: readonly T[], fraction: Value): Value => {
    if (typeof fraction !== 'number')
      return (fraction as readonly Value[] | null)?.map((each) => at(sorted, each)) ?? null;
    if (!(fraction >= 0 && fraction <= 1)) throw overflow(`percentile value ${fraction} is not between 0 and 1`);
    return percentile(sorted, fraction);
  };
  const start = (): Fold => {
    let wanted: Value = null;
    const keep = (...[fractions, value]: Value[]): T => {
      wanted = fractions;
      return value as T;
    };
    return collecting(keep, (sorted) => at(sorted, wanted));
  };
  return [
    { ...definition, args: [DOUBLE, type], returns: type, withinGroup: true, start },
    {
      ...definition,
      args: [`${DOUBLE}[]`, type],
      returns: `${type}[]`,
      withinGroup: true,
      start({ types }) {
        refuseNesting(types[1]);
        return start();
      },
    },
  ];
}

/** The value of the first of the longest runs. */
function longestRun(compare: Comparator): Fold<[NonNullable<Value>], NonNullable<Value>> {
  let [current, best]: Value[] = [null, null];
  let [length, bestLength] = [0, 0];
  return {
    add(value) {
      length = current !== null && compare(value, current) === 0 ? length + 1 : 1;
      current = value;
      if (length > bestLength) [best, bestLength] = [value, length];
    },
    result: () => best,
  };
}

const percentileCont = {
  name: 'percentile_cont',
  doc: 'The value a fraction of the way through the ordered values, interpolated; or an array of them.',
  example: 'percentile_cont(0.9) WITHIN GROUP (ORDER BY x)',
};

export const statisticalAggregates: readonly AggregateFunction[] = [
  spread('var_samp', ({ xx, count }) => ratio(xx, count - 1), 'The sample variance.', ['variance']),
  spread('var_pop', ({ xx, count }) => xx / count, 'The population variance.'),
  spread(
    'stddev_samp',
    ({ xx, count }) => (count < 2 ? null : Math.sqrt(xx / (count - 1))),
    'The sample standard deviation.',
    ['stddev'],
  ),
  spread('stddev_pop', ({ xx, count }) => Math.sqrt(xx / count), 'The population standard deviation.'),
  relation('covar_samp', ({ xy, count }) => ratio(xy, count - 1), 'The sample covariance.'),
  relation('covar_pop', ({ xy, count }) => xy / count, 'The population covariance.'),
  relation('corr', ({ xx, yy, xy }) => ratio(xy, Math.sqrt(xx * yy)), 'The correlation coefficient.'),
  relation('regr_slope', ({ xx, xy }) => ratio(xy, xx), 'The slope of the least-squares line of y on x.'),
  relation(
    'regr_intercept',
    ({ xx, xy, meanX, meanY }) => (xx === 0 ? null : meanY - (meanX * xy) / xx),
    'Where that line meets x = 0.',
  ),
  relation(
    'regr_r2',
    ({ xx, yy, xy }) => (xx === 0 ? null : (ratio(xy * xy, xx * yy) ?? 1)),
    'The share of the variance of y that the line explains.',
  ),
  relation('regr_avgx', ({ meanX }) => meanX, 'The mean of x, over rows that have both values.'),
  relation('regr_avgy', ({ meanY }) => meanY, 'The mean of y, over rows that have both values.'),
  relation('regr_sxx', ({ xx }) => xx, 'The sum of the squared deviations of x.'),
  relation('regr_syy', ({ yy }) => yy, 'The sum of the squared deviations of y.'),
  relation('regr_sxy', ({ xy }) => xy, 'The sum of the products of the deviations.'),
  aggregate({
    name: 'regr_count',
    args: [DOUBLE, DOUBLE],
    returns: 'bigint',
    start: counting,
    doc: 'The number of rows that have both values.',
    example: 'regr_count(y, x)',
  }),
  ...percentiles(percentileCont, DOUBLE, betweenDoubles),
  ...percentiles(percentileCont, 'interval', betweenIntervals),
  ...percentiles(
    {
      name: 'percentile_disc',
      doc: 'The first value at or past a fraction of the way through the ordered values; or an array of them.',
      example: 'percentile_disc(ARRAY[0.25, 0.75]) WITHIN GROUP (ORDER BY x)',
    },
    'T',
    discrete,
  ),
  aggregate({
    name: 'median',
    args: [DOUBLE],
    returns: DOUBLE,
    start: () =>
      collecting(
        (x: number) => x,
        (values) => betweenDoubles(values.toSorted(compareDoubles), 0.5),
      ),
    doc: 'The middle value, or the mean of the middle two.',
    example: 'median(x)',
  }),
  aggregate({
    name: 'mode',
    args: ['T'],
    returns: 'T',
    withinGroup: true,
    start: ({ returns }) => longestRun(comparatorOf(returns)),
    doc: 'The commonest value; of several, the first in order.',
    example: 'mode() WITHIN GROUP (ORDER BY x)',
  }),
];
