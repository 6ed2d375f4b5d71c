/** PostgreSQL as the judge of snapshots: it answers a query over the first so many rows of each table. */
import { PGlite } from '@electric-sql/pglite';
import type { Snapshot } from '../../src/api/database.ts';

export type Cells = readonly (string | null)[];

export interface Table {
  readonly name: string;
  /** As in CREATE TABLE. */
  readonly columns: string;
  readonly rows: readonly Cells[];
}

export class Oracle {
  readonly #postgres: PGlite;
  #tables: readonly Table[] = [];

  private constructor(postgres: PGlite) {
    this.#postgres = postgres;
  }

  static async start(): Promise<Oracle> {
    const postgres = await PGlite.create();
    const { rows } = await postgres.query<{ ordered: boolean }>("SELECT 'Z' < 'a' AND 'z' < 'é' AS ordered");
    if (!rows[0].ordered) throw new Error('the oracle must compare text as COLLATE "C" does');
    return new Oracle(postgres);
  }

  async load(tables: readonly Table[]): Promise<void> {
    this.#tables = tables;
    for (const table of tables) {
      const { name, columns } = table;
      await this.#postgres.exec(`
        DROP TABLE IF EXISTS all_${name} CASCADE;
        CREATE TABLE all_${name} (${columns}, place serial);
        CREATE VIEW ${name} AS SELECT ${namesIn(table).join()} FROM all_${name}
          WHERE place <= current_setting('prefix.${name}')::int`);
      await this.#postgres.query(
        `COPY all_${name} (${namesIn(table).join()}) FROM '/dev/blob' (FORMAT csv, HEADER)`,
        [],
        {
          blob: new Blob([csvOf(table)]),
        },
      );
    }
  }

  /** The answer over the prefixes that the sources report, or with none given, over whole tables. */
  async answer(sql: string, sources?: Snapshot['sources']): Promise<string[]> {
    const settings = this.#tables.map(({ name, rows }) => {
      const source = sources?.find((each) => new RegExp(`\\b${name}(\\.\\w+|_rows)$`).test(each.name));
      return `SET prefix.${name} = ${source?.rows ?? rows.length};`;
    });
    const results = await this.#postgres.exec(`${settings.join('')} ${sql}`);
    return results[results.length - 1].rows.map(spelt);
  }

  close(): Promise<void> {
    return this.#postgres.close();
  }
}

function namesIn({ columns }: Table): string[] {
  return columns.split(', ').map((column) => column.split(' ')[0]);
}

export function csvOf(table: Table): string {
  const field = (cell: string | null): string =>
    cell !== null && /[",\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : (cell ?? '');
  return [namesIn(table), ...table.rows].map((cells) => `${cells.map(field).join()}\n`).join('');
}

/** A row of either engine in one spelling, in which a number has no trailing zeros. */
export function spelt(row: object): string {
  const cells = Object.values(row).map((cell) => String(cell).replace(/^(-?\d+)(?:\.0*|(\.\d*?)0+)$/, '$1$2'));
  return JSON.stringify(cells).replaceAll('"', '');
}
