/**
 * Rough sizes, from the sources' own guesses and fixed selectivities. They decide only which local input is read
 * first and where semi joins go: the order of joins and filters is measured as the query runs.
 */
import { fingerprint, type Expr } from '../expr/expression.ts';
import type { Plan, Program } from './plan.ts';
import { inputsOf, memoize } from './tree.ts';

/** `measured` sizes take the place of guesses. */
export function estimator({ shared }: Program, measured?: ReadonlyMap<Plan, number>): (plan: Plan) => number {
  const rowsOf: (plan: Plan) => number = memoize((plan) => {
    if (measured?.has(plan)) return measured.get(plan) as number;
    const inputs = inputsOf(plan).map(rowsOf);
    switch (plan.kind) {
      case 'scan':
        return plan.estimatedRows;
      case 'values':
        return plan.rows.length;
      case 'shared':
        return rowsOf(shared.get(plan.id) as Plan);
      case 'filter':
        // Tests are seldom independent, and storing a large input by mistake is the costlier error. Hence the root.
        return inputs[0] * Math.sqrt(plan.tests.reduce((share, test) => share * selectivity(test), 1));
      case 'expand':
      case 'recursive':
        return inputs[0] * 10;
      case 'aggregate':
        return plan.keys.length === 0 ? 1 : inputs[0] / 5;
      case 'sort':
      case 'limit':
        return Math.min(inputs[0], plan.count);
      case 'union':
        return inputs.reduce((sum, rows) => sum + rows, 0);
      case 'join':
        return plan.type === 'semi' || plan.type === 'anti' ? inputs[0] / 2 : inputs[0];
      case 'eddy':
        return eddyRows(plan.inputs, rowsOf);
      default:
        return Math.max(1, ...inputs);
    }
  });
  return rowsOf;
}

/** Most joins follow foreign keys out of the largest table, whose rows survive if those that they point to do. */
function eddyRows(inputs: readonly Plan[], rowsOf: (plan: Plan) => number): number {
  const unfiltered = (plan: Plan): number =>
    plan.kind === 'filter' || plan.kind === 'project' || plan.kind === 'keys'
      ? unfiltered(plan.input)
      : Math.max(1, rowsOf(plan));
  return inputs.reduce(
    (rows, input) => (rows * rowsOf(input)) / unfiltered(input),
    Math.max(...inputs.map(unfiltered)),
  );
}

function selectivity(test: Expr): number {
  if (test.kind === 'or')
    return Math.min(
      1,
      test.args.reduce((sum, arg) => sum + selectivity(arg), 0),
    );
  if (test.kind === 'and') return test.args.reduce((share, arg) => share * selectivity(arg), 1);
  if (test.kind !== 'call') return 0.3;
  if (test.name === 'not') return 1 - selectivity(test.args[0]);
  // Decorrelation writes x = x for x IS NOT NULL.
  if (test.name === '=' && fingerprint(test.args[0]) === fingerprint(test.args[1])) return 1;
  if (test.name === '=' || test.name === '~~') return 0.05;
  return test.name === '<>' || test.name === '!~~' ? 0.95 : 0.4;
}
