import type { Level, PathField } from './levels.ts';

/** More values than this would not fit a record. */
const MAX_VALUES = 1 << 22;

/**
 * One object on the way to some rows. It holds where its fields stand in the document, never their bytes. Several
 * walks may pass through it, in any order, and each value is noted once.
 */
export class Ancestor {
  readonly level: Level;
  readonly parent: Ancestor | undefined;
  readonly offset: number;
  /** How many rows came before it, in the window where it opened. */
  readonly rowsBefore: number;
  /** By field, a start and an end for each of its values. */
  readonly spans: (number[] | undefined)[] = [];
  /** How many values have been noted. */
  values = 0;
  closed = false;
  hasRows = false;
  /** Its row in the batch last made of its level's fields. */
  row = 0;

  constructor(level: Level, parent: Ancestor | undefined, offset: number, rowsBefore: number) {
    this.level = level;
    this.parent = parent;
    this.offset = offset;
    this.rowsBefore = rowsBefore;
  }

  /** With `all` false, no more is kept than shows the field's type. */
  note(field: PathField, start: number, end: number, all: boolean): void {
    const spans = this.spans[field.index];
    if (spans === undefined) this.spans[field.index] = [start, end];
    else if (start < spans[spans.length - 1]) return;
    else {
      if (!field.repeats) field.place = [start, 0];
      field.repeats = true;
      if (!all) spans.splice(0, 2, start, end);
      else if (spans.length < 2 * MAX_VALUES) spans.push(start, end);
      else spans[spans.length - 1] = Infinity;
    }
    this.values++;
  }

  /** Whether what is known of a field may yet change. */
  awaits(field: PathField): boolean {
    return field.level === this.level && !this.closed && (field.repeats || this.spans[field.index] === undefined);
  }

  noteRows(): void {
    if (this.hasRows) return;
    this.hasRows = this.level.hasRows = true;
    this.parent?.noteRows();
  }

  /** Those around it and then itself, outermost first. */
  lineage(): Ancestor[] {
    return [...(this.parent?.lineage() ?? []), this];
  }

  /** Itself or the nearest one around it that is at a level. */
  at(level: Level): Ancestor | undefined {
    return this.level === level ? this : this.parent?.at(level);
  }
}
