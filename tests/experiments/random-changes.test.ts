/** DBSP's experiment: inserts, deletes and updates go into a dataflow, whose summed output must stay the answer. */
import { expect, test } from 'vitest';
import type { Relation } from '../../src/catalog/source.ts';
import { Batch } from '../../src/data/batch.ts';
import { buildDataflow } from '../../src/exec/build.ts';
import { typesOf } from '../../src/exec/columns.ts';
import { seeded, type Task } from '../../src/exec/operator.ts';
import { ProvisionalErrors } from '../../src/exec/provisional-errors.ts';
import type { BindOptions } from '../../src/plan/bind/binder.ts';
import type { Program } from '../../src/plan/plan.ts';
import { planQuery, tablesOf } from '../../src/plan/planner.ts';
import { columnsOf } from '../../src/plan/tree.ts';
import type { Query } from '../../src/sql/ast.ts';
import { parse } from '../../src/sql/parse.ts';
import { PAGE_BYTES } from '../../src/storage/page.ts';
import { Memory, Pool } from '../../src/storage/pool.ts';
import { Dice } from '../rig/dice.ts';

const [ROWS, KEYS, ROUNDS] = [10_000, 10_000, 150];

type Row = readonly [k: number, v: number];
type Answer = (r: readonly Row[], s: readonly Row[]) => (readonly (number | null)[])[];

function grouped(rows: readonly Row[]): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  for (const [k, v] of rows) groups.set(k, [...(groups.get(k) ?? []), v]);
  return groups;
}

function paired(r: readonly Row[], s: readonly Row[], unmatched: null[]): ReturnType<Answer> {
  const groups = grouped(s);
  return r.flatMap(([k, v]) => (groups.get(k) ?? unmatched).map((w) => [k, v, w]));
}

/** The last number is the pages that may outlast the rows: an aggregate keeps its arrays for the groups to come. */
const EXPERIMENTS: [string, Answer, number][] = [
  ['SELECT k, r.v, s.v FROM r JOIN s USING (k)', (r, s) => paired(r, s, []), 0],
  ['SELECT k, r.v, s.v FROM r LEFT JOIN s USING (k)', (r, s) => paired(r, s, [null]), 0],
  [
    'SELECT k, count(*), min(v), max(v) FROM r GROUP BY k',
    (r) => [...grouped(r)].map(([k, values]) => [k, values.length, Math.min(...values), Math.max(...values)]),
    3,
  ],
  ['SELECT DISTINCT k FROM r', (r) => [...grouped(r).keys()].map((k) => [k]), 0],
  [
    'SELECT k, v FROM r ORDER BY v, k LIMIT 500',
    (r) => r.toSorted((a, b) => a[1] - b[1] || a[0] - b[0]).slice(0, 500),
    0,
  ],
];

async function planFor(sql: string): Promise<Program> {
  const [{ query }] = (await parse(sql)) as { query: Query }[];
  const options: BindOptions = {
    environment: { timeZone: 'UTC' },
    namespace: { views: [], tables: [{ name: 'r' }, { name: 's' }] },
    params: [],
    integerDivision: false,
    now: 0,
  };
  const relation = { columns: ['k', 'v'].map((name) => ({ name, type: 'bigint' })) } as unknown as Relation;
  const tables = new Map(tablesOf(query, options).map(({ key, name }) => [key, { name, relation }]));
  return planQuery(query, options, tables).program;
}

/** A running query, with the sum of all that it has given. */
class View {
  readonly pool = new Pool(2 ** 30, false);
  readonly weights = new Map<string, number>();
  readonly #dataflow: ReturnType<typeof buildDataflow>;

  constructor(program: Program) {
    this.#dataflow = buildDataflow(
      program,
      {
        routing: 'lottery',
        seed: 0,
        batchRows: 1024,
        maxRecursionDepth: 0,
        maxRecursionRows: 0,
        environment: { timeZone: 'UTC' },
        memory: new Memory(this.pool),
        errors: new ProvisionalErrors(),
        random: seeded(16),
        now: () => 0,
      },
      'any',
    );
  }

  change(table: string, rows: readonly Row[], weight: 1 | -1): void {
    const batch = Batch.fromRows(['bigint', 'bigint'], rows);
    for (const node of this.#dataflow.nodes) {
      if (node.plan.kind !== 'scan' || node.plan.name !== table) continue;
      const own = batch.pick(node.plan.columns.map(({ name }) => Number(name === 'v')));
      this.#dataflow.admit(node, weight === 1 ? own : own.negated());
    }
  }

  settle(): void {
    this.#absorb(this.#dataflow.run());
    this.#absorb(this.#dataflow.flush());
  }

  #absorb(output: Task): void {
    const types = typesOf(columnsOf(this.#dataflow.root.plan));
    for (const batch of output) {
      for (const [i, row] of batch?.toRows(types).entries() ?? [])
        tally(this.weights, JSON.stringify(row), batch?.weights?.[i] ?? 1);
    }
  }
}

function tally(weights: Map<string, number>, row: string, weight: number): void {
  const sum = (weights.get(row) ?? 0) + weight;
  if (sum === 0) weights.delete(row);
  else weights.set(row, sum);
}

test.each(EXPERIMENTS)('%s follows random changes, and ends empty', async (sql, answer, lastingPages) => {
  const dice = new Dice(16);
  const newRow = (): Row => [dice.int(1, KEYS), dice.int(1, 20)];
  const tables = { r: dice.list(ROWS, ROWS, newRow), s: dice.list(ROWS, ROWS, newRow) };
  const view = new View(await planFor(sql));
  const check = (): void => {
    view.settle();
    const surplus = new Map(view.weights);
    for (const row of answer(tables.r, tables.s)) tally(surplus, JSON.stringify(row), -1);
    expect([...surplus]).toEqual([]);
  };
  const remove = (name: 'r' | 's', count: number): Row[] => {
    const rows = tables[name].splice(dice.int(0, tables[name].length - count), count);
    view.change(name, rows, -1);
    return rows;
  };
  const insert = (name: 'r' | 's', row: Row): void => {
    tables[name].push(row);
    view.change(name, [row], 1);
  };

  for (const [name, rows] of Object.entries(tables)) view.change(name, rows, 1);
  for (let round = 0; round < ROUNDS; round++) {
    check();
    for (const name of dice.list(1, 12, () => dice.pick(['r', 's'] as const))) {
      dice.weighted<unknown>(
        [1, () => insert(name, newRow())],
        [1, () => remove(name, 1)],
        [1, () => insert(name, [remove(name, 1)[0][0], dice.int(0, 21)])],
      );
    }
  }
  expect(view.pool.used).toBeGreaterThan((lastingPages + 4) * PAGE_BYTES);
  // In steps, so that the answer is also checked after state has been compacted.
  while (tables.r.length + tables.s.length > 0) {
    for (const name of ['r', 's'] as const)
      if (tables[name].length > 0) remove(name, Math.min(tables[name].length, 700));
    check();
  }
  expect(view.pool.used / PAGE_BYTES).toBeLessThanOrEqual(lastingPages);
});
