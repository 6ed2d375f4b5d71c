/** CSV, JSON and JSON Lines. Each batch is written as soon as it comes. */
import { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Field } from '../../data/types.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import { headerForNullRows } from '../csv/null-rows.ts';
import type { Sink, Writer } from '../writer.ts';
import { RowWriter } from './row-writer.ts';

export const writeCsv = csvWriter(false);

/** Only the header can say that a row of NULLs is a record, so such a row has the file begun again. */
function csvWriter(withNullRows: boolean): Writer<'csv'> {
  return async ({ columns, batches, timeZone }, { header = true, ...dialect }, sink) => {
    const { delimiter = ',', nullText = '' } = dialect;
    if (nullText.includes(delimiter) || /["\r\n]/.test(nullText))
      throw new EddylineError(
        SqlState.invalidParameterValue,
        'the NULL text must hold no delimiter, quote or line break',
      );
    const alone = columns.length === 1;
    const guard = alone ? 'delimiters' : 'padding';
    const rows = new RowWriter(sink, { syntax: 'csv', between: '', after: '\n', guard, ...dialect });
    const names = columns.map(({ name }) => name);
    if (withNullRows) await sink(encodeUtf8(headerForNullRows(names, delimiter)));
    else if (header) await writeHeader(rows, columns);
    const watch = header && nullText === '' && !withNullRows;
    let wouldLoseRow = false;
    for await (const batch of batches) {
      // In a file of one column, only the blank lines at the end are skipped.
      if (watch && batch.length > 0) wouldLoseRow = hasNullRow(columns, batch, alone ? batch.length - 1 : 0);
      if (wouldLoseRow && !alone) break;
      await rows.write(columns, batch, timeZone);
    }
    return wouldLoseRow ? csvWriter(true) : undefined;
  };
}

function hasNullRow(columns: readonly Field[], batch: Batch, from: number): boolean {
  const masks = columns.map((_, index) => batch.column(index).nulls);
  if (masks.length === 0 || masks.includes(null)) return false;
  const isNull = (row: number): boolean => masks.every((nulls) => nulls?.[row] === 1);
  for (let row = from; row < batch.length; row++) if (isNull(row)) return true;
  return false;
}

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
