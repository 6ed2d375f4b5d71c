/** Results for people, printed once and whole. */
import type { Delivery, ResultColumn } from '../../api/results.ts';
import type { Target } from '../output.ts';
import { PLAIN } from './palette.ts';
import { boxesOf, textRows, type TextRow } from './table.ts';

const CHUNK_LENGTH = 1 << 16;

/** The widths depend on every row, so nothing is written until the last has come. */
export async function printTable(deliveries: AsyncIterable<Delivery>, target: Target): Promise<void> {
  let columns: readonly ResultColumn[] = [];
  const rows: TextRow[] = [];
  for await (const delivery of deliveries) {
    columns = delivery.columns;
    for (const row of textRows(columns, delivery.batch, target.timeZone())) rows.push(row);
  }
  for (const box of boxesOf(columns, rows, { palette: PLAIN, width: Infinity, overflow: 'wrap' })) {
    await printLines(box.lines(), target);
  }
}

export async function printPlan(deliveries: AsyncIterable<Delivery>, target: Target): Promise<void> {
  for await (const { columns, batch } of deliveries) {
    await printLines(
      textRows(columns, batch, target.timeZone()).map(([line]) => line ?? ''),
      target,
    );
  }
}

export async function printLines(lines: Iterable<string>, { write }: Target): Promise<void> {
  let chunk = '';
  for (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    await write(chunk);
    chunk = '';
  }
  if (chunk !== '') await write(chunk);
}
