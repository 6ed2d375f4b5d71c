import { comparatorOf } from '../../data/value.ts';
import type { Column } from '../../expr/expression.ts';
import type { RangeEdge, SortKey, WindowCall } from '../../plan/plan.ts';
import type { Partition } from './partition.ts';
import { Head, PEERS, type Tape } from './tape.ts';

/** The rows of the tape from start up to end. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

type Frame = WindowCall['frame'];

/** Gives the first row of the current row's frame, or the row after its last, within the partition. */
type Edge = (partition: Partition) => number;

/** The tape, as one window's functions see it. */
export interface View {
  readonly tape: Tape;
  /** Stands at the current row. */
  readonly partition: Partition;
  readonly positionOf: (column: Column) => number;
}

/** Works out which rows are in the current row's frame. An edge moves on from where it was, and seldom far. */
export class Framer {
  readonly #partition: Partition;
  readonly #start: Edge;
  readonly #end: Edge;
  readonly #exclude: Frame['exclude'];

  constructor(frame: Frame, order: SortKey | undefined, view: View) {
    const edge = (bound: Frame['start'], past: number): Edge => {
      if (!('offset' in bound)) {
        if (bound.kind === 'unbounded') return ({ size }) => past * size;
        return frame.unit === 'rows' ? ({ row }) => row + past : (partition) => peersEdge(partition, past);
      }
      if (typeof bound.offset === 'object') return rangeEdge(bound.offset, order as SortKey, past, view);
      const shift = (bound.kind === 'preceding' ? -bound.offset : bound.offset) + past;
      return frame.unit === 'rows' ? ({ row, size }) => clamp(row + shift, size) : groupsEdge(shift, view.tape);
    };
    this.#partition = view.partition;
    this.#start = edge(frame.start, 0);
    this.#end = edge(frame.end, 1);
    this.#exclude = frame.exclude;
  }

  /** Like `end`, it takes no account of an exclusion. The frame is empty unless it is less. */
  start(): number {
    return this.#partition.start + this.#start(this.#partition);
  }

  end(): number {
    return this.#partition.start + this.#end(this.#partition);
  }

  /** The frame, in order. An exclusion cuts it into pieces. None is empty. */
  spans(): Span[] {
    const [start, end] = [this.start(), this.end()];
    if (this.#exclude === 'nothing') return start < end ? [{ start, end }] : [];
    const { start: first, peersStart, peersEnd } = this.#partition;
    const row = first + this.#partition.row;
    const [from, to] = this.#exclude === 'current row' ? [row, row + 1] : [first + peersStart, first + peersEnd];
    const kept = [
      { start, end: from },
      ...(this.#exclude === 'ties' ? [{ start: row, end: row + 1 }] : []),
      { start: to, end },
    ];
    return kept
      .map((span) => ({ start: Math.max(span.start, start), end: Math.min(span.end, end) }))
      .filter((span) => span.start < span.end);
  }

  /** The frame's row at a place from 0, or its last for -1, within the partition. */
  rowAt(place: number): number | undefined {
    const spans = this.spans();
    const first = this.#partition.start;
    if (place < 0) return spans.length === 0 ? undefined : spans[spans.length - 1].end - 1 - first;
    for (const { start, end } of spans) {
      if (start + place < end) return start + place - first;
      place -= end - start;
    }
    return undefined;
  }
}

function clamp(value: number, most: number): number {
  return Math.max(0, Math.min(value, most));
}

function peersEdge({ peersStart, peersEnd }: Partition, past: number): number {
  return past === 0 ? peersStart : peersEnd;
}

/** The first row of the group of peers that is `shift` after the current one. */
function groupsEdge(shift: number, tape: Tape): Edge {
  const head = new Head(tape);
  let [first, group, row] = [0, 0, 0];
  return ({ start, size, peerGroup }) => {
    if (start !== first) [first, group, row] = [start, 0, 0];
    for (; group < peerGroup + shift && row < size; group++) row = head.next(PEERS, start + row) - start;
    return row;
  };
}

/** The first row that sorts at the edge, or with `past`, beyond it. */
function rangeEdge({ key, edge }: RangeEdge, { descending, nullsFirst }: SortKey, past: number, view: View): Edge {
  const [keys, edges] = [new Head(view.tape), new Head(view.tape)];
  const [keyColumn, edgeColumn, compare] = [view.positionOf(key), view.positionOf(edge), comparatorOf(key.type)];
  let last = 0;
  return (partition) => {
    const { start, size } = partition;
    const target = edges.value(edgeColumn, start + partition.row);
    if (target === null) return peersEdge(partition, past);
    const isBefore = (row: number): boolean => {
      const value = keys.value(keyColumn, row);
      const order = value === null ? (nullsFirst ? -1 : 1) : (descending ? -1 : 1) * compare(value, target);
      return order < 0 || (order === 0 && past === 1);
    };
    last = Math.max(last, start);
    // Taking a month from a later time can give an earlier one.
    while (last > start && !isBefore(last - 1)) last--;
    while (last < start + size && isBefore(last)) last++;
    return last - start;
  };
}
