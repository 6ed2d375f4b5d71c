/** Decoding and surveying, for either format: scan the records, then read or fit each column. */
import { Batch } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { ColumnReader, type Fit } from './columns.ts';
import { CsvScanner, spareColumn } from './csv/scanner.ts';
import { newColumn, withColumns } from './inference.ts';
import { JsonScanner } from './json/scanner.ts';
import { linesBefore } from './kernels/kernels.ts';
import type { Column, Decoded, Decoder, Example, Fault, Layout, Surveyed, Widened, Window } from './layout.ts';
import type { Scan, Scanner } from './scanner.ts';

/** A survey goes in steps: the types soon settle, and V8 can optimise a kernel only between calls. */
const SURVEY_STEP_BYTES = 64 << 10;

function scannerOf(layout: Layout, columns: readonly Column[], watchNewColumns: boolean): Scanner {
  const { dialect } = layout;
  return dialect.format === 'csv'
    ? new CsvScanner(dialect, layout.columns, columns, watchNewColumns)
    : new JsonScanner(dialect, layout.columns, columns, watchNewColumns);
}

export class RecordDecoder implements Decoder {
  readonly #layout: Layout;
  readonly #watchNewColumns: boolean;
  /** The wanted columns, each once. */
  readonly #columns: readonly Column[];
  /** Which of those each column of a batch is. */
  readonly #order: readonly number[];
  readonly #scanner: Scanner;

  constructor(layout: Layout, wanted: readonly string[], watchNewColumns: boolean) {
    const names = new Set(wanted);
    this.#layout = layout;
    this.#watchNewColumns = watchNewColumns;
    this.#columns = layout.columns.filter(({ name }) => names.has(name));
    const indexes = new Map(this.#columns.map(({ name }, index) => [name, index]));
    this.#order = wanted.map((name) => indexes.get(name) ?? notInLayout(name));
    this.#scanner = scannerOf(layout, this.#columns, watchNewColumns);
  }

  decode(bytes: Uint8Array, window: Window): Decoded | Widened | Fault {
    const scan = this.#scanner.scan(bytes, window);
    if (scan.kind === 'fault') return scan;
    if (scan.newKeys.size > 0) return this.#widen(bytes, window);
    const vectors = new ColumnReader(this.#layout, bytes, scan).readAll(this.#columns, this.#scanner.cells);
    if (vectors === undefined) return this.#widen(bytes, window);
    if (!Array.isArray(vectors)) return vectors;
    const columns = this.#order.map((index) => vectors[index]);
    return { kind: 'decoded', batch: Batch.of(scan.rows, columns), consumed: scan.consumed, lines: scan.lines };
  }

  #widen(bytes: Uint8Array, window: Window): Widened | Fault {
    const fitted = fitColumns(this.#layout, this.#columns, this.#watchNewColumns, bytes, window);
    if (fitted.kind === 'fault') return fitted;
    const { column, position } = fitted.fits.reduce((a, b) => (b.position < a.position ? b : a));
    const { name, type } = column;
    const examples = fitted.fits.flatMap((fit) => fit.examples);
    return {
      kind: 'widened',
      layout: fitted.layout,
      examples,
      column: { name, type },
      line: linesBefore(bytes, position),
    };
  }
}

function notInLayout(name: string): never {
  throw new EddylineError(SqlState.internalError, `internal error: column "${name}" is not in the layout`);
}

interface Fitted {
  readonly kind: 'fitted';
  readonly layout: Layout;
  readonly fits: readonly Fit[];
  readonly scan: Scan;
}

/** Widens some of a layout's columns, and any new ones, to fit the records in a window. */
function fitColumns(
  layout: Layout,
  columns: readonly Column[],
  watchNewColumns: boolean,
  bytes: Uint8Array,
  window: Window,
): Fitted | Fault {
  const { dialect } = layout;
  // In CSV even a declared column has its spelling to be found.
  let inferred = columns.filter(({ declared }) => !declared || dialect.format === 'csv');
  let scanner = scannerOf(layout, inferred, watchNewColumns);
  let scan = scanner.scan(bytes, window);
  if (scan.kind === 'fault') return scan;
  const { newKeys } = scan;
  if (newKeys.size > 0) {
    const added = Array.from(newKeys.keys(), (key) =>
      dialect.format === 'csv' ? spareColumn(dialect, key) : newColumn(key),
    );
    inferred = [...inferred, ...added];
    scanner = scannerOf(layout, inferred, false);
    scan = scanner.scan(bytes, window);
    if (scan.kind === 'fault') return scan;
  }

  const reader = new ColumnReader(layout, bytes, scan);
  const fits = inferred.map((column, index) => {
    const fit = reader.fit(column, scanner.cells[index]);
    return { ...fit, position: newKeys.get(column.name) ?? fit.position };
  });
  const widened = fits.map(({ column }) => column);
  return { kind: 'fitted', layout: withColumns(layout, widened), fits, scan };
}

/** Widens every column, and adds new ones, to fit the records that `decode` would take. Or widens `only` some. */
export function survey(
  layout: Layout,
  bytes: Uint8Array,
  { stop, first, last }: Window,
  only?: (column: Column) => boolean,
): Surveyed | Fault {
  const examples: Example[] = [];
  const end = Math.min(stop, bytes.length);
  let [consumed, lines, rows] = [0, 0, 0];
  for (;;) {
    const step = { stop: Math.min(end - consumed, SURVEY_STEP_BYTES), first: first && consumed === 0, last };
    const fitted = fitColumns(
      layout,
      only ? layout.columns.filter(only) : layout.columns,
      !only,
      bytes.subarray(consumed),
      step,
    );
    if (fitted.kind === 'fault') return { ...fitted, line: lines + fitted.line };
    layout = fitted.layout;
    for (const each of fitted.fits.flatMap((fit) => fit.examples)) examples.push({ ...each, line: lines + each.line });
    consumed += fitted.scan.consumed;
    lines += fitted.scan.lines;
    rows += fitted.scan.rows;
    if (consumed >= end || fitted.scan.consumed < step.stop)
      return { kind: 'surveyed', layout, examples, consumed, lines, rows };
  }
}
