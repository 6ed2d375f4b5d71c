import { comparatorOf, type Value } from '../../data/value.ts';
import type { Column } from '../../expr/expression.ts';
import type { RangeEdge, SortKey, WindowCall } from '../../plan/plan.ts';
import type { Partition } from './partition.ts';

/** Rows from start up to end, within a partition. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

type Frame = WindowCall['frame'];

/** Gives the first row of the current row's frame, or the row after its last. */
type Edge = (partition: Partition) => number;

/** Works out which rows are in each row's frame. */
export class Framer {
  readonly #start: Edge;
  readonly #end: Edge;
  readonly #exclude: Frame['exclude'];

  constructor(frame: Frame, order: SortKey | undefined, valuesFor: (column: Column) => readonly Value[]) {
    const edge = (bound: Frame['start'], past: number): Edge => {
      if (!('offset' in bound)) {
        if (bound.kind === 'unbounded') return ({ size }) => past * size;
        return frame.unit === 'rows'
          ? ({ row }) => row + past
          : ({ groupStarts, peerGroup }) => groupStarts[peerGroup + past];
      }
      if (typeof bound.offset === 'object') return rangeEdge(bound.offset, order as SortKey, past, valuesFor);
      const shift = (bound.kind === 'preceding' ? -bound.offset : bound.offset) + past;
      if (frame.unit === 'rows') return ({ row, size }) => clamp(row + shift, size);
      return ({ groupStarts, peerGroup }) => groupStarts[clamp(peerGroup + shift, groupStarts.length - 1)];
    };
    this.#start = edge(frame.start, 0);
    this.#end = edge(frame.end, 1);
    this.#exclude = frame.exclude;
  }

  /** The frame, in order. An exclusion cuts it into pieces. None is empty. */
  spans(partition: Partition): Span[] {
    const [start, end] = [this.#start(partition), this.#end(partition)];
    if (this.#exclude === 'nothing') return start < end ? [{ start, end }] : [];
    const { row, peersStart, peersEnd } = partition;
    const [from, to] = this.#exclude === 'current row' ? [row, row + 1] : [peersStart, peersEnd];
    const kept = [
      { start: 0, end: from },
      ...(this.#exclude === 'ties' ? [{ start: row, end: row + 1 }] : []),
      { start: to, end },
    ];
    return kept
      .map((span) => ({ start: Math.max(span.start, start), end: Math.min(span.end, end) }))
      .filter((span) => span.start < span.end);
  }

  /** The frame's row at a place from 0, or its last for -1. */
  rowAt(partition: Partition, place: number): number | undefined {
    const spans = this.spans(partition);
    if (place < 0) return spans.length === 0 ? undefined : spans[spans.length - 1].end - 1;
    for (const { start, end } of spans) {
      if (start + place < end) return start + place;
      place -= end - start;
    }
    return undefined;
  }
}

function clamp(value: number, most: number): number {
  return Math.max(0, Math.min(value, most));
}

/** A binary search for the first row that sorts at the edge, or with `past`, beyond it. */
function rangeEdge(
  { key, edge }: RangeEdge,
  { descending, nullsFirst }: SortKey,
  past: number,
  valuesFor: (column: Column) => readonly Value[],
): Edge {
  const [keys, edges, compare] = [valuesFor(key), valuesFor(edge), comparatorOf(key.type)];
  return ({ start, size, row, groupStarts, peerGroup }) => {
    const target = edges[start + row];
    if (target === null) return groupStarts[peerGroup + past];
    let [low, high] = [0, size];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const value = keys[start + middle];
      const order = value === null ? (nullsFirst ? -1 : 1) : (descending ? -1 : 1) * compare(value, target);
      if (order < 0 || (order === 0 && past === 1)) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}
