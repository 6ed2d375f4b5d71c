/**
 * Moves each test as far down as it can go, gathers inner joins into eddies, and finds every join's keys.
 *
 * A test that can throw must not see a row that a join would reject. So it stays above joins, and a lenient copy,
 * which passes the rows that it fails on, goes down in its place.
 */
import {
  argsOf,
  canThrow,
  conjunctsOf,
  constant,
  distinct,
  idsOf,
  isVolatile,
  lenient,
  readsAny,
  readsOnly,
  substitute,
  type Expr,
} from '../../expr/expression.ts';
import { simplify } from '../../expr/simplify.ts';
import type { PlanContext } from '../context.ts';
import type { Join, Plan, Program, Project } from '../plan.ts';
import { columnIdsOf, extend, filter, mapChildren, mapInputs, mapProgram, ONE_ROW } from '../tree.ts';
import { equalityOf, impliedTests, withKeys, toEddy } from './join-keys.ts';

/** Substituting through layers of projections can double a test's size at each. */
const MAX_TEST_SIZE = 2000;

export function pushFilters(program: Program, context: PlanContext): Program {
  const pusher = new Pusher(context);
  return mapProgram(program, (plan) => pusher.push(plan, []));
}

class Pusher {
  readonly #context: PlanContext;

  constructor(context: PlanContext) {
    this.#context = context;
  }

  /** The plan's rows that pass the tests. */
  push(plan: Plan, tests: readonly Expr[]): Plan {
    switch (plan.kind) {
      case 'filter':
        return this.push(plan.input, [...plan.tests, ...tests]);
      case 'project':
        return this.#throughProject(plan, tests);
      case 'sort':
      case 'union':
        return this.#through(plan, tests, () => true);
      case 'expand':
        return this.#through(plan, tests, (test) => !canThrow(test) && readsOnly(test, columnIdsOf(plan.input)));
      case 'aggregate':
        return this.#through(
          plan,
          tests,
          (test) => plan.keys.length > 0 && !canThrow(test) && readsOnly(test, idsOf(plan.keys)),
        );
      case 'window':
        return this.#through(plan, tests, (test) => !canThrow(test) && readsOnly(test, idsOf(plan.partition)));
      case 'join':
        return this.#intoJoin(plan, tests);
      default:
        return filter(
          mapChildren(plan, (child) => this.push(child, [])),
          distinct(tests),
        );
    }
  }

  #through(plan: Plan, tests: readonly Expr[], passes: (test: Expr) => boolean): Plan {
    const [down, staying] = partition(tests, (test) => !isVolatile(test) && passes(test));
    return filter(
      mapInputs(plan, (input) => this.push(input, down)),
      staying,
    );
  }

  #throughProject(plan: Project, tests: readonly Expr[]): Plan {
    const definitions = new Map(plan.columns.map(({ id }, i) => [id, plan.exprs[i]]));
    const restated = new Map(tests.map((test) => [test, substitute(test, ({ id }) => definitions.get(id))]));
    const [down, staying] = partition(tests, (test) => isMovable(restated.get(test) as Expr));
    const below = down.flatMap((test) => conjunctsOf(simplify(restated.get(test) as Expr, this.#context.environment)));
    return filter({ ...plan, input: this.push(plan.input, below) }, staying);
  }

  #intoJoin(original: Join, tests: readonly Expr[]): Plan {
    const { mark } = original;
    const verdict =
      mark &&
      tests.find(
        (test) =>
          isColumn(test, mark.id) || (test.kind === 'call' && test.name === 'not' && isColumn(test.args[0], mark.id)),
      );
    if (mark && verdict) {
      const matched = verdict.kind === 'column';
      const rest = tests.map((test) =>
        substitute(test, ({ id }) => (id === mark.id ? constant('boolean', matched) : undefined)),
      );
      const simpler = rest.flatMap((test) => conjunctsOf(simplify(test, this.#context.environment)));
      return extend(
        this.#intoJoin({ ...original, type: matched ? 'semi' : 'anti', mark: undefined }, simpler),
        [mark],
        [constant('boolean', matched)],
      );
    }
    const plan = withoutNeedlessPadding(original, tests);
    if (plan.type === 'inner') return this.#intoEddy(plan, tests);

    const [left, right] = [columnIdsOf(plan.left), columnIdsOf(plan.right)];
    const above = split(tests, (test) => plan.type !== 'full' && readsOnly(test, left));
    const forRight = split(plan.tests, (test) => plan.type !== 'full' && readsOnly(test, right));
    const forLeft = split(forRight.staying, (test) => plan.type === 'semi' && readsOnly(test, left));
    const sides = {
      left: this.push(plan.left, [...above.down, ...forLeft.down]),
      right: this.push(plan.right, forRight.down),
    };
    return filter(withKeys({ ...plan, ...sides, tests: forLeft.staying }, this.#context), above.staying);
  }

  #intoEddy(root: Join, given: readonly Expr[]): Plan {
    const inputs: Plan[] = [];
    const tests = [...given];
    const gather = (node: Plan): void => {
      const plan = node.kind === 'join' ? withoutNeedlessPadding(node, tests) : node;
      if (plan.kind === 'filter' ? !plan.tests.some(isVolatile) : plan.kind === 'join' && plan.type === 'inner') {
        tests.unshift(...(plan as Join).tests);
        mapInputs(plan, (input) => (gather(input), input));
      } else if (plan !== ONE_ROW) inputs.push(plan);
    };
    gather(root);
    if (inputs.length < 2) return this.push(inputs[0] ?? ONE_ROW, tests);

    const ownerOf = (expr: Expr): number => inputs.findIndex((input) => readsOnly(expr, columnIdsOf(input)));
    const [equalities, others] = partition(distinct(tests), (test) => equalityOf(test, inputs) !== undefined);
    const { down, staying } = split(others, () => true);
    const spanning = down.filter((test) => ownerOf(test) < 0);
    const local = [...down, ...spanning.flatMap((test) => impliedTests(test, inputs))];
    const pushed = inputs.map((input, i) =>
      this.push(
        input,
        local.filter((test) => ownerOf(test) === i),
      ),
    );
    return filter(toEddy(pushed, equalities, spanning, this.#context), staying);
  }
}

function partition<T>(items: readonly T[], test: (item: T) => boolean): [T[], T[]] {
  const passing = new Set(items.filter((item) => test(item)));
  return [[...passing], items.filter((item) => !passing.has(item))];
}

/** Divides the tests above a join into those that go below it and those that stay. Some do both. */
function split(tests: readonly Expr[], fits: (test: Expr) => boolean): { down: Expr[]; staying: Expr[] } {
  const [fitting, rest] = partition(tests, (test) => !isVolatile(test) && fits(test));
  return {
    down: fitting.map((test) => (canThrow(test) ? lenient(test) : test)),
    staying: [...rest, ...fitting.filter(canThrow)],
  };
}

function isColumn(expr: Expr, id: number): boolean {
  return expr.kind === 'column' && expr.id === id;
}

function isMovable(test: Expr): boolean {
  let size = 0;
  const fits = (expr: Expr): boolean => ++size <= MAX_TEST_SIZE && argsOf(expr).every(fits);
  return fits(test) && !isVolatile(test);
}

/** An outer join need not pad a side with NULLs that a test above it would reject. */
function withoutNeedlessPadding(plan: Join, tests: readonly Expr[]): Join {
  if (plan.type !== 'left' && plan.type !== 'full') return plan;
  const rejected = (side: Plan): boolean => tests.some((test) => rejectsNulls(test, columnIdsOf(side)));
  const padsLeft = plan.type === 'full' && !rejected(plan.left);
  if (!rejected(plan.right)) return padsLeft ? plan : { ...plan, type: 'left' };
  return padsLeft ? { ...plan, type: 'left', left: plan.right, right: plan.left } : { ...plan, type: 'inner' };
}

export function rejectsNulls(test: Expr, columns: ReadonlySet<number>): boolean {
  if (!readsAny(test, columns)) return false;
  if (test.kind === 'and') return test.args.some((arg) => rejectsNulls(arg, columns));
  if (test.kind === 'or') return test.args.every((arg) => rejectsNulls(arg, columns));
  const isNotNull = test.kind === 'call' && test.name === 'not' && test.args[0].kind === 'isNull';
  return becomesNull(isNotNull ? argsOf(test.args[0])[0] : test, columns);
}

function becomesNull(expr: Expr, columns: ReadonlySet<number>): boolean {
  if (expr.kind === 'column') return columns.has(expr.id);
  return (
    (expr.kind === 'in' || (expr.kind === 'call' && expr.strict)) && expr.args.some((arg) => becomesNull(arg, columns))
  );
}
