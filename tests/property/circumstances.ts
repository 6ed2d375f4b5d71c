/** Everything that may change what a query costs, and must not change its rows. */
import { registerCatalog } from '../../src/api/catalog.ts';
import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { checkCatalog } from '../../src/catalog/catalog.ts';
import { serveFragments } from '../../src/exec/threads/worker.ts';
import type { Port, Thread } from '../../src/host/host.ts';
import type { Dice } from '../rig/dice.ts';
import { testHost, type TestHost } from '../rig/host.ts';
import { csvOf, type Table } from '../rig/postgres.ts';
import { randomAccess } from './access.ts';
import type { RandomQuery } from './queries.ts';

export interface Circumstances {
  readonly db: Database;
  readonly session: Session;
  readonly description: string;
  /** How many splits other threads have read. */
  readonly splitsSent: () => number;
}

type Transport = 'url' | 'file' | 'iterable' | 'catalog';

/** A connection with a view for each table. */
export async function randomCircumstances(
  tables: readonly Table[],
  refinement: string,
  aim: RandomQuery['aim'],
  dice: Dice,
): Promise<Circumstances> {
  const longest = Math.max(...tables.map((table) => csvOf(table).length));
  const large = longest > 2000;
  const settings = {
    refinement,
    batch_size: dice.pick(large ? [50, 4096] : [1, 2, 5, 4096]),
    routing: dice.pick(['adaptive', 'lottery', 'lottery', 'fixed']),
    seed: dice.int(0, 1000),
  };
  const threads = dice.pick([1, 3]);
  const sizes = {
    batchBytes: Math.ceil(longest / dice.pick([1, 4, 10])),
    splitBytes: Math.ceil(longest / dice.pick([1, 5, 20])),
    sampleBytes: dice.pick([32, 1 << 20]),
  };
  // Equal delays make several sources arrive in one round, so that their probes are pending together.
  const maxDelay = dice.pick([0, 1, 200]);
  const maxChunk = Math.ceil(longest / dice.pick([1, 3, 5]));
  // In a few hundred bytes even these tables spill, down to single rows. In a few pages only some of their state does.
  const memory = dice.pick([undefined, undefined, large ? 20_000 : 400, 500_000]);
  const served = tables.map((table) => randomAccess(table, aim === 'source order', dice));
  const catalog = {
    apis: Object.fromEntries(served.flatMap(({ apis = {} }) => Object.entries(apis))),
    tables: Object.fromEntries(tables.map(({ name }, i) => [`${name}_rows`, served[i].definition])),
  };
  let splitsSent = 0;
  const host: TestHost = testHost({
    seed: settings.seed,
    files: Object.fromEntries(tables.map((table) => [`${table.name}.csv`, csvOf(table)])),
    routes: Object.fromEntries([
      ...tables.map((table) => [urlOf(table), { body: csvOf(table), maxChunk, maxDelay }] as const),
      ...served.flatMap(({ routes }) => Object.entries(routes)),
    ]),
    spawn: () => fakeThread(host, dice, () => splitsSent++),
  });
  const session = new Session(host, { threads, memory, settings }, sizes);
  const db = new Database(session);
  const transports = dice.pick<Transport[]>(
    aim === 'access'
      ? [['catalog'], ['catalog', 'catalog', 'catalog', 'file', 'iterable']]
      : [['url'], ['file'], ['url', 'file', 'iterable', 'catalog']],
  );
  const cataloged = transports.includes('catalog');
  if (cataloged) registerCatalog(session, await checkCatalog(catalog, { environment: {} }));
  const views = tables.map((table) => {
    const transport = table.rows.length > 0 ? dice.pick(transports) : cataloged ? 'catalog' : 'url';
    if (transport === 'iterable')
      db.register(`${table.name}_rows`, { [Symbol.asyncIterator]: () => trickle(table, host, dice) });
    return `CREATE VIEW ${table.name} AS ${viewOf(table, transport, dice.chance(0.25))};`;
  });
  await db.query(views.join(''));
  const description = [
    JSON.stringify({ ...settings, threads, memory, ...sizes, maxChunk, maxDelay, ...(cataloged && catalog) }),
    ...views,
  ].join('\n');
  return { db, session, description, splitsSent: () => splitsSent };
}

function urlOf({ name }: Table): string {
  return `http://tables.test/${name}.csv`;
}

/** Types that are inferred may widen while the query runs, which has it planned again. */
function viewOf(table: Table, transport: Transport, inferred: boolean): string {
  const casts = 'SELECT a::bigint, b::bigint, n::numeric, t::text';
  if (transport === 'iterable' || transport === 'catalog') return `${casts} FROM ${table.name}_rows`;
  const location = transport === 'url' ? urlOf(table) : `${table.name}.csv`;
  return inferred
    ? `${casts} FROM read_csv('${location}', header => true)`
    : `SELECT * FROM read_csv('${location}', header => true, columns => '${table.columns}')`;
}

async function* trickle({ rows }: Table, host: TestHost, dice: Dice): AsyncGenerator<object> {
  for (const [a, b, n, t] of rows) {
    if (dice.chance(5 / rows.length)) await host.clock.sleep(dice.int(0, 200));
    yield { a: a === null ? null : Number(a), b: b === null ? null : Number(b), n, t };
  }
}

/** A worker in this thread. Messages are copied as between real ones, and take a while, but keep their order. */
function fakeThread(host: TestHost, dice: Dice, onRequest: () => void): Thread {
  const receivers: ((message: unknown) => void)[] = [];
  const port = (side: number): Port => {
    let due = 0;
    return {
      onMessage: (receive) => (receivers[side] = receive),
      post(message, transfer = []) {
        const copy = structuredClone(message, { transfer: [...transfer] });
        if ((copy as { kind: string }).kind === 'run') onRequest();
        due = Math.max(due, host.clock.now() + dice.pick([0, 0, 0, 3]));
        host.clock.after(due - host.clock.now(), () => receivers[1 - side](copy));
      },
    };
  };
  serveFragments(port(1), host, () => host.clock.now());
  return { ...port(0), onError() {}, hold() {}, terminate: async () => {} };
}
