import {
  COVERED,
  SchemaChange,
  type Coverage,
  type Relation,
  type ScanRequest,
  type SourceContext,
  type Transfer,
} from '../catalog/source.ts';
import type { Batch } from '../data/batch.ts';
import { withScratch } from '../data/scratch.ts';
import type { Field } from '../data/types.ts';
import { describeDialect, describeSpelling, misfitOf } from '../formats/csv/explain.ts';
import { hasSpareFields } from '../formats/csv/scanner.ts';
import { createDecoder, mergeLayouts, survey } from '../formats/format.ts';
import { readAlike } from '../formats/inference.ts';
import type { Decoder, Example, Fault, Layout, Widened } from '../formats/layout.ts';
import { fileChanged } from '../io/input.ts';
import type { Resource } from '../io/resource.ts';
import { blame, checkInput, naming } from './blame.ts';
import { awaitMore, gridStop, RecordCursor, type Sizes } from './record-cursor.ts';
import type { Sample } from './sample.ts';

/** A CSV or JSON file as one query sees it. What it learns of the columns, by any route, only ever widens them. */
export class FileRelation implements Relation {
  readonly name: string;
  readonly resource: Resource;
  readonly sizes: Sizes;
  readonly #context: SourceContext;
  readonly #recordBytes: number;
  /** Where the batches of a stream have ended. Chance decides that once, and later scans follow. */
  readonly #cuts: number[] = [];
  /** Each survey goes on from where the last one stopped. Undefined if the sample left nothing to survey. */
  readonly #surveyor: RecordCursor | undefined;
  /** By column, in the file's order, and with the file's own lines. */
  readonly #examples = new Map<string, Example[]>();
  readonly #lineOf: (line: number) => number;
  #layout: Layout;
  /** A glob asks each of its files for its columns several times. */
  #described: { readonly layout: Layout; readonly fields: readonly Field[] } | undefined;
  #allKeysSeen: boolean;
  #furthest = 0;

  /** `lineOf` gives the line or row that the user knows, if the bytes were made from something else. */
  constructor(
    resource: Resource,
    sample: Sample,
    sizes: Sizes,
    context: SourceContext,
    lineOf = (line: number) => line,
  ) {
    this.name = context.name;
    this.resource = resource;
    this.sizes = sizes;
    this.#context = context;
    this.#recordBytes = sample.recordBytes;
    this.#surveyor = sample.whole ? undefined : new RecordCursor(resource.input, sample.layout.start);
    this.#layout = sample.layout;
    this.#allKeysSeen = sample.whole;
    this.#lineOf = lineOf;
    this.#remember(sample.examples, 0);
  }

  get layout(): Layout {
    return this.#layout;
  }

  get columns(): readonly Field[] {
    const { dialect, columns } = this.#layout;
    if (this.#described?.layout === this.#layout) return this.#described.fields;
    const fields = columns.map((column) => {
      const { name, type, declared } = column;
      if (dialect.format !== 'csv' || type !== 'text' || declared) return { name, type };
      const misfit = misfitOf(column, this.#examples.get(name) ?? [], dialect);
      return { name, type, misfit: misfit && { ...misfit, source: this.name } };
    });
    this.#described = { layout: this.#layout, fields };
    return fields;
  }

  get mayGrow(): boolean {
    const { dialect, columns } = this.#layout;
    return !this.#allKeysSeen && (dialect.format === 'json' || hasSpareFields(dialect, columns));
  }

  /** A sample waits for a record, so it has none only if the file has none. A CSV header gives columns all the same. */
  get blank(): boolean {
    return this.#layout.dialect.format === 'json' && this.#recordBytes === 0;
  }

  get local(): boolean {
    return this.resource.local;
  }

  get estimatedRows(): number | undefined {
    const { input, transfer } = this.resource;
    // The rest is taken to inflate as much as what has arrived.
    const size = input.ended ? input.size : transfer.totalBytes && (transfer.totalBytes * input.size) / transfer.bytes;
    if (size === undefined) return undefined;
    return this.#recordBytes === 0 ? 0 : Math.round((size - this.#layout.start) / this.#recordBytes);
  }

  get transfer(): Transfer {
    const { plainFile, transfer, input } = this.resource;
    return plainFile === undefined ? transfer : { ...transfer, bytes: Math.min(this.#furthest, input.size) };
  }

  detected(name: string): { spelling: string; layout: string } {
    const { dialect, columns } = this.#layout;
    const column = columns.find((each) => each.name === name);
    if (dialect.format !== 'csv' || column === undefined) return { spelling: '', layout: '' };
    const spelling = describeSpelling(column, this.#examples.get(name) ?? [], dialect);
    return { spelling, layout: describeDialect({ ...dialect, skipped: this.#lineOf(dialect.skipped + 1) - 1 }) };
  }

  scan(request: ScanRequest, signal: AbortSignal): AsyncIterable<Batch | Coverage> {
    // Not in the generator, which starts only when it is first read: the layout may have widened by then.
    return this.#scan(createDecoder(this.#layout, request.columns, request.watchNewColumns), request, signal);
  }

  async *#scan(decoder: Decoder, request: ScanRequest, signal: AbortSignal): AsyncGenerator<Batch | Coverage> {
    const { input, plainFile } = this.resource;
    const cursor = new RecordCursor(input, this.#layout.start);
    const cuts = this.#cuts;
    let cut = 0;
    while (!cursor.done) {
      await this.#whenReady(cursor, signal);
      const start = cursor.position;
      const stop = plainFile ? gridStop(start, this.sizes) : (cuts.at(cut) ?? start + this.sizes.batchBytes);
      const result = naming(this.name, () => cursor.step(stop, (bytes, window) => decoder.decode(bytes, window)));
      if (result.kind !== 'decoded') this.fail(result, cursor.lines);
      if (plainFile === undefined && cursor.position >= (cuts.at(cut) ?? start + 1)) cuts[cut++] ??= cursor.position;
      this.reach(cursor.position);
      if (result.batch.length > 0) yield result.batch;
    }
    this.finish(request.watchNewColumns);
    yield COVERED;
  }

  async survey(wait: boolean): Promise<boolean> {
    const cursor = this.#surveyor;
    if (cursor === undefined) return false;
    const { host, signal } = this.#context;
    const before = this.#layout.columns;
    const arrived = this.resource.input.size;
    const more = (): boolean => wait || (cursor.ready && cursor.position + cursor.unfinished <= arrived);
    while (!cursor.done && more()) {
      await this.#whenReady(cursor, signal);
      if (cursor.done) break;
      const { lines } = cursor;
      const stop = cursor.position + this.sizes.batchBytes;
      const result = naming(this.name, () =>
        withScratch(() => cursor.step(stop, (bytes, window) => survey(this.#layout, bytes, window))),
      );
      if (result.kind !== 'surveyed') {
        if (wait) this.fail(result, lines);
        // The query may never need to read this far. If it does, its scan will say what is wrong.
        break;
      }
      this.#layout = result.layout;
      this.#remember(result.examples, lines);
      await host.clock.breathe();
    }
    if (cursor.done) this.finish(true);
    const after = this.#layout.columns;
    return after.length > before.length || after.some((column, index) => !readAlike(before[index], column));
  }

  widen(layout: Layout): void {
    this.#layout = mergeLayouts(this.#layout, layout);
  }

  /** Notes that the records before `position` have been read. */
  reach(position: number): void {
    this.#furthest = Math.max(this.#furthest, position);
  }

  /** Notes that every record has been read. */
  finish(watchedNewColumns: boolean): void {
    this.#checkUnchanged();
    this.#allKeysSeen ||= watchedNewColumns;
  }

  /** Throws for what stopped a decoder that began `lines` line breaks past the first boundary. */
  fail(problem: Widened | Fault, lines: number): never {
    this.#checkUnchanged();
    const line = this.#lineOf(this.#layout.line + lines + problem.line);
    if (problem.kind === 'fault') throw blame(problem, this.name, line);
    this.widen(problem.layout);
    this.#remember(problem.examples, lines);
    const { dialect, columns } = this.#layout;
    const { name, type } = columns.find((column) => column.name === problem.column.name) ?? problem.column;
    const hint =
      dialect.format === 'json'
        ? 'Declare its type with the columns option of read_json.'
        : 'Declare its type with the columns option of read_csv, or its spelling with decimal or date_format.';
    throw new SchemaChange({ name, type }, line, hint);
  }

  /** Their lines count from `lines` line breaks past the first boundary. */
  #remember(examples: readonly Example[], lines: number): void {
    this.#described = undefined;
    for (const example of examples) {
      const line = this.#lineOf(this.#layout.line + lines + example.line);
      const known = [...(this.#examples.get(example.column) ?? []), { ...example, line }];
      this.#examples.set(
        example.column,
        known.toSorted((a, b) => a.line - b.line),
      );
    }
  }

  #checkUnchanged(): void {
    this.#context.signal.throwIfAborted();
    if (this.resource.plainFile?.changed() === true) throw blame(fileChanged(), this.name);
  }

  async #whenReady(cursor: RecordCursor, signal: AbortSignal): Promise<void> {
    const { input } = this.resource;
    await awaitMore(input, cursor.position, cursor.unfinished, signal);
    signal.throwIfAborted();
    this.#context.signal.throwIfAborted();
    if (!cursor.ready) checkInput(input, this.name, cursor.position, this.#layout.line + cursor.lines);
  }
}
