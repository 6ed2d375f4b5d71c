import type { Session } from '../../src/api/session.ts';
import { formatValue } from '../../src/data/text-form.ts';
import type { Field } from '../../src/data/types.ts';

export interface TextAnswer {
  readonly columns: readonly Field[];
  readonly rows: (string | null)[][];
}

/** A statement's result, with its values in SQL's text form. */
export async function answerOf(session: Session, sql: string, params: unknown[] = []): Promise<TextAnswer> {
  const { columns, parts } = await session.result(sql, params, {}, (batch, fields) =>
    batch.toRows(fields.map(({ type }) => type)).map((row) =>
      row.map((value, i) => {
        const { type, scale } = fields[i];
        return value === null ? null : formatValue(type, value, { timeZone: session.timeZone, scale });
      }),
    ),
  );
  return { columns, rows: parts.flat() };
}
