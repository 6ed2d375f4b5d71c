/** A path as a state machine, which also gathers what a document shows at each state. */
import { decodeUtf8 } from '../../data/utf8.ts';
import { newColumn } from '../inference.ts';
import type { Column } from '../layout.ts';

/** Every record costs time for every column, so keys that are really data must not become columns without end. */
export const MAX_COLUMNS = 4096;

/** The field that holds a member's key, where a wildcard ranges over an object. */
export const KEY_FIELD = 'key';

/** A member that does not lead to rows, and so can be a column of theirs. */
export interface PathField {
  readonly level: Level;
  readonly key: string;
  /** Its place among the level's fields. */
  readonly index: number;
  column: Column;
  /** Some object has it twice, so its first value is not the whole of it. */
  repeats: boolean;
  /** Where it first stands, or last changed: so many lines past an offset. */
  place: readonly [offset: number, lines: number];
}

interface LevelRule {
  /** What its fields' names are qualified with. */
  readonly name: string;
  /** Greater nearer the rows. */
  readonly depth: number;
  /** A value here is a row; or is a list of rows, unless it is not an array. */
  readonly holds?: 'row' | 'rows';
  /** Where every member or element leads. */
  readonly every?: Level;
  /** Where one key or index leads, if it is on the path. */
  readonly follow?: (step: string | number) => Level | undefined;
  /** It is known from the path alone that there may be many objects here. */
  readonly repeats?: boolean;
}

/** What a key means at some level: a step along the path, a field, or neither. */
export interface Member {
  readonly literal: Uint8Array;
  readonly child: Level | undefined;
  readonly field: PathField | undefined;
  /** The member that came after it last time. */
  next: Member | undefined;
}

export class Level {
  readonly name: string;
  readonly holds: LevelRule['holds'];
  readonly every: Level | undefined;
  readonly follow: LevelRule['follow'];
  readonly fields = new Map<string, PathField>();
  depth: number;
  repeats: boolean;
  /** The offset of the first value met here, or -1. */
  first = -1;
  /** A list here was empty or null, which accounts for there being no rows. */
  wasEmpty = false;
  /** Some row lies inside an object here. */
  hasRows = false;
  /** It has more keys than can be fields. */
  overflowed = false;
  readonly #members = new Map<string, Member>();
  #latest: Member | undefined;

  constructor({ name, depth, holds, every, follow, repeats = false }: LevelRule) {
    this.name = name;
    this.depth = depth;
    this.holds = holds;
    this.every = every;
    this.follow = follow;
    this.repeats = repeats;
  }

  /** Undefined once there are too many. */
  field(key: string, offset: number): PathField | undefined {
    let field = this.fields.get(key);
    if (field !== undefined) return field;
    if (this.fields.size === MAX_COLUMNS) this.overflowed = true;
    else {
      field = { level: this, key, index: this.fields.size, column: newColumn(key), repeats: false, place: [offset, 0] };
      this.fields.set(key, field);
    }
    return field;
  }

  /** The member that usually comes next, if its key stands at `start`. So most keys are neither parsed nor looked up. */
  expected(bytes: Uint8Array, start: number): Member | undefined {
    const member = this.#latest?.next;
    if (member === undefined) return undefined;
    const { literal } = member;
    if (start + literal.length > bytes.length) return undefined;
    for (let i = 0; i < literal.length; i++) if (bytes[start + i] !== literal[i]) return undefined;
    return (this.#latest = member);
  }

  /** The member whose key is spelt so. */
  member(literal: Uint8Array, offset: number): Member {
    const spelling = decodeUtf8(literal);
    let member = this.#members.get(spelling);
    if (member === undefined) {
      const key = JSON.parse(spelling) as string;
      const child = this.follow?.(key);
      const field = child === undefined ? this.field(key, offset) : undefined;
      member = { literal: literal.slice(), child, field, next: undefined };
      if (this.#members.size > 2 * MAX_COLUMNS) return member;
      this.#members.set(spelling, member);
    }
    if (this.#latest !== undefined) this.#latest.next = member;
    return (this.#latest = member);
  }
}
