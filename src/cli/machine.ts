/** The formats that programs read. Each batch is written as soon as it comes. */
import type { Answer, Delivery } from '../api/results.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { RowWriter } from '../formats/text/row-writer.ts';
import { ArrayWriter, JSON_LINES, writeHeader } from '../formats/text/writers.ts';
import type { Target } from './output.ts';

export async function printCsv(deliveries: AsyncIterable<Delivery>, target: Target): Promise<void> {
  const rows = new RowWriter(target.write, { syntax: 'csv', between: '', after: '\n' });
  let width = 0;
  for await (const { columns, batch } of deliveries) {
    if (width === 0) await writeHeader(rows, columns);
    width ||= columns.length;
    if (columns.length > width) {
      const message = `column "${columns[width].name}" first appeared after the CSV header was written`;
      throw new EddylineError(SqlState.dataException, message, {
        hint: 'Name the columns instead of using *, or use --format ndjson.',
      });
    }
    await rows.write(columns, batch, target.timeZone());
  }
}

export async function printNdjson(deliveries: AsyncIterable<Delivery>, target: Target): Promise<void> {
  const rows = new RowWriter(target.write, JSON_LINES);
  for await (const { columns, batch } of deliveries) await rows.write(columns, batch, target.timeZone());
}

export async function printJson(deliveries: AsyncIterable<Delivery>, target: Target): Promise<void> {
  const rows = new ArrayWriter(target.write);
  let hasResult = false;
  for await (const { columns, batch } of deliveries) {
    hasResult = columns.length > 0;
    if (hasResult) await rows.write(columns, batch, target.timeZone());
  }
  if (hasResult) await rows.end();
}

export async function printSnapshots(answers: AsyncIterable<Answer>, target: Target): Promise<void> {
  let printed = false;
  for await (const { status, columns, batches, rowCount, elapsedMs, sources } of answers) {
    // A statement with no result prints nothing, unless it has reported progress that now needs an end.
    if (!printed && status !== 'partial' && columns.length === 0) return;
    printed = true;
    const fields = columns.map(({ name, type }) => ({ name, type }));
    await target.write(`{"status":"${status}","columns":${JSON.stringify(fields)},"rows":[`);
    const rows = new RowWriter(target.write, { syntax: 'json', between: ',', after: '' });
    for (const batch of batches) await rows.write(columns, batch, target.timeZone());
    await target.write(`],${JSON.stringify({ rowCount, elapsedMs, sources }).slice(1)}\n`);
  }
}
