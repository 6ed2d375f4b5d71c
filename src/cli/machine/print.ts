/** The formats that programs read. Each batch is written as soon as it comes. */
import type { Answer, Delivery } from '../../api/results.ts';
import { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Target } from '../output.ts';
import { RowWriter } from './row-writer.ts';

export async function printCsv(deliveries: AsyncIterable<Delivery>, target: Target): Promise<void> {
  const rows = new RowWriter(target, { syntax: 'csv', between: '', after: '\n' });
  let width = 0;
  for await (const { columns, batch } of deliveries) {
    if (width === 0 && columns.length > 0) {
      width = columns.length;
      const header = columns.map(({ name }) => ({ name, type: 'text' as const }));
      await rows.write(
        header,
        Batch.fromRows(
          header.map(({ type }) => type),
          [header.map(({ name }) => name)],
        ),
      );
    }
    if (columns.length > width) {
      const message = `column "${columns[width].name}" first appeared after the CSV header was written`;
      throw new EddylineError(SqlState.dataException, message, {
        hint: 'Name the columns instead of using *, or use --format ndjson.',
      });
    }
    await rows.write(columns, batch);
  }
}

export async function printNdjson(deliveries: AsyncIterable<Delivery>, target: Target): Promise<void> {
  const rows = new RowWriter(target, { syntax: 'json', between: '', after: '\n' });
  for await (const { columns, batch } of deliveries) await rows.write(columns, batch);
}

/** Only success closes the array, so no reader can take part of an answer for the whole. */
export async function printJson(deliveries: AsyncIterable<Delivery>, target: Target): Promise<void> {
  const rows = new RowWriter(target, { syntax: 'json', between: ',\n', after: '' });
  let hasResult = false;
  let opened = false;
  for await (const { columns, batch } of deliveries) {
    hasResult = columns.length > 0;
    if (!hasResult || batch.length === 0) continue;
    if (!opened) await target.write('[\n');
    opened = true;
    await rows.write(columns, batch);
  }
  if (hasResult) await target.write(opened ? '\n]\n' : '[]\n');
}

export async function printSnapshots(answers: AsyncIterable<Answer>, target: Target): Promise<void> {
  let printed = false;
  for await (const { status, columns, batches, rowCount, elapsedMs, sources } of answers) {
    // A statement with no result prints nothing, unless it has reported progress that now needs an end.
    if (!printed && status !== 'partial' && columns.length === 0) return;
    printed = true;
    const fields = columns.map(({ name, type }) => ({ name, type }));
    await target.write(`{"status":"${status}","columns":${JSON.stringify(fields)},"rows":[`);
    const rows = new RowWriter(target, { syntax: 'json', between: ',', after: '' });
    for (const batch of batches) await rows.write(columns, batch);
    await target.write(`],${JSON.stringify({ rowCount, elapsedMs, sources }).slice(1)}\n`);
  }
}
