/** Aggregates over window frames, without going through every frame row by row. */
import { add as addExact, type Exact } from '../../data/exact.ts';
import type { Value } from '../../data/value.ts';
import type { AggregateFunction, CallSite, Fold } from '../../expr/definition.ts';
import { extreme } from '../../expr/functions/general.ts';
import type { WindowCall } from '../../plan/plan.ts';
import { addTo } from '../aggregates/folds.ts';
import type { Span, View } from './frames.ts';
import { Head, type Stretch, type Tape } from './tape.ts';

/** Gives the aggregate over each row's frame in turn. */
type OverFrames = (spans: readonly Span[]) => Value;

/** Joins the results for two sets of rows. NULL stands for none. */
type Combine = (a: Value, b: Value) => Value;

export function frameAggregate(
  definition: AggregateFunction,
  site: CallSite,
  call: WindowCall,
  view: View,
): OverFrames {
  const { frame } = call;
  const head = new Head(view.tape);
  const [args, filter] = [call.args.map(view.positionOf), call.filter && view.positionOf(call.filter)];
  const start = (): Fold => definition.start(site);
  const add = (fold: Fold, row: number): Fold => {
    if (filter === undefined || head.value(filter, row) === true)
      addTo(
        fold,
        definition,
        args.map((column) => head.value(column, row)),
      );
    return fold;
  };
  const slides = frame.start.kind !== 'unbounded' || frame.exclude !== 'nothing';
  if (!slides || definition.accumulator === undefined) return extending(start, add);
  const join = joinerOf(definition.accumulator, site);
  const combine: Combine = (a, b) => (a === null || b === null ? (a ?? b) : join(a, b));
  const tree = new SegmentTree(view.tape, (row) => add(start(), row).result(), combine);
  const empty = start().result();
  return (spans) => spans.reduce((result, span) => combine(result, tree.over(span)), empty);
}

/** For two results that are not NULL. */
function joinerOf(accumulator: NonNullable<AggregateFunction['accumulator']>, site: CallSite): Combine {
  if (accumulator === 'min' || accumulator === 'max') return extreme(accumulator === 'min' ? -1 : 1, site);
  return site.returns === 'double precision'
    ? (a, b) => (a as number) + (b as number)
    : (a, b) => addExact(a as Exact, b as Exact);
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

/**
 * For aggregates whose results can be combined in any order: any span is a logarithmic number of stored parts.
 * The parts within a stretch last only as long as it is in memory.
 */
class SegmentTree {
  readonly #tape: Tape;
  readonly #leaf: (row: number) => Value;
  readonly #combine: Combine;
  readonly #heads: readonly [Head, Head];
  readonly #within = new WeakMap<Stretch, Value[]>();
  /** At each level, the result for each aligned 2^level stretches that has been wanted. */
  readonly #across: Map<number, Value>[] = [];

  constructor(tape: Tape, leaf: (row: number) => Value, combine: Combine) {
    this.#tape = tape;
    this.#leaf = leaf;
    this.#combine = combine;
    this.#heads = [new Head(tape), new Head(tape)];
  }

  over({ start, end }: Span): Value {
    const [first, last] = [this.#heads[0].seek(start), this.#heads[1].seek(end - 1)];
    if (first.index === last.index) return this.#part(first, start, end);
    const ends = this.#combine(this.#part(first, start, first.end), this.#part(last, last.start, end));
    const between = this.#climb(first.index + 1, last.index, (node, level) => this.#whole(node, level));
    return this.#combine(ends, between);
  }

  /** Combines the fewest nodes that cover the leaves from `low` up to `high`. */
  #climb(low: number, high: number, valueOf: (node: number, level: number) => Value): Value {
    let result: Value = null;
    for (let level = 0; low < high; low >>= 1, high >>= 1, level++) {
      if (low & 1) result = this.#combine(result, valueOf(low++, level));
      if (high & 1) result = this.#combine(result, valueOf(--high, level));
    }
    return result;
  }

  #part(stretch: Stretch, start: number, end: number): Value {
    const tree = this.#within.get(stretch) ?? this.#plant(stretch);
    const offset = tree.length / 2 - stretch.start;
    return this.#climb(start + offset, end + offset, (node) => tree[node]);
  }

  #plant(stretch: Stretch): Value[] {
    const size = stretch.end - stretch.start;
    const tree = Array.from({ length: 2 * size }, (_, i) => (i < size ? null : this.#leaf(stretch.start + i - size)));
    for (let i = size - 1; i > 0; i--) tree[i] = this.#combine(tree[2 * i], tree[2 * i + 1]);
    this.#within.set(stretch, tree);
    return tree;
  }

  #whole(node: number, level: number): Value {
    const known = (this.#across[level] ??= new Map());
    if (!known.has(node)) {
      const stretch = level === 0 ? this.#tape.stretch(node) : undefined;
      const result =
        stretch === undefined
          ? this.#combine(this.#whole(2 * node, level - 1), this.#whole(2 * node + 1, level - 1))
          : this.#part(stretch, stretch.start, stretch.end);
      // A copy, since a string that is a slice of its stretch's text would keep all of that in memory.
      known.set(node, typeof result === 'string' ? structuredClone(result) : result);
    }
    return known.get(node) as Value;
  }
}
