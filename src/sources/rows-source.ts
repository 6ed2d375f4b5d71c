/** Row objects from the user's program, as a table. */
import {
  COVERED,
  SchemaChange,
  type Coverage,
  type Relation,
  type ScanRequest,
  type Source,
  type SourceContext,
} from '../catalog/source.ts';
import { Batch } from '../data/batch.ts';
import type { Field, Type } from '../data/types.ts';
import type { Vector } from '../data/vector.ts';
import { blamed, naming } from './blame.ts';
import { openWithLifetime } from './lifetime.ts';
import { arrayPages, iterablePages, type Page, type Pages } from './row-pages.ts';
import { cellsOf, cellVector, kindOf, kindsOf, plainNumbers, typeOfKinds, type Row } from './row-values.ts';

const HINT = 'Give the first row every column, each with a value of the type that it will keep.';

/** Each query reads `rows` afresh. An item is a row, or an array of rows. */
export function rowsSource(rows: Iterable<object> | AsyncIterable<object>): Source {
  return { open: (context) => openWithLifetime(context, (own) => open(rows, own)) };
}

async function open(rows: Iterable<object> | AsyncIterable<object>, context: SourceContext): Promise<Relation> {
  const array = Array.isArray(rows) ? copyOf(rows) : undefined;
  const pages = array === undefined ? naming(context.name, () => iterablePages(rows, context)) : arrayPages(array);
  const relation = new RowsRelation(pages, !(Symbol.asyncIterator in rows), array?.length, context);
  await relation.surveyPage();
  return relation;
}

/** Every scan must give the same rows, whatever the program does to its array meanwhile. */
function copyOf(items: readonly unknown[]): unknown[] {
  return Array.isArray(items[0]) ? items.flat() : items.slice();
}

/** The kinds of value that each column has shown, in order of first appearance. */
type Kinds = ReadonlyMap<string, number>;

class RowsRelation implements Relation {
  readonly local: boolean;
  readonly estimatedRows: number | undefined;
  readonly #pages: Pages;
  readonly #context: SourceContext;
  readonly #kinds = new Map<string, number>();
  /** The position of the first page not yet surveyed. */
  #surveyed = 0;
  #allKeysSeen = false;

  constructor(pages: Pages, local: boolean, estimatedRows: number | undefined, context: SourceContext) {
    this.local = local;
    this.estimatedRows = estimatedRows;
    this.#pages = pages;
    this.#context = context;
  }

  get columns(): readonly Field[] {
    return [...this.#kinds.keys()].map((name) => ({ name, type: typeIn(this.#kinds, name) }));
  }

  get mayGrow(): boolean {
    return !this.#allKeysSeen && !(this.#pages.ended && this.#surveyed === this.#pages.arrived);
  }

  /** Opening waits for a page, so this is known from the start. */
  get blank(): boolean {
    return this.#pages.ended && this.#pages.arrived === 0;
  }

  scan(request: ScanRequest, signal: AbortSignal): AsyncIterable<Batch | Coverage> {
    // Not in the generator, which starts only when it is first read: the columns may have widened by then.
    return this.#scan(new Map(this.#kinds), request, signal);
  }

  async *#scan(known: Kinds, request: ScanRequest, signal: AbortSignal): AsyncGenerator<Batch | Coverage> {
    let count = 0;
    for (let page = await this.#read(0, signal); page !== undefined; page = await this.#read(page.next, signal)) {
      const { rows } = page;
      const first = count + 1;
      if (request.watchNewColumns) this.#checkKeys(rows, first, known);
      const columns = naming(this.#context.name, () =>
        request.columns.map((name) => this.#column(rows, first, name, known)),
      );
      count += rows.length;
      yield Batch.of(rows.length, columns);
    }
    this.#allKeysSeen ||= request.watchNewColumns;
    yield COVERED;
  }

  async survey(wait: boolean): Promise<boolean> {
    const before = this.columns;
    const end = wait ? Infinity : this.#pages.arrived;
    while (this.#surveyed < end && (await this.surveyPage())) await this.#context.host.clock.breathe();
    return this.columns.some(({ type }, index) => type !== before.at(index)?.type);
  }

  /** Widens the columns to fit one more page. Resolves to whether there was one. */
  async surveyPage(): Promise<boolean> {
    const page = await this.#read(this.#surveyed, this.#context.signal);
    if (page === undefined) return false;
    this.#learn(page.rows);
    this.#surveyed = Math.max(this.#surveyed, page.next);
    return true;
  }

  async #read(position: number, signal: AbortSignal): Promise<Page | undefined> {
    signal.throwIfAborted();
    try {
      return await this.#pages.read(position, signal);
    } catch (error) {
      signal.throwIfAborted();
      this.#context.signal.throwIfAborted();
      throw blamed(error, this.#context.name);
    }
  }

  #learn(rows: readonly Row[]): void {
    const kinds = this.#kinds;
    for (const row of rows) {
      for (const name of Object.keys(row)) kinds.set(name, (kinds.get(name) ?? 0) | kindOf(row[name]));
    }
  }

  /** `first` is the number of the first of the rows. */
  #checkKeys(rows: readonly Row[], first: number, known: Kinds): void {
    for (let i = 0; i < rows.length; i++) {
      for (const name of Object.keys(rows[i])) if (!known.has(name)) this.#change(rows, name, first + i);
    }
  }

  #column(rows: readonly Row[], first: number, name: string, known: Kinds): Vector {
    const type = typeIn(known, name);
    const numbers = plainNumbers(rows, name, type);
    if (numbers !== undefined) return numbers;
    const cells = cellsOf(rows, name);
    const fits = (kinds: number): boolean => typeOfKinds((known.get(name) ?? 0) | kinds) === type;
    const kinds = kindsOf(cells);
    if (fits(kinds)) return cellVector(cells, type);
    // Here too, since a getter on a prototype is among no row's own keys.
    this.#kinds.set(name, (this.#kinds.get(name) ?? 0) | kinds);
    return this.#change(rows, name, first + cells.findIndex((cell) => !fits(kindOf(cell))));
  }

  #change(rows: readonly Row[], name: string, line: number): never {
    this.#learn(rows);
    throw new SchemaChange({ name, type: typeIn(this.#kinds, name) }, line, HINT);
  }
}

function typeIn(kinds: Kinds, name: string): Type {
  return typeOfKinds(kinds.get(name) ?? 0);
}
