/**
 * Left, full, semi, anti and mark joins: a symmetric hash join that also counts each row's matches.
 *
 * Pairs are given at once. What the join says about a row alone (padded, kept, marked) is its verdict, which follows
 * from whether that count is zero. A verdict is given as soon as it is certain, and otherwise at each flush, where a
 * changed one is taken back. A side is stored only while the other can still bring rows, so either may be the stored one.
 */
import { Batch, multiplyWeights } from '../../data/batch.ts';
import { newDoubles, newInts } from '../../data/scratch.ts';
import { gatherInts, nullVector, numberVector, rowRange } from '../../data/vector.ts';
import type { Predicate } from '../../expr/compile.ts';
import { retracts, type Changes } from '../../plan/changes.ts';
import type { Join } from '../../plan/plan.ts';
import { callsUser, columnsOf, pairsRows } from '../../plan/tree.ts';
import { NO_ROW } from '../../storage/hash-index.ts';
import { positionsAt, typesOf } from '../columns.ts';
import { Stem, type Pairs, type StemData, type StemKey } from '../eddy/stem.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { compileConjunction } from './filter.ts';
import { MatchCounts } from './match-counts.ts';

interface Side {
  readonly stem: Stem;
  readonly key: StemKey;
  /** Its rows get verdicts. */
  readonly judged: boolean;
  open: boolean;
  /** Empty unless it is judged. */
  matches: MatchCounts;
}

export class OuterJoin implements Operator {
  readonly #plan: Join;
  readonly #context: Context;
  readonly #sides: readonly Side[];
  readonly #residual: Predicate | undefined;
  /** No row is ever retracted, so one match settles a verdict. */
  readonly #monotone: boolean;

  constructor(plan: Join, changes: readonly Changes[], context: Context) {
    const inputs = [plan.left, plan.right];
    this.#plan = plan;
    this.#context = context;
    this.#monotone = !changes.some(retracts);
    this.#residual =
      plan.tests.length === 0 ? undefined : compileConjunction(plan.tests, inputs.flatMap(columnsOf), context);
    this.#sides = inputs.map((input, port) => ({
      stem: new Stem(typesOf(columnsOf(input)), context),
      key: {
        columns: positionsAt(
          input,
          plan.keys.map((key) => key.columns[port]),
        ),
        nullsMatch: plan.keys.map((key) => key.nullsMatch),
      },
      judged: port === 0 ? plan.type !== 'inner' : plan.type === 'full',
      open: true,
      matches: new MatchCounts(context.memory),
    }));
  }

  push(batch: Batch, port: number): Task {
    const [own, other] = [this.#sides[port], this.#sides[1 - port]];
    const first = other.open ? own.stem.size : undefined;
    if (first !== undefined) {
      own.stem.append(batch);
      if (own.judged) own.matches.extend(batch.length);
    }
    return this.#probe(batch, port, first, other.stem.size);
  }

  /** `first` is where the batch is stored, if it is. It sees the other side's rows below `horizon`: the stamp rule. */
  *#probe(batch: Batch, port: number, first: number | undefined, horizon: number): Task {
    const [own, other] = [this.#sides[port], this.#sides[1 - port]];
    const paired = pairsRows(this.#plan);
    const counts = newDoubles(batch.length).fill(0);
    const heads = other.stem.find(other.key, batch.pick(own.key.columns), horizon);
    const onlyExistence = !paired && this.#monotone && this.#residual === undefined;
    if (onlyExistence) {
      // All rows of one key share their verdict, so the first speaks for the rest.
      for (let i = 0; i < heads.length; i++) {
        if (heads[i] === NO_ROW || (port === 1 && !other.matches.isMatched(heads[i]))) continue;
        counts[i] = 1;
        heads[i] = NO_ROW;
      }
    }
    for (let { probing, stored } of this.#pairs(port, heads, horizon, counts)) {
      if (this.#residual !== undefined) {
        const kept = this.#residual(this.#pair(batch.take(probing), other.stem.rows.read(stored), port));
        [probing, stored] = [gatherInts(probing, kept), gatherInts(stored, kept)];
      }
      const [mine, theirs] = [batch.take(probing), other.stem.rows.read(stored)];
      for (let i = 0; i < probing.length; i++) counts[probing[i]] += theirs.weights === null ? 1 : theirs.weights[i];
      if (other.judged)
        for (let i = 0; i < stored.length; i++)
          other.matches.add(stored[i], mine.weights === null ? 1 : mine.weights[i]);
      if (paired) yield this.#pair(mine, theirs, port);
      else if (port === 1 && this.#monotone) yield* this.#revise(0, stored, true);
      else yield undefined;
    }
    if (!own.judged) return;
    if (first === undefined) return yield this.#verdicts(batch, port, counts);
    for (let i = 0; i < counts.length; i++) own.matches.add(first + i, counts[i]);
    if (!paired && this.#monotone) yield* this.#revise(port, rowRange(first, first + batch.length), true);
  }

  /** Where one match settles a row, the rest are not sought: with a common key they could be most of the other side. */
  *#pairs(port: number, heads: Int32Array, horizon: number, counts: Float64Array): Generator<Pairs> {
    const { stem, key, matches } = this.#sides[1 - port];
    if (pairsRows(this.#plan) || !this.#monotone) return yield* stem.pairs(key, heads, horizon);
    if (port === 1) return yield* stem.pairs(key, heads, horizon, { retired: (row) => matches.isMatched(row) });
    for (let most = 8; heads.some((head) => head !== NO_ROW); most *= 8) {
      yield* stem.pairs(key, heads, horizon, { most });
      for (let i = 0; i < heads.length; i++) if (counts[i] !== 0) heads[i] = NO_ROW;
    }
  }

  /** The other side's verdicts are now certain, and its rows have nothing more to meet. */
  *end(port: number): Task {
    const other = this.#sides[1 - port];
    this.#sides[port].open = false;
    yield* this.#reviseAll(1 - port);
    other.stem.clear();
    other.matches = other.matches.retain(new Int32Array(0), this.#context.memory);
  }

  *flush(final: boolean): Task {
    if (final) return;
    for (const [port, side] of this.#sides.entries()) {
      yield* this.#reviseAll(port);
      const survivors = side.stem.compact();
      if (survivors !== undefined && side.judged) side.matches = side.matches.retain(survivors, this.#context.memory);
    }
  }

  *#reviseAll(port: number): Task {
    for (const rows of this.#sides[port].matches.unsettled(this.#context.batchRows))
      yield* this.#revise(port, rows, false);
  }

  /** Corrects the verdicts of stored rows. */
  *#revise(port: number, rows: Int32Array, onlyMatched: boolean): Task {
    const { stem, matches } = this.#sides[port];
    const { changed, reversed } = matches.settle(rows, onlyMatched);
    const verdictsOf = (ids: Int32Array, opposite: boolean): Batch => {
      const counts = newDoubles(ids.length);
      for (let i = 0; i < ids.length; i++) counts[i] = Number(matches.isMatched(ids[i]) !== opposite);
      return this.#verdicts(stem.rows.read(ids), port, counts);
    };
    const [before, after] = [verdictsOf(reversed, true), verdictsOf(changed, false)];
    yield before.negated();
    yield after;
  }

  /** What the join gives for rows on their own. `counts` is zero for those without a match. */
  #verdicts(batch: Batch, port: number, counts: Float64Array): Batch {
    const { type, left, right } = this.#plan;
    if (type === 'mark')
      return batch.beside(Batch.of(batch.length, [numberVector(counts.map((count) => Number(count !== 0)))]));
    const rows = newInts(batch.length);
    let length = 0;
    for (let i = 0; i < counts.length; i++) if ((counts[i] !== 0) === (type === 'semi')) rows[length++] = i;
    const kept = batch.take(rows.subarray(0, length));
    if (!pairsRows(this.#plan)) return kept;
    const absent = columnsOf(port === 0 ? right : left);
    return this.#pair(kept, new Batch(length, absent.length, (index) => nullVector(absent[index].type, length)), port);
  }

  #pair(mine: Batch, theirs: Batch, port: number): Batch {
    return (port === 0 ? mine.beside(theirs) : theirs.beside(mine)).withWeights(
      multiplyWeights(mine.weights, theirs.weights),
    );
  }

  detach(port: number): Detached | undefined {
    const { open, judged, stem } = this.#sides[1 - port];
    return open || judged || stem.rows.weighted || callsUser(this.#plan)
      ? undefined
      : { state: stem.data, multiplies: true };
  }

  attach(port: number, state: unknown): void {
    const other = this.#sides[1 - port];
    other.open = false;
    other.stem.adopt(state as StemData);
  }
}
