/** Paths into one large document: 1.5 million items at scale 1, wrapped, nested in their orders, and as XML. */
import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { quoted } from '../job.ts';
import type { Options } from '../options.ts';
import { duckdbCommand, duckdbOracle, eddylineCommand } from '../process.ts';
import { alternate, checkedRun, checks, printRace } from '../race.ts';
import { attempt, printRow } from '../report.ts';

const ORDERS_AT_SCALE_1 = 500_000;
const ORDERS_PER_CHUNK = 1000;
/** DuckDB holds a whole document as one object, and by default refuses one over 16 MB. */
const LARGE = 'maximum_object_size = 2000000000';

interface Order {
  readonly id: number;
  readonly items: readonly object[];
  readonly region: string;
}

function order(id: number): Order {
  const items = [0, 1, 2].map((line) => {
    const n = 3 * id + line;
    return { sku: `SKU-${n % 1000}`, quantity: n % 9, cents: n % 50_000, note: 'leave it by the side door' };
  });
  return { id, items, region: `region ${id % 7}` };
}

function itemXml(item: object): string {
  const fields = Object.entries(item).map(([name, value]) => `<${name}>${String(value)}</${name}>`);
  return `<item>${fields.join('')}</item>\n`;
}

const itemsJson = ({ items }: Order): string[] => items.map((item) => JSON.stringify(item));

/** What comes first, each order, what comes between two, and what comes last. */
const DOCUMENTS: Record<string, readonly [string, (each: Order) => string, string, string]> = {
  'items.jsonl': ['', (each) => itemsJson(each).join('\n'), '\n', '\n'],
  'wrapped.json': ['{"data":[', (each) => itemsJson(each).join(',\n'), ',\n', ']}'],
  'nested.json': ['{"data":[', (each) => JSON.stringify(each), ',\n', ']}'],
  'items.xml': ['<items>\n', ({ items }) => items.map(itemXml).join(''), '', '</items>'],
};

async function ensureDocument(name: string, { dataDir, scale }: Options): Promise<string> {
  const path = join(dataDir, `paths-sf${scale}`, name);
  const [start, spelt, between, end] = DOCUMENTS[name];
  function* chunks(): Generator<string> {
    for (let first = 0; first < ORDERS_AT_SCALE_1 * scale; first += ORDERS_PER_CHUNK) {
      const orders = Array.from({ length: ORDERS_PER_CHUNK }, (_, i) => spelt(order(first + i)));
      yield (first === 0 ? start : between) + orders.join(between);
    }
    yield end;
  }
  if (!existsSync(path)) {
    await mkdir(dirname(path), { recursive: true });
    await pipeline(chunks(), createWriteStream(`${path}.partial`));
    await rename(`${path}.partial`, path);
  }
  return quoted(path);
}

export async function paths(options: Options): Promise<boolean> {
  const files: string[] = [];
  for (const name of Object.keys(DOCUMENTS)) files.push(await ensureDocument(name, options));
  const [lines, wrapped, nested, xml] = files;
  const unnested = (file: string): string => `(SELECT unnest(data, max_depth := 2) FROM read_json(${file}, ${LARGE}))`;
  const nestedItems = `(SELECT region, unnest(items, max_depth := 2) FROM ${unnested(nested)})`;
  const nestedPath = `read_json(${nested}, path => '$.data[*].items[*]')`;
  const jobs = [
    ['JSON Lines', 'quantity', lines, lines],
    ['wrapped array', 'quantity', `read_json(${wrapped}, path => '$.data[*]')`, unnested(wrapped)],
    ['nested arrays', 'quantity', nestedPath, nestedItems],
    ["with a parent's field", 'region', nestedPath, nestedItems],
    ['XML*', 'quantity', xml, lines],
  ];
  printRow('', 'Eddyline', 'DuckDB', 'speed-up', 'Eddyline peak', 'DuckDB peak');
  let correct = true;
  for (const [name, key, ...tables] of jobs) {
    const [ours, theirs] = tables.map(
      (table) => `SELECT ${key}, count(*), sum(cents) FROM ${table} GROUP BY 1 ORDER BY 1`,
    );
    const passed = await attempt(name, async () => {
      const check = await checks.json(theirs, duckdbOracle(options));
      const result = await alternate(
        {
          Eddyline: () => checkedRun(eddylineCommand(options, 'json', ours), check),
          DuckDB: () => checkedRun(duckdbCommand(options, 'json', theirs), check),
        },
        options,
      );
      printRace(name, result);
      return true;
    });
    correct &&= passed === true;
  }
  console.log('DuckDB needs an extension for XML, so beside it is its time for the same rows as JSON Lines.');
  return correct;
}
