/** The records that a query has fetched from an API. They stay as JSON, so that any plan can decode them afresh. */
import { SchemaChange, type SourceContext } from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { EddylineError } from '../../data/errors.ts';
import { withScratch } from '../../data/scratch.ts';
import type { Field } from '../../data/types.ts';
import { decodeUtf8 } from '../../data/utf8.ts';
import { createDecoder, survey, type Fault, type Layout, type Window } from '../../formats/format.ts';
import { onAbort } from '../../io/abort.ts';
import { ByteLog } from '../../io/byte-log.ts';
import { JsonNode } from './json-node.ts';
import { JSON_LINES, jsonLines } from './page.ts';

const HINT = 'Declare its type under columns in the catalog.';

/** Some records, one a line. */
export interface Span {
  readonly position: number;
  readonly length: number;
  /** The number of the first of them, among all that were fetched. */
  readonly first: number;
}

/** Who knows the table's columns. They only ever widen. */
export interface Columns {
  readonly layout: Layout;
  /** Whether a record can bring a new one. */
  readonly mayGrow: boolean;
  widen(layout: Layout): void;
}

export class RecordStore {
  readonly #columns: Columns;
  readonly #log: ByteLog;
  readonly #signal: AbortSignal;
  readonly #unsurveyed = new Set<Span>();
  #count = 0;

  constructor(columns: Columns, { host, budget, signal }: SourceContext) {
    this.#columns = columns;
    this.#log = new ByteLog(host, budget);
    this.#signal = signal;
    onAbort(signal, () => this.#log.close());
  }

  get count(): number {
    return this.#count;
  }

  add(records: readonly string[]): Span {
    this.#signal.throwIfAborted();
    const bytes = jsonLines(records);
    const span = { position: this.#log.size, length: bytes.length, first: this.#count + 1 };
    this.#log.append(bytes);
    this.#count += records.length;
    if (records.length > 0) this.#unsurveyed.add(span);
    return span;
  }

  /** Throws SchemaChange if the `planned` columns are no longer the table's, or do not fit the records. */
  decode(span: Span, planned: readonly Field[], watchNewColumns: boolean): Batch {
    const layout = this.#layout;
    for (const { name, type } of planned) {
      const now = layout.columns.find((column) => column.name === name);
      if (now !== undefined && now.type !== type) throw new SchemaChange({ name, type: now.type }, span.first, HINT);
    }
    const names = planned.map(({ name }) => name);
    const result = createDecoder(layout, names, watchNewColumns).decode(...this.#read(span));
    if (result.kind === 'decoded') return result.batch;
    if (result.kind === 'fault') throw errorOf(result, span);
    this.#columns.widen(result.layout);
    this.#survey(span);
    throw new SchemaChange(result.column, span.first + result.line, HINT);
  }

  /** Whether some record has a member of that name, if only a null one. A bare value is its own only column. */
  carries(span: Span, name: string): boolean {
    const records = decodeUtf8(this.#read(span)[0]).split('\n').slice(0, -1);
    return records.map((json) => new JsonNode(json)).some((node) => node.kind !== 'object' || node.children.has(name));
  }

  /** Widens the columns to fit every record so far. */
  survey(): void {
    for (const span of this.#unsurveyed) this.#survey(span);
  }

  #survey(span: Span): void {
    const result = withScratch(() => survey(this.#layout, ...this.#read(span)));
    if (result.kind === 'fault') throw errorOf(result, span);
    this.#columns.widen(result.layout);
    this.#unsurveyed.delete(span);
  }

  get #layout(): Layout {
    return { ...this.#columns.layout, dialect: JSON_LINES.dialect };
  }

  #read({ position, length }: Span): [Uint8Array, Window] {
    this.#signal.throwIfAborted();
    const bytes = new Uint8Array(length);
    this.#log.read(bytes, position);
    return [bytes, { stop: length, first: true, last: true }];
  }
}

function errorOf({ code, message, hint, line }: Fault, { first }: Span): EddylineError {
  return new EddylineError(code, `in record ${first + line}, ${message}`, { hint });
}
