/** DuckDB's and Eddyline's rows in one form, in which every scalar but a float or a boolean is exact text. */
import * as duck from '@duckdb/node-api';
import type { Database } from '../../src/api/database.ts';
import { formatTime, formatTimestamp } from '../../src/data/datetime-format.ts';
import { exact, formatExact, parseExact } from '../../src/data/exact.ts';
import { formatInterval } from '../../src/data/interval-text.ts';
import { jsonElements, jsonKind, jsonMembers } from '../../src/data/json-text.ts';

const connection = await (await duck.DuckDBInstance.create(':memory:', { threads: '1' })).connect();

export async function duckRows(sql: string): Promise<unknown[][]> {
  return (await connection.runAndReadAll(sql)).getRows().map((row) => row.map(fromDuck));
}

function bytesShown(bytes: Uint8Array): string {
  const text = Buffer.from(bytes).toString();
  // oxlint-disable-next-line no-control-regex -- these are what make bytes unreadable.
  return /[\0-\x08\x0e-\x1f\ufffd]|^\\x/.test(text) ? `\\x${Buffer.from(bytes).toString('hex')}` : text;
}

function fromDuck(value: duck.DuckDBValue): unknown {
  if (value === null || typeof value === 'boolean' || typeof value === 'string') return value;
  if (typeof value === 'number' || typeof value === 'bigint') return String(value);
  if (value instanceof duck.DuckDBListValue || value instanceof duck.DuckDBArrayValue) return value.items.map(fromDuck);
  if (value instanceof duck.DuckDBStructValue)
    return Object.fromEntries(Object.entries(value.entries).map(([name, field]) => [name, fromDuck(field)]));
  if (value instanceof duck.DuckDBMapValue)
    return Object.fromEntries(value.entries.map((entry) => [fromDuck(entry.key), fromDuck(entry.value)]));
  if (value instanceof duck.DuckDBBlobValue) return bytesShown(value.bytes);
  if (value instanceof duck.DuckDBDecimalValue) return formatExact(exact(value.value, value.scale));
  if (value instanceof duck.DuckDBTimestampValue) return formatTimestamp(exact(value.micros), 'T');
  if (value instanceof duck.DuckDBTimestampTZValue) return formatTimestamp(exact(value.micros), 'T', 'Z');
  if (value instanceof duck.DuckDBTimeValue) return formatTime(Number(value.micros));
  if (value instanceof duck.DuckDBIntervalValue)
    return formatInterval({ months: value.months, days: value.days, micros: Number(value.micros) });
  return String(value).replace(/^(\d+-\d+-\d+) (?=\d)/, '$1T');
}

/** JSON is taken as text, since parsing would round its numbers. */
export async function ownRows(db: Database, from: string): Promise<unknown[][]> {
  const { columns } = await db.query(`SELECT * FROM ${from} LIMIT 0`);
  const list = columns.map(({ name, type }) => `"${name}"${type === 'json' ? '::text' : ''}`);
  const { rows } = await db.query(`SELECT ${list.join()} FROM ${from}`, [], { numbers: 'exact' });
  return rows.map((row) => columns.map(({ name, type }) => fromOwn(row[name], type)));
}

function fromOwn(value: unknown, type: string): unknown {
  if (value === null || typeof value === 'boolean') return value;
  if (Array.isArray(value)) return value.map((element) => fromOwn(element, type.slice(0, -2)));
  if (type === 'json') return fromJson(value as string);
  return type === 'numeric' ? formatExact(parseExact(value as string)) : String(value);
}

function fromJson(json: string): unknown {
  const kind = jsonKind(json);
  if (kind === 'array') return jsonElements(json).map(fromJson);
  if (kind === 'object') return Object.fromEntries(jsonMembers(json).map(([name, member]) => [name, fromJson(member)]));
  if (kind === 'number') return /e/.test(json) ? String(Number(json)) : formatExact(parseExact(json));
  return kind === 'string' ? JSON.parse(json).replace(/^(\d+-\d+-\d+T.*)\+00:00/, '$1Z') : JSON.parse(json);
}
