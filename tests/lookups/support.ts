import { batchOf, COVERED } from '../../src/api/index.ts';

/** Rows that can be had only by key, each key after its own delay. `asked` lists the requests. */
export function keyedSource({ columns, rows, needs, clock, delay = () => 10, fails = () => false, scannable = false }) {
  const asked = [];
  const fetch = async (key) => {
    asked.push(key.join());
    await clock.sleep(delay(key));
    if (fails(key)) throw new Error(`no reply for ${key.join()}`);
    return (wanted) =>
      batchOf(
        wanted,
        rows.filter((row) => needs.every((name, i) => row[name] === key[i])),
      );
  };
  async function* scan(request) {
    yield batchOf(
      request.columns.map((name) => columns.find((column) => column.name === name)),
      rows,
    );
    yield COVERED;
  }
  return { asked, open: async () => ({ columns, lookups: [{ needs, fetch }], ...(scannable && { scan }) }) };
}

export function bigints(...names) {
  return names.map((name) => ({ name, type: 'bigint' }));
}

export function bag(rows) {
  return rows.map((row) => JSON.stringify(row)).toSorted();
}
