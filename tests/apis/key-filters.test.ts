/** The keys of an input that has ended, as parameters of another's endpoint. */
import { expect, test } from 'vitest';
import { all } from '../api/support.ts';
import { bag } from '../lookups/support.ts';
import { linked, rig, table } from './rig.ts';

const ORDERS = Array.from({ length: 3000 }, (_, id) => ({ id, shop: id % 100, note: id > 2000 ? 'late' : null }));
const SQL = 'SELECT o.id, o.shop, o.note FROM orders o JOIN shops s ON s.id = o.shop';

const PARAMETERS = {
  shop: (order, text) => order.shop === Number(text),
  shops: (order, text) => text.split(',').includes(String(order.shop)),
  from_shop: (order, text) => order.shop >= Number(text),
  to_shop: (order, text) => order.shop <= Number(text),
};

async function setUp(filter, { shops = [3, 5, 7], afterMs = 0, key, ignores = false, refuses, params } = {}) {
  const server = (url, request) => {
    const given = [...url.searchParams].filter(([name]) => name in PARAMETERS && !ignores);
    if (given.some(([, text]) => text.includes(refuses))) return { status: 400 };
    return linked(
      ORDERS.filter((order) => given.every(([name, text]) => PARAMETERS[name](order, text))),
      50,
    )(url, request);
  };
  const api = await rig(server, {
    tables: { orders: table('/orders', { filters: { shop: filter }, params }, { key }) },
  });
  async function* rows() {
    yield shops.map((id) => ({ id })).concat({ id: null });
    await api.host.clock.sleep(afterMs);
  }
  api.db.register('shops', { [Symbol.asyncIterator]: rows });
  const check = async () =>
    expect(bag(await all(api.db.stream(SQL)))).toEqual(bag(ORDERS.filter(({ shop }) => shops.includes(shop))));
  return { ...api, check };
}

test.each([
  ['a list', { in: 'shops' }, ['/orders?shops=3%2C5%2C7'], 2],
  [
    'a range',
    { gte: 'from_shop', lte: 'to_shop' },
    ['/orders?from_shop=3&to_shop=14'],
    8,
    [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 14],
  ],
  ['one at a time', 'shop', ['/orders?shop=3', '/orders?shop=5', '/orders?shop=7'], 3],
])('keys go to the API as %s', async (_, filter, first, requests, shops = [3, 5, 7]) => {
  const api = await setUp(filter, { shops });
  await api.check();
  expect(api.paths().slice(0, first.length)).toEqual(first);
  expect(api.paths()).toHaveLength(requests);
});

test.each([{ in: 'shops' }, 'shop'])('a server that ignores %j changes nothing, and is read once', async (filter) => {
  const api = await setUp(filter, { ignores: true });
  await api.check();
  expect(api.paths().length).toBeLessThanOrEqual(61);
});

test.each([
  [{ in: 'shops' }, '5'],
  ['shop', '3'],
  ['shop', '7'],
])('a server that refuses %j with the key %s is scanned', async (filter, refuses) => {
  const api = await setUp(filter, { refuses });
  await api.check();
  expect(api.paths().filter((path) => path === '/orders')).toHaveLength(1);
});

test("keys do not replace the entry's own parameter", async () => {
  const api = await setUp('shop', { params: { shop: 3 } });
  expect(await api.rows(`SELECT DISTINCT shop FROM (${SQL})`)).toEqual([[3]]);
});

test('keys that come late begin the scan again, if its rows can be told apart', async () => {
  const keyed = await setUp({ in: 'shops' }, { afterMs: 1000, key: 'id' });
  await keyed.check();
  expect(keyed.paths().length).toBeLessThan(16);
  expect((await keyed.rows(`EXPLAIN ANALYZE ${SQL}`)).join()).toMatch(
    /Rule key filter .* again, after \d+ records, for only 3 values of shop/,
  );

  const keyless = await setUp({ in: 'shops' }, { afterMs: 1000 });
  await keyless.check();
  expect(keyless.paths()).toHaveLength(60);
});

test('an input with no keys leaves nothing to ask for', async () => {
  const api = await setUp({ in: 'shops' });
  expect(await api.rows('SELECT o.shop FROM orders o JOIN shops s ON s.id = o.shop WHERE s.id > 100')).toEqual([]);
  expect(api.paths()).toEqual([]);
});

test.each([
  'SELECT count(*) FROM orders o LEFT JOIN shops s ON s.id = o.shop',
  'SELECT count(*) FROM orders o FULL JOIN shops s ON s.id = o.shop',
  'SELECT count(*) FROM orders WHERE NOT EXISTS (SELECT FROM shops WHERE id = shop)',
  'SELECT count(*) FROM (SELECT shop FROM orders LIMIT 5000) o JOIN shops s ON s.id = o.shop',
])('the rows that match no key are needed in %s', async (sql) => {
  const api = await setUp({ in: 'shops' });
  await api.rows(sql);
  expect(api.paths()).toHaveLength(60);
});
