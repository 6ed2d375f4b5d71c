import type { Relation, SourceFilter } from '../../catalog/source.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { didYouMean } from '../../data/suggest.ts';
import type { Field } from '../../data/types.ts';
import { combinedColumns, unshadowed, type Combinable } from '../combine.ts';
import { Doubts } from './doubts.ts';
import { mayPass, type PathColumn } from './path-columns.ts';
import type { Shape } from './shape.ts';

/**
 * The columns of a set of files. What is learnt from a file is held back until it is published, since a plan that is
 * running may have scans yet to start, which must get the types that it was made for.
 */
export class SetColumns {
  readonly doubts = new Doubts();
  readonly #timeZone: string;
  #ofPaths: readonly PathColumn[];
  #ofFiles: readonly Field[] = [];
  /** Most files are like the one before. */
  #latest: readonly Field[] = [];
  #learnt: readonly Field[];
  #published: readonly Field[];
  /** Once rows have been given, a new column goes last. */
  ordered = false;

  constructor(ofPaths: readonly PathColumn[], timeZone: string) {
    this.#timeZone = timeZone;
    this.#ofPaths = ofPaths;
    this.#published = this.#learnt = this.#arranged();
  }

  get published(): readonly Field[] {
    return this.#published;
  }

  get isPublished(): boolean {
    return this.#published === this.#learnt;
  }

  learn(relation: Relation): void {
    const doubtful = this.doubts.fields;
    const columns = this.doubts.takeFrom(relation);
    const noNews = doubtful === this.doubts.fields || areSame(doubtful, this.doubts.fields);
    if (noNews && areSame(columns, this.#latest)) return;
    this.#latest = columns;
    const combined = combinedColumns([unshadowed(this.#ofFiles, columns), unshadowed(columns, this.#ofFiles)]);
    if (noNews && areSame(combined, this.#ofFiles)) return;
    this.#ofFiles = combined;
    // A hidden `filename` gives way to the files' own.
    this.#ofPaths = this.#ofPaths.filter(
      ({ name, hidden }) => !hidden || !combined.some((own) => own.name.toLowerCase() === name),
    );
    const arranged = this.#arranged();
    if (!areSame(arranged, this.#learnt)) this.#learnt = arranged;
  }

  /** Returns whether that changed anything. */
  publish(): boolean {
    const changed = !this.isPublished;
    this.#published = this.#learnt;
    return changed;
  }

  /** The first column, as it now is, that a scan of `wanted` was not planned for. `planned` is what was published then. */
  surprise(planned: readonly Field[], wanted: readonly string[], watchNewColumns: boolean): Field | undefined {
    if (planned === this.#learnt) return undefined;
    const before = new Map(planned.map((field) => [field.name, field]));
    return this.#learnt.find((field) => {
      const known = before.get(field.name);
      return known === undefined
        ? watchNewColumns
        : !isSame(known, field) && (watchNewColumns || wanted.includes(field.name));
    });
  }

  /** For when every file has shown all its columns. */
  requireAll(declared: Iterable<string>): void {
    const names = this.#learnt.map(({ name }) => name);
    const missing = [...declared].find((name) => !names.includes(name));
    if (missing === undefined) return;
    throw new EddylineError(
      SqlState.undefinedColumn,
      `the option columns declares ${excerpt(missing)}, but no file has it`,
      {
        hint: didYouMean(missing, names),
      },
    );
  }

  isOfPath(column: string): boolean {
    return this.#ofPaths.some(({ name }) => name === column);
  }

  /** Whether the path of the file at `index` leaves its rows a chance. */
  admits(index: number, filters: readonly SourceFilter[]): boolean {
    return filters.every((filter) =>
      this.#ofPaths.every((column) => column.name !== filter.column || mayPass(column, index, filter)),
    );
  }

  /** How the file at `index`, which has the columns `own`, is to give `to`. */
  shape(index: number, own: readonly Field[], to: readonly Field[]): Shape {
    const wanted = new Set(to.map(({ name }) => name));
    return {
      from: unshadowed(own, to).filter(({ name }) => wanted.has(name) && !this.isOfPath(name)),
      constants: this.#ofPaths
        .filter(({ name }) => wanted.has(name))
        .map(({ name, type, values }) => ({ name, type, value: values[index] })),
      to,
      timeZone: this.#timeZone,
    };
  }

  #arranged(): Field[] {
    const fields = combinedColumns([
      [...this.#ofFiles, ...this.doubts.fields].filter(({ name }) => !this.isOfPath(name)),
      this.#ofPaths.map(({ name, type, hidden }) => ({ name, type, hidden })),
    ]);
    if (!this.ordered) return fields;
    const places = new Map(this.#published.filter(({ hidden }) => !hidden).map(({ name }, i) => [name, i]));
    const placeOf = ({ name }: Field): number => places.get(name) ?? places.size;
    return fields.toSorted((a, b) => placeOf(a) - placeOf(b));
  }
}

function areSame(a: readonly Field[], b: readonly Field[]): boolean {
  return a.length === b.length && a.every((field, i) => isSame(field, b[i]));
}

function isSame(a: Combinable, b: Combinable): boolean {
  return (
    a.name === b.name &&
    a.type === b.type &&
    a.scale === b.scale &&
    (a.spelling ?? 0) === (b.spelling ?? 0) &&
    !a.hidden === !b.hidden &&
    !a.repeats === !b.repeats &&
    !a.inherited === !b.inherited
  );
}
