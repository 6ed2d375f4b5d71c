/** Rows routed among the look-ups of several tables. */
import { expect, test } from 'vitest';
import { connection, range } from '../../experiments/scenario.ts';
import { all } from '../api/support.ts';
import { items, json, NOT_FOUND, rig, table } from '../apis/rig.ts';
import { bigints, remoteTable } from '../rig/remote-table.ts';
import { bag } from './support.ts';

const ROWS = range(2000).map((id) => ({ x: id, y: id }));
const SQL = 'SELECT x FROM r JOIN most ON most.id = x JOIN few ON few.id = y';

function setUp(routing) {
  const { db, clock } = connection({ routing });
  const lookups = [{ needs: ['id'], latencyMs: () => 50 }];
  const tableOf = (ids) => remoteTable(clock, { columns: bigints('id'), rows: ids.map((id) => ({ id })), lookups });
  const [most, few] = [tableOf(range(2000).filter((id) => id % 10 < 9)), tableOf(range(100).map((i) => 20 * i))];
  for (const [name, rows] of Object.entries({ r: ROWS, most, few })) db.register(name, rows);
  return { db, requests: () => most.asked[0].length + few.asked[0].length };
}

test.each([
  ['adaptive', 2100, 2400],
  ['lottery', 2100, 3800],
  ['fixed', 3800, 3800],
])('%s routing makes from %i to %i requests', async (routing, least, most) => {
  const { db, requests } = setUp(routing);
  expect(bag((await db.query(SQL)).rows)).toEqual(bag(range(100).map((i) => ({ x: 20 * i }))));
  expect(requests()).toBeGreaterThanOrEqual(least);
  expect(requests()).toBeLessThanOrEqual(most);
});

test('a LIMIT stops the requests', async () => {
  const { db, requests } = setUp('adaptive');
  expect((await db.query(`${SQL} LIMIT 2`)).rows).toHaveLength(2);
  expect(requests()).toBeLessThan(200);
});

test('a stream that is planned again repeats no row and no request', async () => {
  const server = ({ pathname }) => {
    const [, name, id] = pathname.split('/');
    const found = Number(id) % (name === 'a' ? 2 : 3) === 0;
    return found ? json({ id: Number(id), note: Number(id) > 200 ? name : null }) : NOT_FOUND;
  };
  const api = await rig(server, { tables: { a: table('/a/{id}'), b: table('/b/{id}') } });
  api.db.register('r', items(300));
  const rows = await all(api.db.stream('SELECT r.id, b.note FROM r JOIN a ON a.id = r.id JOIN b ON b.id = r.id'));
  expect(bag(rows)).toEqual(bag(range(50).map((i) => ({ id: 6 * i + 6, note: 6 * i + 6 > 200 ? 'b' : null }))));
  expect(new Set(api.paths()).size).toBe(api.paths().length);
});
