import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { registerCatalog } from '../../src/api/catalog.ts';
import { checkCatalog } from '../../src/catalog/catalog.ts';
import { sliceOf } from '../rig/ranges.ts';
import { orders, ORIGIN, World } from './support.ts';

const REMOTE = `'${ORIGIN}/orders.csv'`;
const LOCAL = "'orders.csv'";
const CONTENT = orders(20_000);

async function indexed(table: string, ...keys: string[]): Promise<World> {
  const world = new World();
  world.write('orders.csv', CONTENT);
  for (const key of keys) await world.rows(`CREATE INDEX ON ${table} (${key})`);
  return world;
}

/** The rows, and the share of the file that was sent for them. */
async function measured(world: World, sql: string): Promise<{ rows: readonly object[]; share: number }> {
  const before = world.host.requests.length;
  const rows = await world.rows(sql);
  return {
    rows,
    share: world.host.requests.slice(before).reduce((sum, { bytesSent }) => sum + bytesSent, 0) / CONTENT.length,
  };
}

describe('a remote file', () => {
  test.each([
    [`SELECT price FROM ${REMOTE} WHERE id = 12345`, [{ price: 381 }]],
    [`SELECT max(price) AS p FROM ${REMOTE} WHERE id BETWEEN 100 AND 150`, [{ p: 150 }]],
    [`SELECT price FROM ${REMOTE} WHERE id = -1`, []],
    [`SELECT count(*) AS n, sum(customer) AS s FROM ${REMOTE} WHERE id >= 10000`, [{ n: 10_000, s: 4_995_000 }]],
    [`SELECT price FROM (VALUES (5), (19000)) AS v(id) JOIN ${REMOTE} USING (id)`, [{ price: 5 }, { price: 57 }]],
  ])('gives a new connection under a hundredth of its bytes for %s', async (sql, expected) => {
    const { rows, share } = await measured(await indexed(REMOTE, 'id', 'customer'), sql);
    expect(rows).toEqual(expected);
    expect(share).toBeLessThan(0.01);
  });

  test('is scanned when the records wanted are many and scattered, and fetched in one piece when they are together', async () => {
    const world = await indexed(REMOTE, 'id', 'customer');
    expect(await world.analyze(`SELECT * FROM ${REMOTE} WHERE customer < 100`)).not.toContain('Rule index');
    expect(await world.analyze(`SELECT * FROM ${REMOTE} WHERE id BETWEEN 5000 AND 5200`)).toMatch(
      /by index: [\d,]+ bytes, 2 requests\n *by scan: 0 bytes/,
    );
  });

  test('is scanned if its server stops giving ranges, or refuses them', async () => {
    const world = await indexed(REMOTE, 'id');
    for (const status of [200, 400]) {
      world.serve = (body, { headers }, etag) => ({ status: headers.range ? status : 200, body, headers: { etag } });
      expect(await world.rows(`SELECT price FROM ${REMOTE} WHERE id = 7`)).toEqual([{ price: 7 }]);
    }
  });

  test('leaves no secret in the cache, and stays behind an allow list', async () => {
    const table = `'http://user:hunter2@files.test/orders.csv?token=hunter2'`;
    const world = await indexed(table, 'id');
    expect([...world.cached].map(([name, bytes]) => name + Buffer.from(bytes).toString('latin1')).join()).not.toContain(
      'hunter2',
    );
    for (const sql of [
      `SELECT id FROM ${table} WHERE id = 7`,
      `CREATE INDEX ON ${LOCAL} (id)`,
      `DROP INDEX ON ${table}`,
    ])
      await expect(world.rows(sql, { allow: [] })).rejects.toMatchObject({ code: '42501' });
    await world.rows('DROP INDEX IF EXISTS orders_id_idx', { allow: [] });
    expect(world.cached.size).toBe(1);
  });

  test('fails a query, and mixes no versions, if it changes after its index was found to be current', async () => {
    const world = await indexed(REMOTE, 'id');
    const { serve } = world;
    world.serve = (bytes, request, etag) =>
      serve(bytes, request, request.headers.range === 'bytes=0-4095' ? etag : '"new"');
    for (const condition of ['id = 12345', 'price = 1'])
      await expect(world.rows(`SELECT * FROM ${REMOTE} WHERE ${condition}`)).rejects.toMatchObject({ code: '40001' });
  });
});

describe.each([LOCAL, REMOTE])('an index on %s', (table) => {
  const sql = `SELECT id, price FROM ${table} WHERE price = 3 AND id < 2000`;

  test('is not used once the file has changed, even to the same size', async () => {
    const world = await indexed(table, 'price, id');
    world.write('orders.csv', CONTENT.replace('\n3,757,3,', '\n3,757,4,'));
    expect(await world.rows(sql)).toEqual([1000, 1997].map((id) => ({ id, price: 3 })));
    expect(await world.analyze(sql)).toContain('orders_price_id_idx is not used, since the file has changed');
    await world.rows(`CREATE INDEX IF NOT EXISTS fresh ON ${table} (price)`);
    expect([world.cached.size, await world.analyze(sql)]).toEqual([1, expect.stringContaining('scan of fresh')]);
  });

  test('gives way to the scan, wherever it is damaged or cut short', async () => {
    const world = new World();
    world.write('orders.csv', orders(2500));
    await world.rows(`CREATE INDEX ON ${table} (id)`);
    const [[name, sound]] = world.cached;
    const query = `SELECT count(*) AS n, sum(id) AS s FROM ${table} WHERE id >= 2100`;
    const places = [
      ...Array.from({ length: 12 }, (_, i) => (i * sound.length) / 12),
      ...[1500, 300, 55, 30, 2].map((back) => sound.length - back),
    ];
    let noticed = 0;
    for (const place of places.map(Math.floor)) {
      for (const damaged of [sound.with(place, sound[place] ^ 1), sound.subarray(0, place)]) {
        world.cached.set(name, damaged);
        expect(await world.rows(query)).toEqual([{ n: 400, s: 919_800 }]);
        noticed += Number((await world.analyze(query)).includes('cannot be used'));
      }
    }
    expect(noticed).toBeGreaterThan(places.length + 5);
  });
});

test('damage in the middle of a range is found before any row has been given', async () => {
  const world = await indexed(REMOTE, 'id');
  const [bytes] = world.cached.values();
  bytes[bytes.length >> 1] ^= 1;
  const sql = `SELECT id FROM ${REMOTE} WHERE id > 0`;
  expect((await world.rows(sql)).length).toBe(19_999);
  expect(await world.analyze(sql)).toMatch(/scanning, since an index cannot be used: the node at byte \d+ is damaged/);
});

describe('statements', () => {
  test('an index belongs to the file with its options, however its path is spelt', async () => {
    const withOptions = "read_csv('orders.csv', columns => 'id text')";
    const world = await indexed(LOCAL, 'ID');
    const uses = async (table: string, key: string): Promise<boolean> =>
      (await world.analyze(`SELECT * FROM ${table} WHERE id = ${key}`)).includes('index scan');
    expect([await uses("read_csv('/x/../orders.csv')", '7'), await uses(withOptions, "'7'")]).toEqual([true, false]);
    await world.rows(`CREATE INDEX ON ${withOptions} USING btree (id DESC)`);
    expect(await uses(withOptions, "'7'")).toBe(true);
    expect(await world.analyze(`SELECT * FROM ${LOCAL} WHERE id = 7`, { settings: { pushdown: false } })).not.toContain(
      'Rule index',
    );
  });

  test("a catalog's file can be indexed by its name", async () => {
    const world = await indexed(LOCAL);
    const { db, session } = world.connect();
    registerCatalog(session, await checkCatalog({ tables: { sales: `${ORIGIN}/orders.csv` } }, { environment: {} }));
    await db.query('CREATE INDEX ON sales (id)');
    expect(JSON.stringify(await db.query('EXPLAIN ANALYZE SELECT * FROM sales WHERE id = 7'))).toContain(
      'sales_id_idx',
    );
    await db.query('DROP INDEX ON sales');
    expect(world.cached.size).toBe(0);
  });

  test("a restricted connection does not write to the user's own cache", async () => {
    const world = await indexed(LOCAL);
    Object.assign(world.host.cache as object, { chosen: false });
    await expect(world.rows(`CREATE INDEX ON ${LOCAL} (id)`, { allow: ['/'] })).rejects.toMatchObject({
      code: '42501',
    });
  });

  test('IF NOT EXISTS leaves an index that is up to date', async () => {
    const world = await indexed(LOCAL, 'id');
    const [before] = world.cached.values();
    await world.connect().db.query('CREATE INDEX IF NOT EXISTS ON read_csv($1) (id)', ['orders.csv']);
    expect([...world.cached.values()].map((bytes) => bytes === before)).toEqual([true]);
  });

  test('indexes are dropped by name, by columns or all at once', async () => {
    const world = await indexed(LOCAL, 'id', 'price', 'customer', 'customer, id');
    const left = async (sql: string): Promise<number> => {
      await world.rows(sql);
      return world.cached.size;
    };
    await expect(left('DROP INDEX orders_id_idx, missing')).rejects.toMatchObject({ code: '42P01' });
    expect(await left('DROP INDEX Orders_Id_Idx')).toBe(3);
    expect(await left(`DROP INDEX ON ${LOCAL} (customer)`)).toBe(2);
    expect(await left(`DROP INDEX ON ${LOCAL}; DROP INDEX IF EXISTS ON ${LOCAL}`)).toBe(0);
    await expect(left(`DROP INDEX ON ${LOCAL}`)).rejects.toMatchObject({ code: '42704' });
  });

  test.each([
    [`CREATE INDEX ON ${LOCAL} (idd)`, '42703'],
    [`CREATE UNIQUE INDEX ON ${LOCAL} (id)`, '0A000'],
    [`CREATE INDEX ON ${LOCAL} (id + 1)`, '42601'],
    ["CREATE INDEX ON 'missing.csv' (id)", '58P01'],
    ["CREATE INDEX ON 'orders.csv.gz' (id)", '0A000'],
    [`CREATE INDEX ON '${ORIGIN}/orders.csv.gz' (id)`, '0A000'],
    ["CREATE INDEX ON 'stdin' (id)", '0A000'],
    ["CREATE INDEX ON '*.csv' (id)", '42809'],
    ["CREATE INDEX ON 'ragged.csv' (id)", '22P04'],
    ["CREATE INDEX ON 'nested.jsonl' (a)", '0A000'],
    ['DROP INDEX ON rows', '42809'],
  ])('%s is refused with %s, and leaves nothing behind', async (sql, code) => {
    const world = await indexed(LOCAL);
    world.write('orders.csv.gz', gzipSync(orders(100)));
    world.write('ragged.csv', `${orders(100)}1,2,3,4,5\n`);
    world.write('nested.jsonl', '{"a": {"b": 1}}\n');
    const { db, session } = world.connect();
    db.register('rows', [{ id: 1 }]);
    await expect(db.query(sql)).rejects.toMatchObject({ code });
    expect([world.cached.size, session.pool.used, world.host.openFiles.size]).toEqual([0, 0, 0]);
  });

  test('no index is made if nothing would show a change, or if the file changes meanwhile', async () => {
    const world = await indexed(REMOTE);
    const create = (): Promise<unknown> => world.rows(`CREATE INDEX ON ${REMOTE} (id)`);
    world.serve = (bytes, request) => {
      const { headers, ...slice } = sliceOf(bytes, request);
      return {
        ...slice,
        headers: Object.fromEntries(Object.entries(headers ?? {}).filter(([name]) => name !== 'etag')),
      };
    };
    await expect(create()).rejects.toThrow('ETag or Last-Modified');
    world.serve = (bytes, request) => sliceOf(bytes, request, `"${world.host.requests.length}"`);
    await expect(create()).rejects.toMatchObject({ code: '40001' });
    expect(world.cached.size).toBe(0);
  });
});
