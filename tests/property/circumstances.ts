/** Everything that may change what a query costs, and must not change its rows. */
import { Database } from '../../src/api/database.ts';
import { Session } from '../../src/api/session.ts';
import { serveFragments } from '../../src/exec/threads/worker.ts';
import type { Port, Thread } from '../../src/host/host.ts';
import type { Dice } from '../rig/dice.ts';
import { testHost, type TestHost } from '../rig/host.ts';
import { csvOf, type Table } from '../rig/postgres.ts';

export interface Circumstances {
  readonly db: Database;
  readonly session: Session;
  readonly description: string;
  /** How many splits other threads have read. */
  readonly splitsSent: () => number;
}

type Transport = 'url' | 'file' | 'iterable';

/** A connection with a view for each table. */
export async function randomCircumstances(
  tables: readonly Table[],
  refinement: string,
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
  let splitsSent = 0;
  const host: TestHost = testHost({
    seed: settings.seed,
    files: Object.fromEntries(tables.map((table) => [`${table.name}.csv`, csvOf(table)])),
    routes: Object.fromEntries(tables.map((table) => [urlOf(table), { body: csvOf(table), maxChunk, maxDelay }])),
    spawn: () => fakeThread(host, dice, () => splitsSent++),
  });
  const session = new Session(host, { threads, memory, settings }, sizes);
  const db = new Database(session);
  const transports = dice.pick<Transport[]>([['url'], ['file'], ['url', 'file', 'iterable']]);
  const views = tables.map((table) => {
    const transport = table.rows.length === 0 ? 'url' : dice.pick(transports);
    if (transport === 'iterable')
      db.register(`${table.name}_rows`, { [Symbol.asyncIterator]: () => trickle(table, host, dice) });
    return `CREATE VIEW ${table.name} AS ${viewOf(table, transport, dice.chance(0.25))};`;
  });
  await db.query(views.join(''));
  const description = [JSON.stringify({ ...settings, threads, memory, ...sizes, maxChunk, maxDelay }), ...views].join(
    '\n',
  );
  return { db, session, description, splitsSent: () => splitsSent };
}

function urlOf({ name }: Table): string {
  return `http://tables.test/${name}.csv`;
}

/** Types that are inferred may widen while the query runs, which has it planned again. */
function viewOf(table: Table, transport: Transport, inferred: boolean): string {
  const casts = 'SELECT a::bigint, b::bigint, n::numeric, t::text';
  if (transport === 'iterable') return `${casts} FROM ${table.name}_rows`;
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
