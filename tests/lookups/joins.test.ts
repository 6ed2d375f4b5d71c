/** Each query over tables that need keys, against the same query over the same rows in plain arrays. */
import { describe, expect, test } from 'vitest';
import { all, connectTo } from '../api/support.ts';
import { seededRandom } from '../rig/host.ts';
import { bag, bigints, keyedSource } from './support.ts';

function world(seed, settings = {}) {
  const random = seededRandom(seed);
  const some = (bound) => (random() < 0.1 ? null : Math.floor(random() * bound));
  const make = (count, row) => Array.from({ length: count }, (_, i) => row(i));
  const tables = {
    users: [['id'], make(12, (id) => ({ id, firm: some(6), boss: some(14), age: some(50) }))],
    firms: [['id'], make(4, (id) => ({ id, size: some(9) }))],
    notes: [['who'], make(30, (id) => ({ id, who: some(15), stars: some(5) }))],
    prices: [['who', 'size'], make(40, () => ({ who: some(8), size: some(3), price: some(99) }))],
  };
  const orders = make(40, (id) => ({ id, who: some(16), size: some(4) }));
  const [keyed, plain] = [connectTo({ seed }, { settings }), connectTo()];
  const sources = Object.entries(tables).map(([name, [needs, rows]]) => {
    const source = keyedSource({
      columns: bigints(...Object.keys(rows[0])),
      rows,
      needs,
      clock: keyed.host.clock,
      delay: () => random() * 100,
    });
    keyed.db.register(name, source);
    plain.db.register(name, rows);
    return source;
  });
  async function* trickle() {
    for (let i = 0; i < orders.length; i += 8) {
      yield orders.slice(i, i + 8);
      await keyed.host.clock.sleep(random() * 120);
    }
  }
  keyed.db.register('orders', { [Symbol.asyncIterator]: trickle });
  plain.db.register('orders', orders);
  return { ...keyed, plain: plain.db, sources };
}

const QUERIES = [
  'SELECT * FROM users WHERE id = 3',
  'SELECT * FROM users WHERE id IN (1, 2, 2, 99, NULL) AND age > 5',
  'SELECT * FROM users WHERE id = ANY (ARRAY[4, 5])',
  'SELECT * FROM users WHERE id IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13)',
  'SELECT * FROM prices WHERE who IN (1, 2, 3) AND size IN (0, 1)',
  'SELECT * FROM users WHERE id IN (SELECT who FROM orders WHERE size = 1)',
  'SELECT * FROM users u WHERE EXISTS (SELECT FROM orders o WHERE o.who = u.id AND o.id > u.age)',
  'SELECT o.id, u.age FROM users u JOIN orders o ON u.id = o.who',
  'SELECT o.id, u.age FROM orders o LEFT JOIN users u ON u.id = o.who + 1 AND u.age > o.id',
  'SELECT o.id, u.age FROM users u RIGHT JOIN orders o ON u.id = o.who',
  'SELECT o.id, x.one FROM orders o LEFT JOIN (SELECT id, 1 AS one FROM users WHERE age > 9) x ON x.id = o.who',
  'SELECT id FROM orders o WHERE NOT EXISTS (SELECT FROM notes n WHERE n.who = o.who AND stars > 2)',
  'SELECT id, EXISTS (SELECT FROM notes n WHERE n.who = o.who) FROM orders o',
  'SELECT id FROM orders WHERE who IN (SELECT id FROM users)',
  'SELECT id, (SELECT age FROM users u WHERE u.id = o.who) FROM orders o',
  'SELECT id, (SELECT count(*) FROM notes n WHERE n.who = o.who) FROM orders o',
  'SELECT id, (SELECT sum(stars) FROM notes n WHERE n.who = o.who AND n.id > o.id) FROM orders o',
  'SELECT o.id, n.id FROM orders o, LATERAL (SELECT id FROM notes WHERE who = o.who ORDER BY id LIMIT 2) n',
  'SELECT o.id, s.total FROM orders o JOIN (SELECT who, sum(stars) AS total FROM notes GROUP BY who) s USING (who)',
  'SELECT o.id, f.size FROM firms f, users u, orders o WHERE f.id = u.firm AND u.id = o.who',
  'SELECT o.id, f.size FROM orders o LEFT JOIN users u ON u.id = o.who LEFT JOIN firms f ON f.id = u.firm',
  'SELECT o.id, f.size FROM orders o LEFT JOIN (users u JOIN firms f ON f.id = u.firm) ON u.id = o.who',
  'SELECT a.id, b.id FROM orders a, users u, orders b WHERE a.who = u.id AND b.who = u.boss AND a.id < b.id',
  'SELECT o.id, n.id, u.age FROM notes n JOIN users u ON n.who = u.id JOIN orders o ON o.who = u.id',
  'SELECT o.id, u.age, f.size FROM orders o JOIN users u ON u.id = o.who JOIN firms f ON f.id = o.size WHERE u.age > 9',
  'SELECT o.id, n.id FROM orders o JOIN notes n USING (who) JOIN users u ON u.id = o.id JOIN firms f ON f.id = o.size',
  'SELECT o.id, a.age FROM orders o JOIN users a ON a.id = o.who JOIN users b ON b.id = o.size AND b.age > o.id',
  'SELECT o.id, u.age FROM orders o LEFT JOIN users u ON u.id = o.who WHERE o.size IN (SELECT id FROM firms WHERE size > 3)',
  `SELECT t.n, u.age FROM (SELECT size, count(*) AS n FROM orders GROUP BY size) t
   JOIN users u ON u.id = t.n JOIN firms f ON f.id = t.size`,
  'SELECT o.id, p.price FROM orders o JOIN prices p USING (who, size)',
  'SELECT o.id, p.price FROM orders o LEFT JOIN prices p ON p.who = o.who AND p.size = 1',
  'SELECT o.id, p.price FROM orders o LEFT JOIN prices p ON p.who = o.who AND p.size IN (0, 2)',
  'SELECT t.n, u.age FROM (SELECT size, count(*) AS n FROM orders GROUP BY size) t LEFT JOIN users u ON u.id = t.n',
  'SELECT o.id, rank() OVER (ORDER BY u.age) FROM orders o JOIN users u ON u.id = o.who',
  'WITH u AS (SELECT * FROM users) SELECT o.id, b.age FROM orders o JOIN u a ON a.id = o.who JOIN u b ON b.id = a.boss',
  'WITH RECURSIVE up AS (SELECT who FROM orders WHERE id < 3 UNION SELECT boss FROM up JOIN users ON id = who) SELECT * FROM up',
  'WITH RECURSIVE up(who) AS (SELECT 1 UNION SELECT boss FROM users, up WHERE id = who) SELECT count(*) FROM up',
  `WITH RECURSIVE up(who, n) AS (SELECT 2, 0 UNION ALL SELECT u.boss, n + 1 FROM up LEFT JOIN users u ON u.id = who WHERE n < 5)
   SELECT * FROM up`,
];

const last = async (snapshots) => (await all(snapshots)).at(-1).rows;

const WAYS = {
  query: [{}, async (db, sql) => (await db.query(sql)).rows],
  stream: [{ routing: 'lottery', batch_size: 3 }, (db, sql) => all(db.stream(sql))],
  differential: [{}, (db, sql) => last(db.refine(sql, [], { every: 0 }))],
  reevaluate: [{ refinement: 'reevaluate' }, (db, sql) => last(db.refine(sql, [], { every: 0 }))],
};

test.each(QUERIES)('%s', async (sql) => {
  for (const [way, [settings, run]] of Object.entries(WAYS)) {
    for (const seed of [1, 2, 3]) {
      const { db, plain, sources, session } = world(seed, settings);
      expect(bag(await run(db, sql)), `${way}, seed ${seed}`).toEqual(bag((await plain.query(sql)).rows));
      for (const { asked } of sources)
        expect(asked).toEqual([...new Set(asked)].filter((key) => /^\d+(,\d+)?$/.test(key)));
      expect(session.pool.used).toBe(0);
    }
  }
});

test.each([
  'SELECT * FROM users',
  'SELECT * FROM users WHERE id > 3',
  'SELECT * FROM users u LEFT JOIN orders o ON o.who = u.id',
  'SELECT * FROM orders o FULL JOIN users u ON o.who = u.id',
  'SELECT * FROM orders o JOIN users u ON o.who = u.id + 1',
  'SELECT * FROM users u JOIN firms f ON f.id = u.firm AND u.id = f.size',
  'SELECT * FROM orders o JOIN prices p USING (who)',
  'SELECT * FROM orders o JOIN (SELECT * FROM users ORDER BY age LIMIT 2) u ON o.who = u.id',
])('no key is bound in %s', async (sql) => {
  const { db, sources } = world(1);
  await expect(db.query(sql)).rejects.toMatchObject({ code: '0A000', message: expect.stringContaining('by key') });
  expect(sources.flatMap(({ asked }) => asked)).toEqual([]);
});

describe('while one key is slow', () => {
  function setUp(options = {}) {
    const { db, host } = connectTo();
    const rows = [
      { id: 1, age: 10 },
      { id: 2, age: 20 },
    ];
    const users = keyedSource({
      columns: bigints('id', 'age'),
      rows,
      needs: ['id'],
      clock: host.clock,
      delay: ([id]) => (id === 1 ? 5000 : 10),
      ...options,
    });
    db.register('users', users);
    db.register('orders', [{ who: 1 }, { who: 2 }, { who: 3 }, { who: null }]);
    return { db, host, users };
  }
  const JOIN = 'SELECT who, age FROM orders LEFT JOIN users ON id = who';
  const others = [
    { who: 2, age: 20 },
    { who: 3, age: null },
    { who: null, age: null },
  ];

  test('the other rows, padded ones too, are certain at once', async () => {
    const { db, host } = setUp();
    const [start, early] = [host.clock.now(), []];
    for await (const row of db.stream(JOIN)) if (host.clock.now() - start < 1000) early.push(row);
    expect(bag(early)).toEqual(bag(others));
  });

  test.each([JOIN, 'SELECT who, (SELECT max(age) FROM users WHERE id = who) AS age FROM orders'])(
    'its row is withheld, never padded: %s',
    async (sql) => {
      const snapshots = await all(setUp().db.refine(sql));
      expect(bag(snapshots.at(-2).rows)).toEqual(bag(others));
      expect(snapshots.flatMap(({ rows }) => rows).filter(({ who }) => who === 1)).toEqual([{ who: 1, age: 10 }]);
      expect(snapshots.at(-1).sources.find(({ name }) => name === 'users')).toMatchObject({
        state: 'done',
        rows: 2,
        prefix: false,
      });
    },
  );

  test('its failure fails the query, or on request leaves its row out of a marked answer', async () => {
    const fails = ([id]) => id === 1;
    await expect(setUp({ fails }).db.query(JOIN)).rejects.toMatchObject({ source: 'users' });
    const { rows, status, sources } = await setUp({ fails }).db.query(JOIN, [], { allowIncomplete: true });
    expect(bag(rows)).toEqual(bag(others));
    expect([status, sources[1]]).toMatchObject(['incomplete', { state: 'failed', error: 'users: no reply for 1' }]);
  });
});
