/** CSV, JSON and JSON Lines. Each batch is written as soon as it comes. */
import { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Field } from '../../data/types.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import type { Sink, Writer } from '../writer.ts';
import { RowWriter } from './row-writer.ts';

export const writeCsv: Writer<'csv'> = async ({ columns, batches, timeZone }, { header = true, ...dialect }, sink) => {
  const { delimiter = ',', nullText = '' } = dialect;
  if (nullText.includes(delimiter) || /["\r\n]/.test(nullText))
    throw new EddylineError(
      SqlState.invalidParameterValue,
      'the NULL text must hold no delimiter, quote or line break',
    );
  const rows = new RowWriter(sink, { syntax: 'csv', between: '', after: '\n', ...dialect });
  if (header) await writeHeader(rows, columns);
  for await (const batch of batches) await rows.write(columns, batch, timeZone);
};

export const writeJson: Writer<'json'> = async ({ columns, batches, timeZone }, { lines = false }, sink) => {
  const rows = lines ? new RowWriter(sink, JSON_LINES) : new ArrayWriter(sink);
  for await (const batch of batches) await rows.write(columns, batch, timeZone);
  if (rows instanceof ArrayWriter) await rows.end();
};

export const JSON_LINES = { syntax: 'json', between: '', after: '\n' } as const;

export function writeHeader(rows: RowWriter, columns: readonly Field[]): Promise<void> {
  const names = columns.map(({ name }) => name);
  const fields = names.map((name) => ({ name, type: 'text' as const }));
  return rows.write(
    fields,
    Batch.fromRows(
      fields.map(({ type }) => type),
      [names],
    ),
    'UTC',
  );
}

/** A JSON array of objects. Only `end` closes it, so no reader can take part of an answer for the whole. */
export class ArrayWriter {
  readonly #sink: Sink;
  readonly #rows: RowWriter;
  #opened = false;

  constructor(sink: Sink) {
    this.#sink = sink;
    this.#rows = new RowWriter(sink, { syntax: 'json', between: ',\n', after: '' });
  }

  async write(columns: readonly Field[], batch: Batch, timeZone: string): Promise<void> {
    if (batch.length === 0) return;
    if (!this.#opened) await this.#sink(encodeUtf8('[\n'));
    this.#opened = true;
    await this.#rows.write(columns, batch, timeZone);
  }

  end(): Promise<void> {
    return this.#sink(encodeUtf8(this.#opened ? '\n]\n' : '[]\n'));
  }
}
