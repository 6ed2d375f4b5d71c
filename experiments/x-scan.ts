/** Rows from a document still arriving: 20 MB at 1 MB/s, along a path and as a whole. */
import { Database } from '../src/api/database.ts';
import { Session } from '../src/api/session.ts';
import { encodeUtf8 } from '../src/data/utf8.ts';
import { testHost } from '../tests/rig/host.ts';
import { resultsOverTime, timeline, type Chart, type Run } from './scenario.ts';

export const BOOKS = 10_000;

const ORIGIN = 'http://books.test';
const BYTES_PER_MS = 1000;
const PACKET_BYTES = 16_000;
const BLURB = 'x'.repeat(1970);

const DOCUMENTS = {
  xml: (): string =>
    `<catalog shop="north">${books((id) => `<book id="${id}"><blurb>${BLURB}</blurb></book>`).join('\n')}<total>${BOOKS}</total></catalog>`,
  json: (): string =>
    `{"shop":"north","data":[${books((id) => `{"id":${id},"blurb":"${BLURB}"}`).join(',\n')}],"total":${BOOKS}}`,
};

export const TABLES = {
  xml: `read_xml('${ORIGIN}/books', path => '/catalog/book')`,
  json: `read_json('${ORIGIN}/books', path => '$.data[*]')`,
  plain: `'${ORIGIN}/books'`,
};

function books(make: (id: number) => string): string[] {
  return Array.from({ length: BOOKS }, (_, id) => make(id));
}

export function download(format: keyof typeof DOCUMENTS, sql: string): Promise<Run> {
  const bytes = encodeUtf8(DOCUMENTS[format]());
  const body = Array.from({ length: Math.ceil(bytes.length / PACKET_BYTES) }, (_, i) => ({
    bytes: bytes.subarray(i * PACKET_BYTES, (i + 1) * PACKET_BYTES),
    delay: PACKET_BYTES / BYTES_PER_MS,
  }));
  const host = testHost({ routes: { [ORIGIN]: { body } } });
  return timeline(new Database(new Session(host)), host.clock, sql);
}

export async function chart(): Promise<Chart> {
  return resultsOverTime('x-scan', 'Rows from a 20 MB document arriving at 1 MB/s', {
    'XML path': await download('xml', `SELECT id FROM ${TABLES.xml}`),
    'JSON path': await download('json', `SELECT id FROM ${TABLES.json}`),
    'Load, then unnest': await download('json', `SELECT book.id FROM ${TABLES.plain}, unnest(data) AS book`),
  });
}
