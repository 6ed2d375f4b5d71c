/** Puts nested values together again from the levels of their leaves, as the Dremel paper describes. */
import { jsonArray, jsonObject, type JsonMember } from '../../data/json-text.ts';
import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { valuesOf, vectorOf, type Vector } from '../../data/vector.ts';
import { check, checkElements } from '../columnar/damage.ts';
import { keyOf, nestedJson } from '../columnar/nested.ts';
import type { ColumnReader } from './flat.ts';
import type { SchemaNode } from './footer.ts';
import type { Page, PageReader } from './pages.ts';
import { typeOf, type Shape } from './schema.ts';

type ScalarShape = Shape & { kind: 'scalar' };

const BLOCK_ENTRIES = 4096;
/** A batch ends once its rows hold this many entries. */
const BATCH_ENTRIES = 1 << 16;
const MISALIGNED = 'its parts do not line up';

/** Stands at one entry of a leaf. Past the last, both levels are zero. */
class LeafCursor {
  readonly #pages: PageReader;
  readonly #shape: ScalarShape;
  #page: Page | undefined;
  #left = 0;
  #repetitions = new Int32Array();
  #definitions = new Int32Array();
  #values: readonly Value[] = [];
  #entry = 0;
  #value = 0;

  constructor(pages: PageReader, shape: ScalarShape) {
    this.#pages = pages;
    this.#shape = shape;
    this.#refill();
  }

  get ended(): boolean {
    return this.#definitions.length === 0;
  }

  get repetition(): number {
    return this.ended ? 0 : this.#repetitions[this.#entry];
  }

  get definition(): number {
    return this.ended ? 0 : this.#definitions[this.#entry];
  }

  /** Gives the entry's value, if it has one, and moves on. */
  take(): Value {
    check(!this.ended, 'it has too few values');
    const value = this.definition === this.#shape.node.definition ? this.#values[this.#value++] : null;
    if (++this.#entry === this.#definitions.length) this.#refill();
    return value;
  }

  #refill(): void {
    const { node, scalar } = this.#shape;
    if (this.#left === 0 && !this.#pages.ended) this.#left = (this.#page = this.#pages.next()).count;
    const { repetitions, definitions, values } = this.#page as Page;
    const count = Math.min(this.#left, BLOCK_ENTRIES);
    this.#left -= count;
    this.#entry = this.#value = 0;
    [this.#repetitions, this.#definitions] = [new Int32Array(count), new Int32Array(count)];
    check((repetitions?.read(this.#repetitions) ?? 0) <= node.repetition, 'a page has an invalid level');
    check((definitions?.read(this.#definitions) ?? 0) <= node.definition, 'a page has an invalid level');
    const present = this.#definitions.reduce((sum, level) => sum + Number(level === node.definition), 0);
    this.#values = present === 0 ? [] : valuesOf(scalar.type, values(present));
  }
}

export class NestedReader implements ColumnReader {
  readonly #type: Type;
  readonly #open: (shape: ScalarShape) => PageReader;
  readonly #cursors: LeafCursor[] = [];
  readonly #readRow: () => Value;
  /** Rows that have been put together, and not yet read. */
  readonly #rows: Value[] = [];
  /** How many list elements the current row has had. */
  #elements = 0;

  constructor(shape: Shape, open: (shape: ScalarShape) => PageReader) {
    this.#type = typeOf(shape).type;
    this.#open = open;
    this.#readRow = this.#type === 'json' ? this.#json(shape) : this.#array(shape as Shape & { kind: 'list' });
  }

  prepare(most: number): number {
    for (let entries = 0; this.#rows.length < most && entries < BATCH_ENTRIES; entries += this.#elements) {
      check(
        this.#cursors.every((cursor) => cursor.repetition === 0),
        MISALIGNED,
      );
      this.#elements = 0;
      this.#rows.push(this.#readRow());
    }
    return Math.min(most, this.#rows.length);
  }

  read(rows: number): Vector {
    return vectorOf(this.#type, this.#rows.splice(0, rows));
  }

  finish(): void {
    check(
      this.#cursors.every((cursor) => cursor.ended),
      'it has too many values',
    );
  }

  #cursor(shape: ScalarShape): LeafCursor {
    const cursor = new LeafCursor(this.#open(shape), shape);
    this.#cursors.push(cursor);
    return cursor;
  }

  /** Reads with what `make` gives, unless the node is absent. That takes one entry of each leaf under it. */
  #unlessAbsent<T>({ definition }: SchemaNode, absent: () => T, make: () => () => T): () => T {
    const first = this.#cursors.length;
    const read = make();
    const cursors = this.#cursors.slice(first);
    return () => {
      if (cursors[0].definition >= definition) return read();
      for (const cursor of cursors) check(cursor.definition < definition && cursor.take() === null, MISALIGNED);
      return absent();
    };
  }

  #entries<T>(entry: SchemaNode, make: () => () => T): () => T[] {
    return this.#unlessAbsent(
      entry,
      () => [],
      () => {
        const first = this.#cursors.length;
        const read = make();
        const cursor = this.#cursors[first];
        return () => {
          const items: T[] = [];
          do {
            checkElements(++this.#elements);
            items.push(read());
          } while (cursor.repetition === entry.repetition);
          return items;
        };
      },
    );
  }

  #array({ node, entry, element }: Shape & { kind: 'list' }): () => Value {
    return this.#unlessAbsent<Value>(
      node,
      () => null,
      () =>
        this.#entries(entry, () => {
          const cursor = this.#cursor(element as ScalarShape);
          return () => cursor.take();
        }),
    );
  }

  /** Gives JSON text, or null. */
  #json(shape: Shape): () => string | null {
    return this.#unlessAbsent<string | null>(
      shape.node,
      () => null,
      () => this.#presentJson(shape),
    );
  }

  #presentJson(shape: Shape): () => string {
    const inner = (part: Shape): (() => string) => {
      const read = this.#json(part);
      return () => read() ?? 'null';
    };
    switch (shape.kind) {
      case 'scalar': {
        const cursor = this.#cursor(shape);
        return () => nestedJson(shape.scalar, cursor.take());
      }
      case 'struct': {
        const fields = shape.fields.map((field) => ({ name: field.node.name, read: inner(field) }));
        return () => jsonObject(fields.map(({ name, read }) => [name, read()]));
      }
      case 'list': {
        const read = this.#entries(shape.entry, () => inner(shape.element));
        return () => jsonArray(read());
      }
      case 'map': {
        const read = this.#entries(shape.entry, () => {
          const [key, value] = shape.pair.map(inner);
          return (): JsonMember => [keyOf(key()), value()];
        });
        return () => jsonObject(read());
      }
    }
  }
}
