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
import { columnsOf, pairsRows } from '../../plan/tree.ts';
import { NO_ROW } from '../../storage/hash-index.ts';
import { positionsAt, typesOf } from '../columns.ts';
import { Stem, type Pairs, type StemKey } from '../eddy/stem.ts';
import type { Context, Task } from '../operator.ts';
import { columnRange } from '../spill/columns.ts';
import { compileConjunction } from './filter.ts';
import { MatchCounts, STATE_TYPES } from './match-counts.ts';

interface Side {
  readonly stem: Stem;
  readonly key: StemKey;
  /** Its rows get verdicts. */
  readonly judged: boolean;
  open: boolean;
  /** Empty unless it is judged. */
  matches: MatchCounts;
}

/** Which verdicts are given: those that a match has made certain, or all. */
export type Verdicts = 'certain' | 'all';

export class CountingJoin {
  readonly sides: readonly Side[];
  readonly #plan: Join;
  readonly #context: Context;
  readonly #residual: Predicate | undefined;
  /** No pairs are given and no row is ever retracted, so one match settles a verdict. */
  readonly #matchSettles: boolean;

  constructor(plan: Join, changes: readonly Changes[], context: Context) {
    const inputs = [plan.left, plan.right];
    this.#plan = plan;
    this.#context = context;
    this.#matchSettles = !pairsRows(plan) && !changes.some(retracts);
    this.#residual =
      plan.tests.length === 0 ? undefined : compileConjunction(plan.tests, inputs.flatMap(columnsOf), context);
    this.sides = inputs.map((input, port) => ({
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
    const [own, other] = [this.sides[port], this.sides[1 - port]];
    const first = other.open ? own.stem.size : undefined;
    if (first !== undefined) {
      own.stem.append(batch);
      if (own.judged) own.matches.extend(batch.length);
    }
    return this.#join(batch, port, first, other.stem.size);
  }

  /** `first` is where the batch is stored, if it is. */
  *#join(batch: Batch, port: number, first: number | undefined, horizon: number): Task {
    const { judged, matches } = this.sides[port];
    const counts = yield* this.#probe(batch, port, horizon);
    if (!judged) return;
    if (first === undefined) return yield this.#verdicts(batch, port, counts);
    for (let i = 0; i < counts.length; i++) matches.add(first + i, counts[i]);
    if (this.#matchSettles) yield* this.#revise(port, rowRange(first, first + batch.length), 'certain');
  }

  /** The batch sees the other side's rows below `horizon`: the stamp rule. It returns each row's count of matches. */
  *#probe(batch: Batch, port: number, horizon: number): Generator<Batch | undefined, Float64Array> {
    const [own, other] = [this.sides[port], this.sides[1 - port]];
    const paired = pairsRows(this.#plan);
    const counts = newDoubles(batch.length).fill(0);
    const heads = other.stem.find(other.key, batch.pick(own.key.columns), horizon);
    if (this.#matchSettles && this.#residual === undefined) {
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
      else if (port === 1 && this.#matchSettles) yield* this.#revise(0, stored, 'certain');
      else yield undefined;
    }
    return counts;
  }

  /** Where one match settles a row, the rest are not sought: with a common key they could be most of the other side. */
  *#pairs(port: number, heads: Int32Array, horizon: number, counts: Float64Array): Generator<Pairs> {
    const { stem, key, matches } = this.sides[1 - port];
    if (!this.#matchSettles) return yield* stem.pairs(key, heads, horizon);
    if (port === 1) return yield* stem.pairs(key, heads, horizon, { retired: (row) => matches.isMatched(row) });
    for (let most = 8; heads.some((head) => head !== NO_ROW); most *= 8) {
      yield* stem.pairs(key, heads, horizon, { most });
      for (let i = 0; i < heads.length; i++) if (counts[i] !== 0) heads[i] = NO_ROW;
    }
  }

  /** The other side's verdicts are now certain, and its rows have nothing more to meet. */
  *end(port: number): Task {
    this.sides[port].open = false;
    this.sides[port].stem.sealed = true;
    yield* this.judge(1 - port, 'all');
    this.clear(1 - port);
  }

  *flush(): Task {
    for (const [port, side] of this.sides.entries()) {
      yield* this.judge(port, 'all');
      const survivors = side.stem.compact();
      if (survivors !== undefined && side.judged) side.matches = side.matches.retain(survivors, this.#context.memory);
    }
  }

  clear(port: number): void {
    const side = this.sides[port];
    side.stem.clear();
    side.matches = side.matches.retain(new Int32Array(0), this.#context.memory);
  }

  /** Brings a side's verdicts up to date. Certain ones are given as matches are found, so they need no pass. */
  *judge(port: number, verdicts: Verdicts): Task {
    if (verdicts === 'certain') return;
    for (const rows of this.sides[port].matches.unsettled(this.#context.batchRows))
      yield* this.#revise(port, rows, verdicts);
  }

  /** A side's rows, each followed by its state. */
  *save(port: number): Generator<Batch> {
    const { stem, judged, matches } = this.sides[port];
    for (const rows of stem.rows.ranges())
      yield stem.rows.read(rows).beside(judged ? matches.save(rows) : MatchCounts.blank(rows.length));
  }

  /** Stores saved rows, which probe nothing. */
  restore(saved: Batch, port: number): void {
    const { stem, judged, matches } = this.sides[port];
    const [batch, state] = apart(saved);
    stem.append(batch);
    if (judged) matches.restore(state);
  }

  /** Has saved rows probe the other side's first rows, and returns them with their new state. They are not stored. */
  *visit(saved: Batch, port: number, horizon: number, verdicts: Verdicts): Generator<Batch | undefined, Batch> {
    const [batch, state] = apart(saved);
    const counts = yield* this.#probe(batch, port, horizon);
    if (!this.sides[port].judged) return saved;
    const [matches, rows] = [new MatchCounts(this.#context.memory), rowRange(0, batch.length)];
    matches.restore(state);
    for (let i = 0; i < counts.length; i++) matches.add(i, counts[i]);
    if (verdicts === 'all' || this.#matchSettles)
      yield* this.#revise(port, rows, verdicts, matches, (ids) => batch.take(ids));
    const visited = batch.beside(matches.save(rows));
    matches.release();
    return visited;
  }

  /** Corrects the verdicts of some rows, which are stored ones unless their counts and a way to read them are given. */
  *#revise(
    port: number,
    rows: Int32Array,
    verdicts: Verdicts,
    matches = this.sides[port].matches,
    read = (ids: Int32Array): Batch => this.sides[port].stem.rows.read(ids),
  ): Task {
    const { changed, reversed } = matches.settle(rows, verdicts === 'certain');
    const verdictsOf = (ids: Int32Array, opposite: boolean): Batch => {
      const counts = newDoubles(ids.length);
      for (let i = 0; i < ids.length; i++) counts[i] = Number(matches.isMatched(ids[i]) !== opposite);
      return this.#verdicts(read(ids), port, counts);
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
}

/** Saved rows, and their state. */
function apart(saved: Batch): [Batch, Batch] {
  const width = saved.width - STATE_TYPES.length;
  return [columnRange(saved, 0, width), columnRange(saved, width)];
}
