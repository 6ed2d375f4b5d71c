import { Batch } from '../../data/batch.ts';
import { newInts } from '../../data/scratch.ts';
import type { TextVector, Vector } from '../../data/vector.ts';
import { wordsOf } from '../../data/words.ts';
import { orderText, orderWords, type TextCells } from '../../storage/cells.ts';
import { grow, intAt, setInt, type Ints } from '../../storage/paged.ts';
import type { Memory } from '../../storage/pool.ts';
import { RowStore } from '../../storage/row-store.ts';
import type { Summary } from './accumulator.ts';

/** The first stored row, which is NULL. */
const EMPTY = 0;

/** min or max of text, over rows that are never retracted. Only each batch's winners are stored. */
export class TextExtremum implements Summary {
  readonly stateTypes = ['text'] as const;
  /** 1 for max, -1 for min. */
  readonly #sign: number;
  readonly #memory: Memory;
  readonly #winners: RowStore;
  /** For each group, its best stored row. During `add`, ~i stands for row i of the batch. */
  readonly #best: Ints = [];

  constructor(kind: 'min' | 'max', memory: Memory) {
    this.#sign = kind === 'max' ? 1 : -1;
    this.#memory = memory;
    this.#winners = RowStore.empty(this.stateTypes, memory);
  }

  open(start: number, end: number): void {
    if (this.#winners.size === 0) this.#winners.append(Batch.fromRows(this.stateTypes, [[null]]));
    grow('ints', this.#best, start, end, this.#memory, EMPTY);
  }

  add(groups: Int32Array, args: Batch): void {
    const { bytes, starts, ends, nulls } = args.column(0) as TextVector;
    const [best, sign, words] = [this.#best, this.#sign, wordsOf(bytes)];
    const cells = this.#winners.data.columns[0].cells as TextCells;
    const winners = newInts(groups.length);
    let count = 0;
    for (let i = 0; i < groups.length; i++) {
      if (nulls !== null && nulls[i] === 1) continue;
      const rival = intAt(best, groups[i]);
      if (rival !== EMPTY) {
        const order =
          rival < 0
            ? orderWords(words, starts[i], ends[i], words, starts[~rival], ends[~rival])
            : orderText(words, starts[i], ends[i], cells, rival);
        if (sign * order <= 0) continue;
      }
      if (rival >= 0) winners[count++] = groups[i];
      setInt(best, groups[i], ~i);
    }
    for (let j = 0, first = this.#winners.size; j < count; j++) {
      const group = winners[j];
      winners[j] = ~intAt(best, group);
      setInt(best, group, first + j);
    }
    this.#winners.append(args.take(winners.subarray(0, count)).pick([0]).withWeights(null));
  }

  merge(groups: Int32Array, results: Batch): void {
    this.add(groups, results);
  }

  results(groups: Int32Array): Vector {
    return this.#winners.read(groups.map((group) => intAt(this.#best, group))).column(0);
  }

  save(groups: Int32Array): Vector[] {
    return [this.results(groups)];
  }

  restore(groups: Int32Array, state: Batch): void {
    this.add(groups, state);
  }
}
