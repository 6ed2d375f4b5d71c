/** The ways in which rows can travel through an eddy, worked out as they are first needed. */
import { compilePredicate, positionsIn, type Predicate } from '../../expr/compile.ts';
import { and, columnsIn, type Column } from '../../expr/expression.ts';
import type { Eddy } from '../../plan/plan.ts';
import { columnsOf } from '../../plan/tree.ts';
import { positionsAt } from '../columns.ts';
import type { Context } from '../operator.ts';
import { flowOf } from '../profile.ts';
import { Router, Step } from '../router.ts';
import type { StemKey } from './stem.ts';

/** A probe of one more input's SteM, by rows that span some of the others. */
export interface Probe {
  readonly input: number;
  readonly key: StemKey;
  /** Where the values for the key stand among the eddy's columns. */
  readonly values: readonly number[];
  /** The tests that this input is the last to be needed for. */
  readonly residual: Predicate | undefined;
  /** The inputs that the resulting rows span. */
  readonly spanned: readonly number[];
}

export class Routes {
  readonly #plan: Eddy;
  readonly #context: Context;
  readonly #owners: ReadonlyMap<number, number>;
  /** For each test, the inputs that it reads. */
  readonly #needs: readonly (readonly number[])[];
  readonly #routers = new Map<string, Router<Probe>>();

  constructor(plan: Eddy, context: Context) {
    this.#plan = plan;
    this.#context = context;
    this.#owners = new Map(
      plan.inputs.flatMap((input, index) => columnsOf(input).map(({ id }) => [id, index] as const)),
    );
    this.#needs = plan.tests.map((test) => columnsIn([test]).map((column) => this.#ownerOf(column)));
  }

  /** The choice that faces rows which span these inputs, given in ascending order. */
  from(spanned: readonly number[], sizes: readonly number[]): Router<Probe> {
    const name = spanned.join();
    if (!this.#routers.has(name)) {
      const steps = this.#worthTrying(spanned, sizes).map(
        (input) => new Step(this.#probe(spanned, input), flowOf(this.#context.profile, spanned, [input])),
      );
      this.#routers.set(name, new Router(steps, this.#context));
    }
    return this.#routers.get(name) as Router<Probe>;
  }

  /** A cross product is a last resort, except with an input that can only ever have one row. */
  #worthTrying(spanned: readonly number[], sizes: readonly number[]): number[] {
    const { inputs, keys } = this.#plan;
    const rest = [...inputs.keys()].filter((input) => !spanned.includes(input));
    const linked = new Set(
      keys
        .map((key) => key.columns.map((column) => this.#ownerOf(column)))
        .flatMap((owners) => (owners.some((owner) => spanned.includes(owner)) ? owners : [])),
    );
    const tested = rest.filter((input) => this.#testsCompletedBy(spanned, input).length > 0);
    const keyed = rest.filter((input) => linked.has(input) || (sizes[input] === 1 && tested.includes(input)));
    return keyed.length > 0 ? keyed : tested.length > 0 ? tested : rest;
  }

  #probe(spanned: readonly number[], input: number): Probe {
    const plan = this.#plan;
    const links = plan.keys.flatMap(({ columns, nullsMatch }) => {
      const own = columns.find((column) => this.#ownerOf(column) === input);
      const known = columns.find((column) => spanned.includes(this.#ownerOf(column)));
      return own !== undefined && known !== undefined ? [{ own, known, nullsMatch }] : [];
    });
    const tests = this.#testsCompletedBy(spanned, input);
    return {
      input,
      key: {
        columns: positionsAt(
          plan.inputs[input],
          links.map((link) => link.own),
        ),
        nullsMatch: links.map((link) => link.nullsMatch),
      },
      values: positionsIn(
        columnsOf(plan),
        links.map((link) => link.known),
      ),
      residual:
        tests.length === 0 ? undefined : compilePredicate(and(tests), columnsOf(plan), this.#context.environment),
      spanned: [...spanned, input].toSorted((a, b) => a - b),
    };
  }

  #testsCompletedBy(spanned: readonly number[], input: number): Eddy['tests'] {
    return this.#plan.tests.filter(
      (_, i) =>
        this.#needs[i].includes(input) && this.#needs[i].every((need) => need === input || spanned.includes(need)),
    );
  }

  #ownerOf({ id }: Column): number {
    return this.#owners.get(id) as number;
  }
}
