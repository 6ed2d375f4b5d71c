/** Plans as an indented tree, for people. */
import type { Column, Expr } from '../expr/expression.ts';
import { printExpr } from '../expr/print.ts';
import type {
  AggregateCall,
  Filter,
  JoinKey,
  KeyFilter,
  Plan,
  Program,
  RowRange,
  SortKey,
  WindowCall,
} from './plan.ts';
import { childrenOf, columnsOf, inputsOf, nodesOf, programNodes } from './tree.ts';

export interface Measured {
  readonly summary: string;
  readonly details: readonly string[];
}

/** Names a node's steps by number: an eddy's inputs, a filter's tests and then its key filters, or a reducer's look-ups. */
export type StepNames = (step: number) => string;

export function explain(program: Program, measure?: (plan: Plan, names: StepNames) => Measured | undefined): string[] {
  const { describe, nameStep } = describer(program);
  const lines: string[] = [];
  const write = (plan: Plan, lead: string, indent: string, suffix = ''): void => {
    if (plan.kind === 'keys') return write(plan.input, lead, indent, `, ${describe(plan)}${suffix}`);
    const { summary, details = [] } = measure?.(plan, (step) => nameStep(plan, step)) ?? {};
    const children = plan.kind === 'reevaluate' ? [plan.body.root, ...plan.inputs] : childrenOf(plan);
    lines.push(lead + describe(plan) + suffix + (summary === undefined ? '' : `  [${summary}]`));
    lines.push(...details.map((line) => `${indent}│    ${line}`));
    for (const [i, child] of children.entries()) {
      const last = i === children.length - 1;
      write(child, indent + (last ? '└─ ' : '├─ '), indent + (last ? '   ' : '│  '));
    }
  };
  write(program.root, '', '');
  const inner = program.root.kind === 'reevaluate' ? program.root.body.shared : [];
  for (const [id, plan] of [...program.shared, ...inner]) write(plan, `Shared #${id}: `, '');
  return lines;
}

function describer(program: Program): {
  describe: (plan: Plan) => string;
  nameStep: (plan: Plan, step: number) => string;
} {
  // A column with no name of its own is shown as what computes it.
  const definitions = new Map<number, () => string>();
  const spellings = new Map<number, string>();
  const nameOf = (column: Column): string => {
    if (!spellings.has(column.id)) spellings.set(column.id, definitions.get(column.id)?.() ?? qualified(column));
    return spellings.get(column.id) as string;
  };
  const qualified = ({ name, qualifier }: Column): string =>
    qualifying && qualifier !== undefined ? `${qualifier}.${name}` : name;
  const print = (expr: Expr): string => printExpr(expr, nameOf);
  const list = (exprs: readonly Expr[], separator = ', '): string => exprs.map(print).join(separator);
  const conditions = (tests: readonly Expr[]): string[] =>
    tests.map((test) => (test.kind === 'or' && tests.length > 1 ? `(${print(test)})` : print(test)));
  const order = (keys: readonly SortKey[]): string =>
    keys
      .map(
        ({ column, descending, nullsFirst }) =>
          print(column) +
          (descending ? ' DESC' : '') +
          (nullsFirst === descending ? '' : ` NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`),
      )
      .join(', ');
  const labelled = (expr: Expr, column: Column): string => {
    const [text, label] = [print(expr), nameOf(column)];
    const isImplied =
      column.name === '' || column.name === '?column?' || (expr.kind === 'column' && expr.name === label);
    return isImplied || label === text ? text : `${text} AS ${label}`;
  };
  const call = (each: AggregateCall | WindowCall): string => {
    const args =
      ('distinct' in each && each.distinct ? 'DISTINCT ' : '') +
      (list(each.args) || (each.name === 'count' ? '*' : ''));
    const sorted = 'order' in each ? clause(' ORDER BY', order(each.order)) : '';
    return `${each.name}(${args}${sorted})${each.filter ? ` FILTER (${print(each.filter)})` : ''}`;
  };
  const on = ({ keys, tests }: { keys: readonly JoinKey[]; tests: readonly Expr[] }): string =>
    clause(
      ' on',
      keys.map((key) => list(key.columns, key.nullsMatch ? ' IS NOT DISTINCT FROM ' : ' = ')).join(' AND '),
    ) + clause(' where', conditions(tests).join(' AND '));

  const nodes = programNodes(program).flatMap((plan) =>
    plan.kind === 'reevaluate' ? programNodes(plan.body) : [plan],
  );
  const qualifying = new Set(nodes.flatMap(columnsOf).flatMap(({ qualifier }) => qualifier ?? [])).size > 1;
  const united = new Set(
    nodes.flatMap((plan) =>
      plan.kind === 'union' || plan.kind === 'recursive' ? plan.columns.map(({ id }) => id) : [],
    ),
  );
  for (const plan of nodes) {
    if (plan.kind === 'aggregate' || plan.kind === 'window')
      for (const each of plan.calls) definitions.set(each.column.id, () => call(each));
    if (plan.kind !== 'project') continue;
    for (const [i, { id, name, qualifier }] of plan.columns.entries()) {
      const expr = plan.exprs[i];
      const isCopy = expr.kind === 'column' && expr.name === name && qualifier === undefined;
      if ((name === '' || isCopy) && !united.has(id) && (expr.kind !== 'column' || expr.id !== id))
        definitions.set(id, () =>
          shortened(expr.kind === 'call' && !/^\w+$/.test(expr.name) ? `(${print(expr)})` : print(expr)),
        );
    }
  }

  const keySets = nodes.flatMap((plan) => (plan.kind === 'keys' ? [plan.id] : []));
  const keySet = (id: number): string => `keys #${keySets.indexOf(id) + 1}`;
  const among = ({ keys, columns }: KeyFilter): string => `${list(columns)} in ${keySet(keys)}`;
  const testsOf = ({ tests, keyFilters = [] }: Filter): string[] => [...conditions(tests), ...keyFilters.map(among)];
  const nameStep = (plan: Plan, step: number): string => {
    if (plan.kind === 'filter') return shortened(testsOf(plan)[step]);
    if (plan.kind === 'reducer') return plan.steps[step].scan.name;
    const input = inputsOf(plan)[step];
    const scan = nodesOf(input).find((node) => node.kind === 'scan');
    return columnsOf(input).find(({ qualifier }) => qualifier)?.qualifier ?? scan?.name ?? `input ${step + 1}`;
  };

  const describe = (plan: Plan): string => {
    switch (plan.kind) {
      case 'scan': {
        const alias = qualifying ? plan.columns.at(0)?.qualifier : undefined;
        const names = plan.columns.map(({ name }) => name).join(', ');
        return `Scan ${plan.name}${alias === plan.name ? '' : clause(' AS', alias ?? '')}${clause(':', names)}${clause(', offered', (plan.keyFilters ?? []).map(among).join(' and '))}`;
      }
      case 'values':
        return `Values: ${plan.rows.length} ${plan.rows.length === 1 ? 'row' : 'rows'}`;
      case 'shared':
        return `Read shared #${plan.id}`;
      case 'input':
        return `Read input${clause(':', list(plan.columns))}`;
      case 'filter':
        return `Filter ${testsOf(plan).join(' AND ')}`;
      case 'project':
        return `Project ${plan.exprs.map((expr, i) => labelled(expr, plan.columns[i])).join(', ') || 'nothing'}`;
      case 'expand':
        return `Expand ${plan.calls.map(({ name, args }) => `${name}(${list(args)})`).join(', ')}`;
      case 'join':
        return `${plan.type[0].toUpperCase()}${plan.type.slice(1)} join${on(plan)}`;
      case 'lookup': {
        const how =
          plan.type === 'table'
            ? ''
            : plan.type === 'input'
              ? ', holding each row until its reply'
              : `, ${plan.type} join${on(plan)}`;
        return `Look up ${plan.scan.name} by ${list(plan.key)}${how}`;
      }
      case 'keys':
        return `giving ${list(plan.key)} as ${keySet(plan.id)}`;
      case 'competition':
        return `Scan or look up ${plan.input.name} by ${list(plan.key)}${plan.keys === undefined ? '' : ` in ${keySet(plan.keys)}`}`;
      case 'reducer':
        return `Route among look-ups of ${plan.steps.map(({ scan }) => scan.name).join(', ')}`;
      case 'eddy':
        return `Eddy of ${inputsOf(plan).length}${on(plan)}`;
      case 'aggregate':
        return plan.calls.length === 0
          ? `Distinct ${list(plan.keys)}`
          : `Aggregate ${plan.calls.map(call).join(', ')}${clause(' by', list(plan.keys))}`;
      case 'window':
        return `Window ${plan.calls.map(call).join(', ')}${clause(' partition by', list(plan.partition))}${clause(' order by', order(plan.order))}`;
      case 'sort':
        return `${plan.count === Infinity ? 'Sort' : 'Top'}${range(plan)}${clause(' by', order(plan.keys))}`;
      case 'limit':
        return `Limit${range(plan)}`;
      case 'union':
        return 'Union all';
      case 'recursive':
        return `Recursive ${plan.distinct ? 'union' : 'union all'} ${plan.name}: the last branch is the step`;
      case 'reevaluate':
        return 'Re-evaluate the first branch over the others';
    }
  };
  return { describe, nameStep };
}

function clause(lead: string, text: string): string {
  return text === '' ? '' : `${lead} ${text}`;
}

function range({ offset, count }: RowRange): string {
  return (count === Infinity ? '' : ` ${count}`) + (offset === 0 ? '' : ` after ${offset}`);
}

function shortened(text: string): string {
  return text.length > 120 ? `${text.slice(0, 117)}...` : text;
}
