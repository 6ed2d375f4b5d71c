/**
 * Random queries on random data in random circumstances, each snapshot judged by PostgreSQL.
 *
 * Each case is made from its seed alone. EDDYLINE_SEED is the first seed, and EDDYLINE_RUNS how many are tried.
 */
import { expect, onTestFinished, test } from 'vitest';
import type { Snapshot } from '../../src/api/database.ts';
import { SqlState } from '../../src/data/errors.ts';
import { Dice } from '../rig/dice.ts';
import { csvOf, Oracle, spelt } from '../rig/postgres.ts';
import { randomCircumstances, type Circumstances } from './circumstances.ts';
import { randomQuery, type RandomQuery } from './queries.ts';
import { randomTable } from './tables.ts';

const DEFAULT_RUNS = 600;
const FIRST_SEED = Number(process.env.EDDYLINE_SEED ?? 1);
const RUNS = Number(process.env.EDDYLINE_RUNS ?? DEFAULT_RUNS);
const EXACT = { numbers: 'exact' } as const;

/** How EXPLAIN begins the line of each kind of operator. */
const OPERATORS = `Scan, Values, Read shared, Filter, Project, Expand, Aggregate, Distinct, Window, Sort, Top, Limit,
  Eddy of 2, Eddy of 3, Left join, Full join, Semi join, Anti join, Mark join, Union all, Recursive union x,
  Recursive union all, Re-evaluate, Scan or look up, in keys`.split(/,\s+/);

/** The rules that must have fired. */
const RULES = ['schema change', 'key filter', 'prefer scan', 'cancel scan', 'cancel look-ups', 'failover', 'hedge'];

const seen = { snapshots: 0, skipped: 0, splitsSent: 0, failures: 0, named: new Map<string, number>() };

/** The rows, or the code of the error. */
type Outcome = string[] | string;

async function outcomeOf(rows: Promise<string[]>): Promise<Outcome> {
  return rows.catch((error: { code?: string }) =>
    error.code === SqlState.divisionByZero ? error.code : Promise.reject(error),
  );
}

class Case {
  readonly #query: RandomQuery;
  readonly #oracle: Oracle;
  readonly #answers = new Map<string, Outcome>();

  constructor(query: RandomQuery, oracle: Oracle) {
    this.#query = query;
    this.#oracle = oracle;
  }

  async checkRefine({ db, session }: Circumstances): Promise<void> {
    const refinement = db.refine(this.#query.sql, [], { ...EXACT, every: 0 });
    const snapshots: Snapshot[] = [];
    const last = async (): Promise<string[]> => {
      for await (const snapshot of refinement) snapshots.push(snapshot);
      expect(snapshots.at(-1)?.status).toBe('final');
      return snapshots[snapshots.length - 1].rows.map(spelt);
    };
    const outcome = await outcomeOf(last());
    for (const { status, rows, sources } of snapshots) {
      // Rows fetched by key are no prefix, so only the last such snapshot can be judged.
      if (!sources.every(({ prefix }) => prefix)) continue;
      await this.#compare(`a ${status} snapshot`, rows.map(spelt), sources);
      if (status === 'partial' && rows.length > 0) seen.snapshots++;
    }
    await this.#compare('the last snapshot', outcome);
    expect(session.pool.used, 'memory in use after refine').toBe(0);
    const plan = refinement.explain();
    for (const name of [...OPERATORS, ...RULES])
      if (plan.includes(name)) seen.named.set(name, (seen.named.get(name) ?? 0) + 1);
    if (typeof outcome === 'string') seen.failures++;
  }

  async checkQuery({ db, session }: Circumstances): Promise<void> {
    const rows = db.query(this.#query.sql, [], EXACT).then((result) => result.rows.map(spelt));
    await this.#compare('query', await outcomeOf(rows));
    expect(session.pool.used, 'memory in use after query').toBe(0);
  }

  async checkStream({ db, session }: Circumstances): Promise<void> {
    const streamed = async (): Promise<string[]> => {
      const rows: string[] = [];
      for await (const row of db.stream(this.#query.sql, [], EXACT)) rows.push(spelt(row));
      return rows;
    };
    await this.#compare('stream', await outcomeOf(streamed()));
    expect(session.pool.used, 'memory in use after stream').toBe(0);
  }

  async #compare(what: string, actual: Outcome, sources?: Snapshot['sources']): Promise<void> {
    const { sql, ordered, divides } = this.#query;
    const prefixes = sources?.map(({ name, rows }) => `${rows} rows of ${name}`).join(', ') ?? 'whole tables';
    const expected = this.#answers.get(prefixes) ?? (await outcomeOf(this.#oracle.answer(sql, sources)));
    this.#answers.set(prefixes, expected);
    // SQL leaves open whether a nested division is reached. Only the outermost one is sure to be.
    const mustFail = divides && Array.isArray(actual) && actual.some((row) => row.startsWith('[0,'));
    if (!Array.isArray(expected) && Array.isArray(actual) && !mustFail) {
      seen.skipped++;
      return;
    }
    const arranged = (outcome: Outcome): Outcome =>
      ordered || typeof outcome === 'string' ? outcome : outcome.toSorted();
    expect(arranged(actual), `${what} over ${prefixes}`).toEqual(arranged(expected));
  }
}

async function checkSeed(seed: number, oracle: Oracle): Promise<void> {
  const dice = new Dice(seed);
  // Some state is compacted or pruned only when it is large, and large tables can bear only small queries.
  const large = dice.chance(0.03);
  const sizes = [large ? dice.int(300, 1500) : dice.int(4, 12), dice.int(2, 10), dice.pick([0, 1, 4, 8])];
  const tables = ['r', 's', 'u'].map((name, i) => randomTable(name, sizes[i], dice));
  const query = randomQuery(tables, large ? 2 : dice.int(2, 6), dice);
  await oracle.load(tables);
  const checks = new Case(query, oracle);
  for (const refinement of ['differential', 'reevaluate']) {
    const circumstances = await randomCircumstances(tables, refinement, query.aim, dice);
    try {
      await checks.checkRefine(circumstances);
      await (refinement === 'differential' ? checks.checkQuery(circumstances) : checks.checkStream(circumstances));
      seen.splitsSent += circumstances.splitsSent();
    } catch (error) {
      const replay = `EDDYLINE_SEED=${seed} EDDYLINE_RUNS=1 npx vitest run tests/property`;
      const data = large ? [] : tables.map((table) => `${table.name}:\n${csvOf(table)}`);
      (error as Error).message += ['', `Replay with ${replay}`, query.sql, circumstances.description, ...data].join(
        '\n',
      );
      throw error;
    } finally {
      await circumstances.db.close();
    }
  }
}

test(
  'every snapshot is the answer over the prefixes that it reports, however the query is run',
  { timeout: 60_000 + RUNS * 2000 },
  async () => {
    const oracle = await Oracle.start();
    onTestFinished(() => oracle.close());
    for (let seed = FIRST_SEED; seed < FIRST_SEED + RUNS; seed++) await checkSeed(seed, oracle);
    if (RUNS < DEFAULT_RUNS) return;
    expect([...OPERATORS, ...RULES].filter((name) => !seen.named.has(name))).toEqual([]);
    expect(seen.snapshots).toBeGreaterThan(4 * RUNS);
    expect(seen.skipped).toBeLessThan(seen.snapshots / 50);
    expect(Math.min(seen.splitsSent, seen.failures)).toBeGreaterThan(0);
  },
);
