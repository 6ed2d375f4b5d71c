/** Whatever mirrors and their servers do, the answer is that of one whole mirror, or an error. */
import { expect, test } from 'vitest';
import type { Access } from '../../src/catalog/schema.ts';
import { Dice } from '../rig/dice.ts';
import type { FakeHandler, FakeRoute } from '../rig/host.ts';
import { digestTag, staticFile } from '../rig/static-file.ts';
import { csvOf, network, pagesOf, streamed } from './support.ts';

type Row = Readonly<{ id: number; version: number; note: string }>;

/** `passing` faults end after a few requests. */
type Health = 'sound' | 'passing' | 'dead';

interface Served {
  readonly entry: Access;
  readonly url: string;
  readonly handler: FakeHandler;
  readonly health: Health;
}

/** Versions are equally long and begin alike, so that a mix would be well formed. */
function rowsOf(count: number, width: number, version: number, keyed: boolean): Row[] {
  const note = 'x'.repeat(width);
  return Array.from({ length: count }, (_, row) => ({
    id: keyed ? row : row >> 1,
    version: row < 5 ? 0 : version,
    note,
  }));
}

function fileServer(dice: Dice, file: Uint8Array): FakeHandler {
  const etag = dice.pick([undefined, digestTag(file), digestTag(file), '"65a1b2c3-2260"', 'W/"weak"']);
  const validators = dice.pick<Record<string, string> | undefined>([undefined, ...Array(4).fill(etag ? { etag } : {})]);
  const [seconds, ignoresIfRange] = [dice.pick([1, 4, 4, 30]), dice.chance(0.2)];
  const handler = staticFile(file, {
    validators,
    [dice.pick(['rate', 'sharedRate'])]: file.length / seconds,
    latencyMs: dice.pick([1, 30, 600]),
    chunkBytes: Math.ceil(file.length / dice.pick([10, 60])),
  });
  return (request) => {
    const { 'if-range': _, ...others } = request.headers;
    return handler(ignoresIfRange ? { ...request, headers: others } : request);
  };
}

function faulty(dice: Dice, handler: FakeHandler, health: Health): FakeHandler {
  let faults = { sound: 0, passing: dice.int(1, 3), dead: Infinity }[health];
  let stalls = health === 'dead' ? Infinity : 1;
  return (request) => {
    const route = handler(request) as FakeRoute & { body: string | Uint8Array };
    if ((health === 'passing' && dice.chance(0.4)) || faults-- <= 0) return route;
    const broken = { ...route, body: route.body.slice(0, dice.int(0, route.body.length >> 1)) };
    if (dice.chance(0.4) && stalls-- > 0)
      return dice.pick<FakeRoute>([{ delay: Infinity }, { ...broken, ending: 'stall' }]);
    return dice.pick<FakeRoute>([
      { status: 503 },
      { status: 429 },
      { error: 'ECONNRESET' },
      { ...broken, ending: 'cut' },
    ]);
  };
}

function serve(dice: Dice, index: number, rows: readonly Row[]): Served {
  const health = dice.pick<Health>(['sound', 'passing', 'passing', 'dead']);
  const kind = dice.pick(['csv', 'csv', 'csv', 'json', 'api']);
  const url = kind === 'api' ? `https://api.test/${index}` : `https://mirror${index}.test/t.${kind}`;
  const file = (): Uint8Array => (kind === 'csv' ? csvOf(rows) : Buffer.from(JSON.stringify(rows)));
  const handler = kind === 'api' ? pagesOf(rows, Math.ceil(rows.length / 5)) : fileServer(dice, file());
  return {
    entry: kind === 'api' ? { api: 'api', path: `/${index}` } : { url },
    url,
    health,
    handler: faulty(dice, handler, health),
  };
}

async function outcomeOf(dice: Dice, served: readonly Served[], table: object): Promise<string[] | { code: string }> {
  const net = await network(Object.fromEntries(served.map(({ url, handler }) => [url, handler])), {
    tables: { t: table },
  });
  const sql = 'SELECT id, version FROM t';
  const asking = dice.chance(0.5) ? streamed(net, sql) : net.db.query(sql).then(({ rows }) => rows);
  const outcome = await asking.then(
    (rows) => spelt(rows as Row[]),
    (error: { code: string }) => error,
  );
  const { length } = net.host.requests;
  await net.host.clock.sleep(60_000);
  expect([net.session.pool.used, net.host.requests.length]).toEqual([0, length]);
  return outcome;
}

function spelt(rows: readonly Row[]): string[] {
  return rows.map(({ id, version }) => `${id}:${version}`);
}

const RUNS = 120;

test(`${RUNS} seeded tables of mirrors give one mirror's rows or an error, and no error if one of a kind survives`, async () => {
  const outcomes = new Set<string>();
  for (let seed = 1; seed <= RUNS; seed++) {
    const dice = new Dice(seed);
    const keyed = dice.chance(0.3);
    const differ = !keyed && dice.chance(0.3);
    // Only a large file is fetched in parallel ranges.
    const width = dice.chance(0.25) ? 10_000 : 1;
    const versions = dice.list(1, 3, (index) => rowsOf(200, width, differ ? index : 0, keyed));
    const served = versions.map((rows, index) => serve(dice, index, keyed ? dice.shuffled(rows) : rows));
    const outcome = await outcomeOf(dice, served, {
      key: keyed ? 'id' : undefined,
      access: served.map(({ entry }) => entry),
    });
    if (Array.isArray(outcome)) {
      const inOrder = (rows: string[]): string => (keyed ? rows.toSorted() : rows).join();
      expect(
        versions.map((rows) => inOrder(spelt(rows))),
        `seed ${seed}`,
      ).toContain(inOrder(outcome));
    } else {
      expect(differ || served.every(({ health }) => health === 'dead'), `seed ${seed}: ${String(outcome)}`).toBe(true);
      expect(['08006', '40001'], `seed ${seed}`).toContain(outcome.code);
    }
    outcomes.add(Array.isArray(outcome) ? 'right' : outcome.code);
  }
  expect(outcomes.size).toBe(3);
}, 60_000);

test(`${RUNS / 2} seeded unions give the same rows in whatever order they arrive, or fail with an entry`, async () => {
  for (let seed = 1; seed <= RUNS / 2; seed++) {
    const dice = new Dice(seed);
    const keyed = dice.chance(0.6);
    const parts = dice.list(2, 3, (index) => dice.shuffled(rowsOf(80, 1, index, true)).slice(0, 50));
    const served = parts.map((rows, index) => serve(dice, index, rows));
    const outcome = await outcomeOf(dice, served, {
      key: keyed ? 'id' : undefined,
      union: served.map(({ entry }) => entry),
    });
    const all = parts.flat();
    const expected = all.filter((row) => !keyed || row === all.find(({ id }) => id === row.id));
    if (Array.isArray(outcome)) expect(outcome.toSorted(), `seed ${seed}`).toEqual(spelt(expected).toSorted());
    else
      expect([outcome.code, served.some(({ health }) => health === 'dead')], `seed ${seed}`).toEqual(['08006', true]);
  }
}, 60_000);
