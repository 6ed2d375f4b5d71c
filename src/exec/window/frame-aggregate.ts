/** Aggregates over window frames, without going through every frame row by row. */
import type { Value } from '../../data/value.ts';
import type { AggregateFunction, CallSite, Fold } from '../../expr/definition.ts';
import type { WindowCall } from '../../plan/plan.ts';
import { addTo } from '../aggregates/folds.ts';
import type { Span } from './frames.ts';
import type { Partition } from './partition.ts';

/** For one partition: gives the aggregate over each row's frame in turn. */
type OverFrames = (spans: readonly Span[]) => Value;

/** `args` and `filter` are by sorted row. */
export function frameAggregate(
  definition: AggregateFunction,
  site: CallSite,
  frame: WindowCall['frame'],
  args: readonly (readonly Value[])[],
  filter: readonly Value[] | undefined,
): (partition: Partition) => OverFrames {
  const start = (): Fold => definition.start(site);
  const slides = frame.start.kind !== 'unbounded' || frame.exclude !== 'nothing';
  return (partition) => {
    const add = (fold: Fold, row: number): Fold => {
      const at = partition.start + row;
      if (filter === undefined || filter[at] === true)
        addTo(
          fold,
          definition,
          args.map((values) => values[at]),
        );
      return fold;
    };
    if (!slides || definition.accumulator === undefined) return extending(start, add);
    const combine = (a: Value, b: Value): Value => {
      if (a === null || b === null) return a ?? b;
      if (definition.accumulator === 'count') return (a as number) + (b as number);
      const fold = start();
      fold.add(a);
      fold.add(b);
      return fold.result();
    };
    return segmentTree(partition.size, (row) => add(start(), row).result(), combine, start().result());
  };
}

/** Goes on from the last frame where this one only extends it, and otherwise starts again. */
function extending(start: () => Fold, add: (fold: Fold, row: number) => void): OverFrames {
  let fold = start();
  let folded: Span | undefined = { start: 0, end: 0 };
  let result = fold.result();
  return (spans) => {
    const only = spans.length === 1 ? spans[0] : undefined;
    const continues = only !== undefined && only.start === folded?.start && only.end >= folded.end;
    if (continues && only.end === folded?.end) return result;
    if (!continues) fold = start();
    for (const span of spans)
      for (let row = continues ? (folded as Span).end : span.start; row < span.end; row++) add(fold, row);
    folded = only;
    return (result = fold.result());
  };
}

/** For aggregates whose results can be combined in any order: any span is a logarithmic number of stored parts. */
function segmentTree(
  size: number,
  leaf: (row: number) => Value,
  combine: (a: Value, b: Value) => Value,
  empty: Value,
): OverFrames {
  const tree = Array.from({ length: 2 * size }, (_, i): Value => (i < size ? null : leaf(i - size)));
  for (let i = size - 1; i > 0; i--) tree[i] = combine(tree[2 * i], tree[2 * i + 1]);
  return (spans) => {
    let result = empty;
    for (const span of spans) {
      for (let low = span.start + size, high = span.end + size; low < high; low >>= 1, high >>= 1) {
        if (low & 1) result = combine(result, tree[low++]);
        if (high & 1) result = combine(result, tree[--high]);
      }
    }
    return result;
  };
}
