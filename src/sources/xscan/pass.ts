/** One pass through a document, a window at a time. Scans and surveys both move this way. */
import { Batch } from '../../data/batch.ts';
import { nullVector, gather, stringsOf, vectorOf, type TextVector, type Vector } from '../../data/vector.ts';
import { createDecoder } from '../../formats/format.ts';
import type { Ancestor } from '../../formats/json/ancestor.ts';
import type { Level, PathField } from '../../formats/json/levels.ts';
import { Walk, type Frame, type Interest } from '../../formats/json/walk.ts';
import { OPEN_BRACKET } from '../../formats/kernels/abi.ts';
import type { Decoded, Fault } from '../../formats/layout.ts';
import type { Input } from '../../io/input.ts';
import { RecordCursor } from '../record-cursor.ts';
import { AncestorRecords, type View } from './ancestor-records.ts';
import type { PathColumn, PathSchema } from './schema.ts';

/** The first look ahead goes this far, which is past the end of most ancestors. Each next one goes twice as far. */
const SCOUT_BYTES = 4 << 10;

/** What a pass needs from its relation. */
export interface Document {
  readonly input: Input;
  /** The offset of the first value, past any byte-order mark. */
  readonly start: number;
  readonly schema: PathSchema;
  readonly batchBytes: number;
  /** Resolves once a cursor, which began on `line`, has something new to look at. */
  ready(cursor: RecordCursor, line: number, signal: AbortSignal): Promise<void>;
  lineAt(offset: number): number;
  fail(fault: Fault, line: number): never;
}

interface Purpose {
  readonly wanted: readonly PathColumn[];
  /** What to learn of the fields that are not wanted. With `names`, ancestors' fields get their types too. */
  readonly learn: 'nothing' | 'names' | 'types';
  /** Called with the columns whenever they may have changed. It may throw. */
  check(columns: readonly PathColumn[]): void;
}

/** The rows of one window. */
export interface Slice extends View {
  readonly walk: Walk;
  readonly rows: number;
  readonly own: ReadonlyMap<PathField, Vector>;
}

/** The fields of a level's ancestors, with a last row of NULLs. */
interface Table {
  readonly ancestors: readonly Ancestor[];
  /** How many values the first ancestor had. */
  readonly values: number;
  readonly vectors: ReadonlyMap<PathField, Vector>;
}

export class Pass {
  readonly cursor: RecordCursor;
  readonly #document: Document;
  readonly #schema: PathSchema;
  readonly #purpose: Purpose;
  readonly #interest: Interest;
  readonly #records: AncestorRecords;
  readonly #tables = new Map<Level, Table>();
  #frames: readonly Frame[] = [];
  #columns: readonly PathColumn[];

  constructor(document: Document, purpose: Purpose) {
    const { input, start, schema } = document;
    this.cursor = new RecordCursor(input, start);
    this.#document = document;
    this.#schema = schema;
    this.#purpose = purpose;
    const wanted = new Set(purpose.wanted.flatMap(({ field }) => field ?? []));
    this.#interest = { wanted, others: purpose.learn !== 'nothing' };
    this.#records = new AncestorRecords(input, schema.document.format === 'xml');
    this.#columns = schema.columns();
  }

  /** Reads the rows' own fields, up to about `stop`. */
  step(stop: number): Slice {
    const { cursor } = this;
    const { rows, document } = this.#schema;
    const { learn, wanted } = this.#purpose;
    // A key that turns up in the rows takes its name from any other field.
    const watch = learn !== 'nothing' || wanted.some(({ field, name }) => field?.level !== rows || field.key !== name);
    const offset = cursor.position;
    for (;;) {
      const declared = this.#schema.declarations(this.#columns);
      const all = [...rows.fields.values()];
      const fields = all.filter((field) =>
        learn === 'types' ? !declared.has(field) : this.#interest.wanted.has(field),
      );
      const layout = this.#schema.layoutOf(all.map((field) => declared.get(field) ?? field.column));
      const decoder = createDecoder(layout, keysOf(fields), watch);
      const walk = new Walk(document.root, this.#frames, offset, this.#interest, false);
      let bytes: Uint8Array = new Uint8Array();
      const result = cursor.step(stop, (given, window) => decoder.decode((bytes = given), { ...window, walk }));
      if (result.kind === 'fault') this.#document.fail(result, 1 + cursor.lines + result.line);
      if (result.kind === 'widened') {
        // The check comes once the window is decoded, so that one new plan serves for all that it shows.
        this.#schema.widen(rows, result.layout, [offset, result.line]);
        this.#columns = this.#schema.columns();
        continue;
      }
      this.#frames = walk.frames;
      const own = new Map(fields.map((field, i) => [field, result.batch.column(i)]));
      if (document.format === 'xml') noteLists(own, offset);
      this.#refresh();
      return { bytes, offset, walk, rows: result.batch.length, own };
    }
  }

  /** How many of a slice's rows have all that is wanted of their ancestors. */
  settled({ walk, offset, rows }: Slice): number {
    const waiting = this.#waiting(walk.frames);
    return waiting === undefined ? rows : waiting.offset < offset ? 0 : waiting.rowsBefore;
  }

  /**
   * Reads ahead until the open ancestors have shown their wanted fields, or ended. The rows in between are not kept:
   * the pass comes to them in its own time, in the file or the spool.
   */
  async scout(signal: AbortSignal): Promise<void> {
    const { input, start, batchBytes } = this.#document;
    const cursor = new RecordCursor(input, start, this.cursor.position);
    const decoder = createDecoder(this.#schema.layoutOf([]), [], false);
    const line = 1 + this.cursor.lines;
    let frames = this.#frames;
    for (let size = SCOUT_BYTES; this.#waiting(this.#frames) !== undefined; size *= 2) {
      await this.#document.ready(cursor, line, signal);
      const walk = new Walk(this.#schema.document.root, frames, cursor.position, this.#interest, true);
      const stop = cursor.position + Math.min(size, batchBytes);
      const result = cursor.step(stop, (bytes, window) => decoder.decode(bytes, { ...window, walk }));
      if (result.kind === 'fault') this.#document.fail(result, line + cursor.lines + result.line);
      frames = walk.frames;
    }
    this.#refresh();
  }

  /** Reads the ancestors' fields, as far as they are known, and gives the wanted columns of all the slice's rows. */
  complete(slice: Slice): Batch {
    const { walk, rows } = slice;
    const vectors = new Map(slice.own);
    for (const level of new Set(walk.ancestors.map((ancestor) => ancestor.level))) {
      const table = this.#table(level, slice);
      if (table.vectors.size === 0) continue;
      const picks = new Int32Array(rows);
      for (let run = 0, row = 0; run < walk.runs.length; run++) {
        const pick = walk.runs[run]?.at(level)?.row ?? table.ancestors.length;
        for (const end = walk.runEnds[run]; row < end; row++) picks[row] = pick;
      }
      for (const [field, vector] of table.vectors) vectors.set(field, gather(vector, picks));
    }
    const columns = this.#purpose.wanted.map(({ field, type, repeats }) => {
      const vector = field && vectors.get(field);
      if (vector === undefined) return nullVector(type, rows);
      return repeats && type === 'json' && field?.level === this.#schema.rows ? asLists(vector as TextVector) : vector;
    });
    return Batch.of(rows, columns);
  }

  /** The outermost open ancestor that has rows, and may yet give them something. */
  #waiting(frames: readonly Frame[]): Ancestor | undefined {
    const wanted = [...this.#interest.wanted];
    const open = frames.at(-1)?.ancestor?.lineage();
    return open?.find((ancestor) => ancestor.hasRows && wanted.some((field) => ancestor.awaits(field)));
  }

  #table(level: Level, slice: Slice): Table {
    const { wanted, others } = this.#interest;
    const declared = this.#schema.declarations(this.#columns);
    const fields = [...level.fields.values()].filter((field) => wanted.has(field) || (others && !declared.has(field)));
    if (fields.length === 0) return { ancestors: [], values: 0, vectors: new Map() };
    const ancestors = slice.walk.ancestors.filter((ancestor) => ancestor.level === level);
    const { values } = ancestors[0];
    // An envelope lasts for many windows, and may be large.
    const known = this.#tables.get(level);
    const lone = ancestors.length === 1 && known?.ancestors.length === 1 && known.ancestors[0] === ancestors[0];
    if (lone && known.values === values) return known;

    for (let row = 0; row < ancestors.length; row++) ancestors[row].row = row;
    const { batch } = this.#decode(level, fields, this.#records.write(ancestors, fields, wanted, slice));
    const vectors = new Map(fields.flatMap((field, i) => (wanted.has(field) ? [[field, batch.column(i)]] : [])));
    const table = { ancestors, values, vectors };
    this.#tables.set(level, table);
    return table;
  }

  #decode(level: Level, fields: readonly PathField[], records: Uint8Array): Decoded {
    const declared = this.#schema.declarations(this.#columns);
    for (;;) {
      const layout = this.#schema.layoutOf(fields.map((field) => declared.get(field) ?? field.column));
      const window = { stop: records.length, first: true, last: true };
      const result = createDecoder(layout, keysOf(fields), false).decode(records, window);
      if (result.kind === 'decoded') return result;
      const offset = this.#records.offsets[result.line];
      if (result.kind === 'fault') this.#document.fail(result, this.#document.lineAt(offset));
      this.#schema.widen(level, result.layout, [offset, 0]);
      this.#refresh();
    }
  }

  #refresh(): void {
    this.#columns = this.#schema.columns();
    this.#purpose.check(this.#columns);
  }
}

function keysOf(fields: readonly PathField[]): string[] {
  return fields.map(({ key }) => key);
}

/** An XML child that repeats in one row is a list in all. */
function noteLists(own: ReadonlyMap<PathField, Vector>, offset: number): void {
  for (const [field, vector] of own) {
    if (field.repeats || field.column.type !== 'json' || vector.layout !== 'text') continue;
    const { bytes, starts, ends } = vector;
    const list = starts.find((start, row) => start < ends[row] && bytes[start] === OPEN_BRACKET);
    if (list !== undefined) [field.repeats, field.place] = [true, [offset + list, 0]];
  }
}

function asLists(vector: TextVector): Vector {
  const lists = stringsOf(vector).map((json) => (json === null || json.startsWith('[') ? json : `[${json}]`));
  return vectorOf('json', lists);
}
