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
import { addDouble, doubleAt, grow, retainDoubles, setDouble, type Doubles } from '../../storage/paged.ts';
import { isPortable, positionsAt, typesOf } from '../columns.ts';
import { Stem, type StemData, type StemKey } from '../eddy/stem.ts';
import type { Context, Detached, Operator, Task } from '../operator.ts';
import { compileConjunction } from './filter.ts';

const [UNSAID, MATCHED, UNMATCHED] = [0, 1, 2];

interface Side {
  readonly stem: Stem;
  readonly key: StemKey;
  /** Its rows get verdicts. */
  readonly judged: boolean;
  open: boolean;
  /** For each stored row: the summed weight of its matches, and the verdict that has been given. */
  readonly matches: Doubles;
  readonly said: Doubles;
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
      judged: port === 0 || plan.type === 'full',
      open: true,
      matches: [],
      said: [],
    }));
  }

  push(batch: Batch, port: number): Task {
    const [own, other] = [this.#sides[port], this.#sides[1 - port]];
    const first = other.open ? own.stem.size : undefined;
    if (first !== undefined) {
      own.stem.append(batch);
      if (own.judged)
        for (const pages of [own.matches, own.said])
          grow('doubles', pages, first, own.stem.size, this.#context.memory, 0);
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
        if (heads[i] === NO_ROW || (port === 1 && doubleAt(other.matches, heads[i]) === 0)) continue;
        counts[i] = 1;
        heads[i] = NO_ROW;
      }
    }
    for (let { probing, stored } of other.stem.pairs(other.key, heads, horizon)) {
      if (this.#residual !== undefined) {
        const kept = this.#residual(this.#pair(batch.take(probing), other.stem.rows.read(stored), port));
        [probing, stored] = [gatherInts(probing, kept), gatherInts(stored, kept)];
      }
      const [mine, theirs] = [batch.take(probing), other.stem.rows.read(stored)];
      for (let i = 0; i < probing.length; i++) counts[probing[i]] += theirs.weights === null ? 1 : theirs.weights[i];
      if (other.judged)
        for (let i = 0; i < stored.length; i++)
          addDouble(other.matches, stored[i], mine.weights === null ? 1 : mine.weights[i]);
      if (paired) yield this.#pair(mine, theirs, port);
      else if (port === 1 && this.#monotone) yield* this.#revise(0, stored, MATCHED);
      else yield undefined;
    }
    if (!own.judged) return;
    if (first === undefined) return yield this.#verdicts(batch, port, counts);
    for (let i = 0; i < counts.length; i++) addDouble(own.matches, first + i, counts[i]);
    if (!paired && this.#monotone) yield* this.#revise(port, rowRange(first, first + batch.length), MATCHED);
  }

  /** The other side's verdicts are now certain, and its rows have nothing more to meet. */
  *end(port: number): Task {
    this.#sides[port].open = false;
    yield* this.#reviseAll(1 - port);
    this.#sides[1 - port].stem.clear();
  }

  *flush(final: boolean): Task {
    if (final) return;
    for (const [port, { stem, judged, matches, said }] of this.#sides.entries()) {
      yield* this.#reviseAll(port);
      const survivors = stem.compact();
      if (survivors !== undefined && judged) for (const pages of [matches, said]) retainDoubles(pages, survivors);
    }
  }

  *#reviseAll(port: number): Task {
    const { stem, judged } = this.#sides[port];
    const { batchRows } = this.#context;
    for (let start = 0; judged && start < stem.size; start += batchRows) {
      yield* this.#revise(port, rowRange(start, Math.min(start + batchRows, stem.size)));
    }
  }

  /** Corrects the verdicts of stored rows, or with `only`, of those that now have that one. */
  *#revise(port: number, rows: Int32Array, only?: number): Task {
    const { stem, matches, said } = this.#sides[port];
    const [changed, reversed] = [newInts(rows.length), newInts(rows.length)];
    let [changes, reversals] = [0, 0];
    for (let i = 0; i < rows.length; i++) {
      const verdict = doubleAt(matches, rows[i]) === 0 ? UNMATCHED : MATCHED;
      const old = doubleAt(said, rows[i]);
      if (old === verdict || (only !== undefined && verdict !== only)) continue;
      setDouble(said, rows[i], verdict);
      changed[changes++] = rows[i];
      if (old !== UNSAID) reversed[reversals++] = rows[i];
    }
    const verdictsOf = (ids: Int32Array, given: number): Batch =>
      this.#verdicts(
        stem.rows.read(ids),
        port,
        Float64Array.from(ids, (id) => Number(doubleAt(said, id) === given)),
      );
    const [before, after] = [
      verdictsOf(reversed.subarray(0, reversals), UNMATCHED),
      verdictsOf(changed.subarray(0, changes), MATCHED),
    ];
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
    return open || judged || stem.rows.weighted || !isPortable(this.#plan)
      ? undefined
      : { state: stem.data, multiplies: true };
  }

  attach(port: number, state: unknown): void {
    const other = this.#sides[1 - port];
    other.open = false;
    other.stem.adopt(state as StemData);
  }
}
