import { EventEmitter, once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, describe, expect, test } from 'vitest';
import { findMismatch } from '../../bench/check/compare.ts';
import { quoted } from '../../bench/job.ts';
import { connect, type Database, type Result, type Snapshot } from '../../src/node/index.ts';
import { sharedPath } from './shared.ts';

/** The generator behind the answers wrote these differently. */
const IGNORED_COLUMNS = ['s_address', 'c_address'];
const LARGE_BYTES = 50_000;

const corpus = sharedPath('corpora/tpch');
const files = readdirSync(`${corpus}/sf0.01`);
const queries = readdirSync(`${corpus}/queries`).map((file) => file.replace('.sql', ''));

function sqlOf(query: string): string {
  return readFileSync(`${corpus}/queries/${query}.sql`, 'utf8');
}

function mismatchOf(query: string, { columns, rows }: Result): string | undefined {
  const [header, ...lines] = readFileSync(`${corpus}/answers/${query}.csv`, 'utf8').split('\n').slice(0, -1);
  if (header.split('|').length !== columns.length) return `expected the columns ${header}`;
  const kept = [...columns.entries()].filter(([, { name }]) => !IGNORED_COLUMNS.includes(name));
  const expected = lines.map((line) => {
    const fields = line.split('|');
    return kept.map(([i, { type }]) =>
      fields[i] === '' ? null : type === 'text' || type === 'date' ? fields[i] : Number(fields[i]),
    );
  });
  return findMismatch(
    rows.map((row) => kept.map(([, { name }]) => row[name])),
    { ties: expected.map((row) => [row]), limit: Infinity },
  );
}

async function open(folder: string, settings: Record<string, string> = {}): Promise<Database> {
  const db = await connect({ threads: 1, settings });
  for (const file of files)
    await db.query(`CREATE VIEW ${file.split('.')[0]} AS SELECT * FROM ${quoted(`${folder}/${file}`)}`);
  afterAll(() => db.close());
  return db;
}

test('all 22 queries are there', () => expect(queries).toHaveLength(22));

describe('query', async () => {
  const db = await open(`${corpus}/sf0.01`);
  test.each(queries)('%s', async (query) => {
    expect(mismatchOf(query, await db.query(sqlOf(query)))).toBeUndefined();
  });
});

describe.each(['differential', 'reevaluate'])('refine, with refinement = %s', async (refinement) => {
  // The second half of each large table is held back until there has been a snapshot.
  const gate = new EventEmitter();
  let holding = true;
  const server = createServer(({ url }, response) => {
    const body = readFileSync(`${corpus}/sf0.01${url}`);
    if (!holding || body.length < LARGE_BYTES) return void response.end(body);
    response.write(body.subarray(0, body.length >> 1));
    gate.once('open', () => response.end(body.subarray(body.length >> 1)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  afterAll(() => void server.close());
  const db = await open(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, { refinement });

  test.each(queries)('%s', async (query) => {
    const snapshots: Snapshot[] = [];
    holding = true;
    for await (const snapshot of db.refine(sqlOf(query), [], { every: 10 })) {
      snapshots.push(snapshot);
      holding &&= snapshot.sources.some(({ rows }) => rows === 0);
      if (!holding) gate.emit('open');
    }
    const last = snapshots.pop()!;
    expect(new Set(snapshots.map(({ status }) => status))).toEqual(new Set(['partial']));
    expect(last.status).toBe('final');
    expect(mismatchOf(query, last)).toBeUndefined();
  });
});
