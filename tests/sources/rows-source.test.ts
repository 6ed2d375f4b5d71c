import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { SchemaChange } from '../../src/catalog/source.ts';
import { exact } from '../../src/data/exact.ts';
import { rowsSource } from '../../src/sources/rows-source.ts';
import { testBudget, testHost } from '../rig/host.ts';
import { everything, NEVER, open, readRows, scanBatches, scanRows, typesOf } from './reading.ts';

const numbered = (length: number): { id: number }[] => Array.from({ length }, (_, id) => ({ id }));

const FORMS: Record<string, (rows: object[]) => Iterable<object> | AsyncIterable<object>> = {
  'an array': (rows) => rows,
  'an array of pages': (rows) => [rows.slice(0, 1), rows.slice(1)],
  'an iterator': (rows) => rows.values(),
  async *'an async generator'(rows) {
    yield* rows;
  },
  'a stream of pages': (rows) => Readable.from([rows.slice(0, 1), [], rows.slice(1)]),
};

describe.each(Object.entries(FORMS))('%s', (_, form) => {
  const big = 2n ** 63n + 1n;
  const day = new Date('2024-02-29T12:00:00.001Z');

  test.each([
    ['boolean', [true, null, false], [true, null, false]],
    ['bigint', [1, undefined, 2n, big, -0], [1, null, 2, exact(big), 0]],
    ['double precision', [1, 2.5, 3n, NaN, -Infinity, 1e300], [1, 2.5, 3, NaN, -Infinity, 1e300]],
    ['numeric', [big, 0.1], [exact(big), exact(1n, 1)]],
    ['text', ['é🌲', '', null], ['é🌲', '', null]],
    ['timestamptz', [day, null], [day.getTime() * 1000, null]],
    ['json', [{ a: [big, 'x'] }, [1, 2]], [`{"a":[${big},"x"]}`, '[1,2]']],
    ['text', [1, 'a', true, day, { b: 1 }, big], ['1', 'a', 'true', day.toISOString(), '{"b":1}', String(big)]],
    ['unknown', [null, undefined], [null, null]],
  ])('gives %s', async (type, values, expected) => {
    const relation = await open(rowsSource(form(values.map((x) => ({ x })))), testHost());
    expect((await scanRows(relation)).flat()).toEqual(expected);
    expect(typesOf(relation)).toEqual([type]);
  });

  test('reports a late type or key, and replays at the same cuts', async () => {
    const rows = [...numbered(5000), { id: 0.5 }, ...numbered(5000), { id: 1, late: 'x' }];
    const relation = await open(rowsSource(form(rows)), testHost());
    const first: never[][][] = [];
    await expect(scanBatches(relation, undefined, first)).rejects.toMatchObject({
      column: { name: 'id', type: 'double precision' },
      line: 5001,
    });
    const unwatched = await scanBatches(relation, { columns: ['id'], watchNewColumns: false });
    expect(unwatched.slice(0, first.length)).toEqual(first);
    expect(relation.mayGrow).toBe(true);
    await expect(scanBatches(relation)).rejects.toMatchObject({ column: { name: 'late' }, line: 10_002 });
    expect((await scanRows(relation)).at(-1)).toEqual([1, 'x']);
    expect(relation.mayGrow).toBe(false);
  });

  test('a survey finds every column, and a scan begun before it keeps its types', async () => {
    const relation = await open(rowsSource(form([...numbered(5000), { id: 'x', late: true }])), testHost());
    const early = relation.scan(everything(relation), NEVER);
    expect(await relation.survey?.(true)).toBe(true);
    expect(typesOf(relation)).toEqual(['text', 'boolean']);
    expect(await relation.survey?.(true)).toBe(false);
    await expect(Readable.from(early).toArray()).rejects.toBeInstanceOf(SchemaChange);
  });

  test('takes the names that all objects inherit as ordinary columns', async () => {
    const rows = [JSON.parse('{"__proto__": {"a": 1}, "constructor": 2}') as object, {}];
    expect(await readRows(rowsSource(form(rows)), testHost())).toEqual([
      ['{"a":1}', 2],
      [null, null],
    ]);
  });

  test('refuses what is not a row or a value', async () => {
    const circular: Record<string, unknown> = {};
    circular.self = circular;
    const read = (rows: unknown[]): Promise<unknown> => readRows(rowsSource(form(rows as object[])), testHost());
    await expect(read([{ a: 1 }, 7])).rejects.toThrow('t: row 2 is number, not an object');
    await expect(read([circular])).rejects.toMatchObject({ code: '22000', source: 't' });
    await expect(read([{ a: new Date(NaN) }])).rejects.toMatchObject({ code: '22000', source: 't' });
  });

  test('may be empty', async () => {
    expect(await readRows(rowsSource(form([])), testHost())).toEqual([]);
  });
});

test('each query reads an array afresh, and sees it as it was at the start', async () => {
  const rows = numbered(1);
  const source = rowsSource(rows);
  const relation = await open(source, testHost());
  rows.push({ id: 1 });
  expect(relation).toMatchObject({ local: true, mayGrow: false, estimatedRows: 1 });
  expect(await scanRows(relation)).toEqual([[0]]);
  expect(await readRows(source, testHost())).toEqual([[0], [1]]);
});

test('rows that are ready go together, and a lone row does not wait', async () => {
  const host = testHost();
  const start = host.clock.now();
  async function* rows(): AsyncGenerator<object> {
    const reused = { id: 0 };
    for (const count of [3, 1, 2]) {
      for (let i = 0; i < count; i++) yield Object.assign(reused, { id: reused.id + 1 });
      await host.clock.sleep(1000);
    }
  }
  const relation = await open(rowsSource(rows()), host);
  const times = [];
  for await (const _ of relation.scan(everything(relation), NEVER)) times.push(host.clock.now() - start);
  expect(times).toEqual([0, 1000, 2000, 3000]);
  expect(await scanBatches(relation)).toEqual([[[1], [2], [3]], [[4]], [[5], [6]]]);
});

test('an endless iterator is held back, spills, and is returned on abort', async () => {
  const [host, budget, query] = [testHost(), testBudget(128 << 10), new AbortController()];
  let [made, returned] = [0, false];
  function* rows(): Generator<object> {
    try {
      for (;;) yield { id: made++ };
    } finally {
      returned = true;
    }
  }
  const relation = await open(rowsSource(rows()), host, budget, query.signal);
  const scan = relation.scan(everything(relation), query.signal)[Symbol.asyncIterator]();
  for (let i = 0; i < 20; i++) await scan.next();
  await host.clock.sleep(1000);
  expect(made).toBeLessThan(25 * 2048);
  expect(host.openFiles.size).toBe(1);
  query.abort();
  await expect(scan.next()).rejects.toBe(query.signal.reason);
  expect([returned, host.openFiles.size, budget.reserved]).toEqual([true, 0, 0]);
});

test('what can be read only once says so the second time', async () => {
  for (const once of [numbered(2).values(), Readable.from(numbered(2))]) {
    expect(await readRows(rowsSource(once), testHost())).toHaveLength(2);
    await expect(readRows(rowsSource(once), testHost())).rejects.toThrow('used up by an earlier query');
  }
  const again = rowsSource(new Set(numbered(2)));
  expect(await readRows(again, testHost())).toEqual(await readRows(again, testHost()));
});

test("an iterator's exception follows its rows, as the cause", async () => {
  const cause = new Error('boom');
  async function* rows(): AsyncGenerator<object> {
    yield* numbered(2);
    throw cause;
  }
  const before: never[][][] = [];
  const scan = scanBatches(await open(rowsSource(rows()), testHost()), undefined, before);
  await expect(scan).rejects.toMatchObject({
    code: '38000',
    message: 't: its iterator failed after 2 rows: boom',
    cause,
  });
  expect(before).toEqual([[[0], [1]]]);
});
