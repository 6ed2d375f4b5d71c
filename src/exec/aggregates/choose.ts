/** Which accumulator computes a call. */
import type { Column } from '../../expr/expression.ts';
import { AGGREGATES, siteOf } from '../../expr/registry.ts';
import type { AggregateCall } from '../../plan/plan.ts';
import type { Memory } from '../../storage/pool.ts';
import type { Context } from '../operator.ts';
import type { Collection, Summary } from './accumulator.ts';
import { Count } from './count.ts';
import { DistinctValues } from './distinct-values.ts';
import { ExternalValues } from './external-values.ts';
import { Extremum } from './extremum.ts';
import { DeferredFolds, LoggedFolds, RunningFolds } from './folds.ts';
import { Sum } from './sum.ts';
import { TextExtremum } from './text-extremum.ts';

export interface Circumstances {
  readonly retracting: boolean;
  /** Even one group's values may not fit in memory. */
  readonly oversized?: boolean;
}

/** What an accumulator is given of each row: the arguments, and then the sort keys. */
export function inputsOf({ args, order }: AggregateCall): Column[] {
  return [...args, ...order.map((key) => key.column)];
}

/** State in JavaScript objects is counted in `heap`. */
export function accumulatorFor(
  call: AggregateCall,
  { retracting, oversized }: Circumstances,
  { environment, memory }: Context,
  heap: Memory,
): Summary | Collection {
  const definition = AGGREGATES.get(call);
  const { type } = call.column;
  const site = siteOf(call.args, type, environment);
  const kind = definition.accumulator;
  const isExtremum = kind === 'min' || kind === 'max';
  const plain = (): Summary => {
    if (isExtremum) return type === 'text' ? new TextExtremum(kind, memory) : new Extremum(kind, type, memory, heap);
    return kind === 'count'
      ? new Count(memory)
      : kind === 'sum'
        ? new Sum(type, memory)
        : new RunningFolds(definition, site, heap);
  };
  // Sums of doubles do not cancel exactly, and NaN and infinity never do.
  const subtracts = kind === 'count' || (kind === 'sum' && type !== 'double precision');
  const deferred = call.order.length > 0 || (retracting && !subtracts);
  const distinct = call.distinct === true && !isExtremum;
  const keepsValues = kind === undefined && definition.start(site).save === undefined;
  if (!deferred && !distinct && !keepsValues) return plain();
  if (oversized) return new ExternalValues(call, inputsOf(call), retracting, plain(), memory);
  if (deferred) return new DeferredFolds(call, definition, site, memory);
  return distinct ? new DistinctValues(plain(), site.types, memory) : new LoggedFolds(plain(), site.types, heap);
}
