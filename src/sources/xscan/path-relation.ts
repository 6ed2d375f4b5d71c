import {
  COVERED,
  SchemaChange,
  type Coverage,
  type Relation,
  type ScanRequest,
  type Transfer,
} from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { widen } from '../../formats/inference.ts';
import { MAX_COLUMNS } from '../../formats/json/levels.ts';
import { NESTED, TEXT } from '../../formats/kernels/abi.ts';
import { linesBefore } from '../../formats/kernels/kernels.ts';
import type { Fault } from '../../formats/layout.ts';
import { fileChanged, type Input } from '../../io/input.ts';
import type { Resource } from '../../io/resource.ts';
import { blame, blamed, checkInput } from '../blame.ts';
import type { Combinable } from '../combine.ts';
import type { ReadContext } from '../readers/reader.ts';
import { awaitMore, type RecordCursor } from '../record-cursor.ts';
import { Pass, type Document } from './pass.ts';
import { sameColumn, type PathColumn, type PathSchema } from './schema.ts';

/** How long a slow source has, after its first row, to show more. */
const SAMPLE_MS = 50;
/** How many samples' worth of a local XML file is surveyed before its first row: under a second's work. */
const SAMPLES_AHEAD = 8;
/** A survey goes in small steps, since it reads one again for each column that widens. */
const SURVEY_BYTES = 64 << 10;
/** After so many bytes without a batch, other work has a turn. */
const BREATH_BYTES = 4 << 20;

/**
 * The rows along a path in a document. Any pass may learn more of the columns, but a plan is made from those last
 * published, and a scan stops only for a change that touches what its plan uses.
 */
export class PathRelation implements Relation, Document {
  readonly input: Input;
  readonly start: number;
  readonly schema: PathSchema;
  readonly batchBytes: number;
  readonly local: boolean;
  readonly #resource: Resource;
  readonly #context: ReadContext;
  /** Each survey goes on from where the last one stopped. */
  readonly #surveyor: Pass;
  #surveyedRows = 0;
  #published: readonly PathColumn[] = [];
  #allSeen = false;
  #mayGrow = true;
  #furthest = 0;
  #sinceBreath = 0;

  private constructor(resource: Resource, start: number, schema: PathSchema, context: ReadContext) {
    this.input = resource.input;
    this.start = start;
    this.schema = schema;
    this.batchBytes = context.sizes.batchBytes;
    this.local = resource.local;
    this.#resource = resource;
    this.#context = context;
    this.#surveyor = new Pass(this, { wanted: [], learn: 'types', check: () => {} });
  }

  /** Reads as far as the first row, and a sample beyond it. */
  static async open(resource: Resource, start: number, schema: PathSchema, context: ReadContext): Promise<Relation> {
    const relation = new PathRelation(resource, start, schema, context);
    const { input, local } = resource;
    const { host, signal, sizes } = context;
    const { cursor } = relation.#surveyor;
    while (!cursor.done && relation.#surveyedRows === 0) await relation.#surveyStep();
    const [deadline, end] = [host.clock.now() + SAMPLE_MS, cursor.position + sizes.sampleBytes];
    while (!cursor.done && cursor.position < end) {
      if (!local && !cursor.ready) {
        await input.wait(input.size + 1, signal, Math.max(0, deadline - host.clock.now()));
        if (!cursor.ready) break;
      }
      await relation.#surveyStep();
    }
    relation.#publish();
    return relation;
  }

  get columns(): readonly Combinable[] {
    return this.#published.map(({ name, type, hidden, repeats, inherited }) => ({
      name,
      type,
      ...(hidden && { hidden }),
      ...(repeats && { repeats }),
      ...(inherited && { inherited }),
    }));
  }

  get mayGrow(): boolean {
    return this.#mayGrow;
  }

  get blank(): boolean {
    return this.#surveyedRows === 0;
  }

  get estimatedRows(): number | undefined {
    const { input, transfer } = this.#resource;
    const size = input.ended ? input.size : transfer.totalBytes && (transfer.totalBytes * input.size) / transfer.bytes;
    return size && Math.round((size * this.#surveyedRows) / this.#surveyor.cursor.position);
  }

  get transfer(): Transfer {
    const { plainFile, transfer, input } = this.#resource;
    // A plain file's bytes are counted by their reader, which for XML is the parser.
    const counts = plainFile !== undefined && this.schema.document.format === 'json';
    return counts ? { ...transfer, bytes: Math.min(this.#furthest, input.size) } : transfer;
  }

  scan(request: ScanRequest, signal: AbortSignal): AsyncIterable<Batch | Coverage> {
    // Not in the generator, which starts only when it is first read: more may have been published by then.
    const planned = this.#published;
    const wanted = request.columns.map((name) => planned.find((column) => column.name === name) as PathColumn);
    const shown = new Set(planned.flatMap(({ name, hidden }) => (hidden ? [] : name)));
    const check = (columns: readonly PathColumn[]): void => {
      const byName = new Map(columns.map((column) => [column.name, column]));
      const changed = wanted.find((column) => !sameColumn(column, byName.get(column.name)));
      const added = request.watchNewColumns
        ? columns.find(({ name, hidden }) => !hidden && !shown.has(name))
        : undefined;
      if (request.watchNewColumns) this.#checkWidth();
      const column = changed ? (byName.get(changed.name) ?? changed) : added;
      if (column !== undefined) this.#planAgain(column);
    };
    return this.#scan(
      new Pass(this, { wanted, learn: request.watchNewColumns ? 'names' : 'nothing', check }),
      request,
      signal,
    );
  }

  async *#scan(pass: Pass, request: ScanRequest, signal: AbortSignal): AsyncGenerator<Batch | Coverage> {
    const { cursor } = pass;
    try {
      if (this.local && this.schema.document.format === 'xml' && request.limit === undefined) await this.#surveyAhead();
      while (!cursor.done) {
        // What is local comes at the pace of the processor, and is worth a full batch.
        if (this.local) await this.input.wait(cursor.position + this.batchBytes, signal);
        await this.ready(cursor, 1, signal);
        const slice = pass.step(cursor.position + this.batchBytes);
        this.#furthest = Math.max(this.#furthest, cursor.position);
        let given = 0;
        const settled = pass.settled(slice);
        if (settled < slice.rows) {
          if (!this.local && settled > 0) yield pass.complete(slice).slice(0, (given = settled));
          await pass.scout(signal);
        }
        const batch = pass.complete(slice).slice(given, slice.rows);
        if (batch.length > 0) yield batch;
      }
      this.#finish(request.watchNewColumns);
    } catch (error) {
      throw blamed(error, this.#context.name);
    }
    yield COVERED;
  }

  async survey(wait: boolean): Promise<boolean> {
    // A scan may have found a hidden column, and the name that the query awaits with it.
    if (wait && this.#publish()) return true;
    const { cursor } = this.#surveyor;
    const arrived = this.input.size;
    await this.#surveyWhile(() => wait || (cursor.ready && cursor.position + cursor.unfinished <= arrived), wait);
    return this.#publish();
  }

  /** Gives as text, as JSON or as arrays the columns that other files have made so, and so keeps their spelling. */
  keepSpelling(combined: readonly Combinable[]): void {
    const byName = new Map(combined.map((column) => [column.name, column]));
    for (const { name, field, inherited } of this.#published) {
      const column = byName.get(name);
      if (column === undefined || (inherited && !column.inherited)) continue;
      const { type, repeats } = column;
      if (field === undefined || (type !== 'text' && type !== 'json')) continue;
      field.column = widen(field.column, type === 'text' ? TEXT : NESTED);
      if (repeats === true && this.schema.document.format === 'xml') field.repeats = true;
    }
    this.#publish();
  }

  async ready(cursor: RecordCursor, line: number, signal: AbortSignal): Promise<void> {
    const { input } = this;
    const { host, name } = this.#context;
    if ((this.#sinceBreath += Math.min(this.batchBytes, input.size - cursor.position)) > BREATH_BYTES) {
      this.#sinceBreath = 0;
      await host.clock.breathe();
    }
    await awaitMore(input, cursor.position, cursor.unfinished, signal);
    signal.throwIfAborted();
    this.#context.signal.throwIfAborted();
    if (cursor.ready) return;
    // The XML rewriter places its own errors.
    if (input.failure?.source === name) throw input.failure;
    checkInput(input, name, cursor.position, line + cursor.lines);
  }

  /** It reads the document again up to there, so it is only for messages. */
  lineAt(offset: number): number {
    let line = 1;
    for (let start = 0; start < offset; start += this.batchBytes) {
      const end = Math.min(start + this.batchBytes, offset);
      const bytes = new Uint8Array(Math.min(end + 1, this.input.size) - start);
      this.input.read(bytes, start);
      line += linesBefore(bytes, end - start);
    }
    return line;
  }

  fail(fault: Fault, line: number): never {
    this.#checkUnchanged();
    throw blame(fault, this.#context.name, line);
  }

  /**
   * XML's optional and repeated children often turn up late, when `*` may have been printed. Nearly all the cost of
   * a look further on is the parsing, which the scan then need not do.
   */
  #surveyAhead(): Promise<void> {
    const end = SAMPLES_AHEAD * this.#context.sizes.sampleBytes;
    return this.#surveyWhile(() => this.#surveyor.cursor.position < end, false);
  }

  async #surveyWhile(more: () => boolean, strict: boolean): Promise<void> {
    try {
      while (!this.#surveyor.cursor.done && more()) await this.#surveyStep();
    } catch (error) {
      // The query may never need to read this far. If it does, its scan will say what is wrong.
      if (strict || !(error instanceof EddylineError)) throw blamed(error, this.#context.name);
    }
  }

  async #surveyStep(): Promise<void> {
    const pass = this.#surveyor;
    const { cursor } = pass;
    await this.ready(cursor, 1, this.#context.signal);
    if (cursor.done) return;
    const slice = pass.step(cursor.position + Math.min(SURVEY_BYTES, this.batchBytes));
    pass.complete(slice);
    this.#surveyedRows += slice.rows;
    if (!cursor.done) return;
    if (this.#surveyedRows === 0) this.schema.document.checkEmpty?.();
    this.#finish(true);
  }

  /** Returns whether anything has changed. */
  #publish(): boolean {
    const before = this.#published;
    const columns = (this.#published = this.schema.columns());
    this.#mayGrow = !this.#allSeen || this.schema.document.levels.some(({ overflowed }) => overflowed);
    return columns.some((column, i) => !sameColumn(column, before[i]) || column.hidden !== before[i].hidden);
  }

  #planAgain({ name, type, field }: PathColumn): never {
    this.#checkUnchanged();
    const meanings = new Map(this.#published.map((column) => [column.name, column.field]));
    this.#publish();
    const redefines = this.#published.some((column) => (meanings.get(column.name) ?? column.field) !== column.field);
    const reader = `read_${this.schema.document.format}`;
    const hint = `Name the columns that you want, and declare their types with the columns option of ${reader}.`;
    const [offset, lines] = field?.place ?? [0, 0];
    throw new SchemaChange({ name, type }, this.lineAt(offset) + lines, hint, redefines);
  }

  /** Fields past the limit are not columns, which `*` must not hide. */
  #checkWidth(): void {
    const level = this.schema.document.levels.find(
      ({ overflowed, repeats, hasRows }) => overflowed && repeats && hasRows,
    );
    if (level === undefined) return;
    const message = `${excerpt(level.name)} has more than ${MAX_COLUMNS} different fields`;
    throw new EddylineError(SqlState.limitExceeded, message, { hint: 'Name the columns that you want.' });
  }

  #finish(learntNames: boolean): void {
    this.#checkUnchanged();
    this.#allSeen ||= learntNames;
  }

  #checkUnchanged(): void {
    this.#context.signal.throwIfAborted();
    if (this.#resource.plainFile?.changed() === true) throw blame(fileChanged(), this.#context.name);
  }
}
