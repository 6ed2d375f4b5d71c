/**
 * X-Scan over JSON. The containers on the way to the rows are walked here, a member at a time and on an explicit
 * stack, so a walk can stop at the end of any window and no container need fit in one. The kernels read the rows,
 * and check and skip whatever is off the path.
 */
import * as abi from '../kernels/abi.ts';
import { kernels, type Kernels } from '../kernels/kernels.ts';
import { Ancestor } from './ancestor.ts';
import { KEY_FIELD, type Level, type PathField } from './levels.ts';
import { pastSpace } from './space.ts';

const LOWER_N = 0x6e;

/** Each container that runs past the window is skipped in vain before it is entered. After so many, none is tried. */
const MAX_VAIN_SKIPS = 4;

let exported: Kernels | undefined;

/** A container that has been entered. */
export interface Frame {
  readonly object: boolean;
  /** Undefined off the path. */
  readonly level: Level | undefined;
  /** The innermost that its contents lie in. */
  readonly ancestor: Ancestor | undefined;
  /** The field that it is the value of. */
  readonly field: PathField | undefined;
  readonly offset: number;
  /** The members or elements passed. */
  count: number;
}

/** Which of the ancestors' fields a walk notes. */
export interface Interest {
  /** Every value of these. */
  readonly wanted: ReadonlySet<PathField>;
  /** And enough of the others to tell their types. */
  readonly others: boolean;
}

/** One window's walk. It never changes the frames that it starts from, so it can be run again. */
export class Walk {
  /** Where it stopped. */
  frames: Frame[] = [];
  /** Those that were open at its start, and those that it opened. */
  ancestors: Ancestor[] = [];
  /** The rows up to each of `runEnds` lie in the ancestor beside it. */
  runs: (Ancestor | undefined)[] = [];
  runEnds: number[] = [];

  /** A copy, since V8 looks a name up in an instance's own exports as in a dictionary. */
  readonly #wasm = (exported ??= { ...kernels() });
  readonly #root: Level;
  readonly #from: readonly Frame[];
  readonly #origin: number;
  readonly #interest: Interest;
  /** It reads no rows, and only completes the ancestors that are open. */
  readonly #scouting: boolean;
  #bytes: Uint8Array = new Uint8Array();
  #last = false;
  #stop = 0;
  #rows = 0;
  #vainSkips = 0;

  /** `origin` is the window's offset in the document. */
  constructor(root: Level, from: readonly Frame[], origin: number, interest: Interest, scouting: boolean) {
    this.#root = root;
    this.#from = from;
    this.#origin = origin;
    this.#interest = interest;
    this.#scouting = scouting;
  }

  /** Lists the rows in the bytes that the kernels have loaded, as `scanJson` does. */
  run(bytes: Uint8Array, stop: number, positions: number): void {
    const wasm = this.#wasm;
    const [length, last] = [wasm.length.value, wasm.last.value !== 0];
    [this.#bytes, this.#last, this.#stop] = [bytes.subarray(0, length), last, stop];
    this.frames = this.#from.map((frame) => ({ ...frame }));
    this.ancestors = this.#from.at(-1)?.ancestor?.lineage() ?? [];
    [this.runs, this.runEnds, this.#rows, this.#vainSkips] = [[], [], 0, 0];

    wasm.beginRecords(positions);
    let boundary = 0;
    while (boundary < stop || (last && boundary === length)) {
      const at = pastSpace(this.#bytes, boundary);
      if (at === length) {
        if (last && this.frames.length > 0) wasm.fail(abi.UNFINISHED_DOCUMENT, at);
        // The last byte may be half of a line break.
        else boundary = last ? length : Math.max(boundary, length - 1);
        break;
      }
      const end = this.#step(at);
      if (end === 0) {
        if (wasm.problemAt.value >= length) wasm.fail(last ? abi.UNFINISHED_DOCUMENT : 0, length);
        break;
      }
      boundary = end;
    }
    wasm.endRecords(boundary);
  }

  /** Passes a closing bracket, or a comma, key and value. Like the kernels, it returns the end, or 0 if it cannot. */
  #step(at: number): number {
    const wasm = this.#wasm;
    const bytes = this.#bytes;
    if (this.frames.length === 0) return this.#value(at, this.#root, undefined, undefined);
    const frame = this.frames[this.frames.length - 1];
    const { object, level } = frame;
    if (bytes[at] === (object ? abi.CLOSE_BRACE : abi.CLOSE_BRACKET)) return this.#leave(frame, at + 1);
    if (frame.count > 0) {
      if (bytes[at] !== abi.COMMA) return wasm.fail(object ? abi.EXPECTED_MEMBER_END : abi.EXPECTED_ELEMENT_END, at);
      at = pastSpace(bytes, at + 1);
    }
    const end = object
      ? this.#member(frame, at)
      : this.#value(at, level?.every ?? level?.follow?.(frame.count), frame.ancestor, undefined);
    if (end !== 0) frame.count++;
    return end;
  }

  #member({ level, ancestor }: Frame, start: number): number {
    const bytes = this.#bytes;
    const expected = level?.expected(bytes, start);
    const keyEnd = expected === undefined ? this.#wasm.skipKey(start) : start + expected.literal.length;
    if (keyEnd === 0) return 0;
    const colon = pastSpace(bytes, keyEnd);
    if (bytes[colon] !== abi.COLON) return this.#wasm.fail(abi.EXPECTED_COLON, colon);
    const at = pastSpace(bytes, colon + 1);
    if (level === undefined) return this.#value(at, undefined, ancestor, undefined);
    const offset = this.#origin + start;
    if (level.every === undefined) {
      const { child, field } = expected ?? level.member(bytes.subarray(start, keyEnd), offset);
      return this.#value(at, child, ancestor, field);
    }
    // Each member stands in an ancestor of its own, whose one field is the key.
    const keyed = this.#open(level, ancestor, offset);
    this.#note(keyed, level.field(KEY_FIELD, offset), offset, keyEnd);
    keyed.closed = level.repeats = true;
    return this.#value(at, level.every, keyed, undefined);
  }

  /** The value is on the path at `level`, or is a `field` of the ancestor, or is neither. */
  #value(at: number, level: Level | undefined, ancestor: Ancestor | undefined, field: PathField | undefined): number {
    const wasm = this.#wasm;
    if (at === this.#bytes.length) return wasm.fail(abi.EXPECTED_VALUE, at);
    const first = this.#bytes[at];
    const container = first === abi.OPEN_BRACE || first === abi.OPEN_BRACKET;
    if (level !== undefined && !this.#scouting) {
      const offset = this.#origin + at;
      if (level.first < 0) level.first = offset;
      else if (level.first !== offset && level.every === undefined) level.repeats = true;
      const listed = first === abi.OPEN_BRACKET || first === LOWER_N;
      if (level.holds === 'row' || (level.holds === 'rows' && !listed)) return this.#readRows(at, ancestor);
      if (container) return this.#enter(at, level, ancestor, undefined);
      if (first === LOWER_N && level.every !== undefined) level.wasEmpty = true;
    }
    if (container && this.#vainSkips === MAX_VAIN_SKIPS) return this.#enter(at, undefined, ancestor, field);

    const end = wasm.skipValue(at, this.frames.length);
    if (end === 0) {
      if (!container || wasm.problemAt.value < this.#bytes.length) return 0;
      wasm.fail(0, 0);
      this.#vainSkips++;
      return this.#enter(at, undefined, ancestor, field);
    }
    // Only the next byte shows that a number is over.
    const open = !container && first !== abi.QUOTE;
    if (open && end === this.#bytes.length && !this.#last) return wasm.fail(abi.EXPECTED_SPACE, end);
    this.#note(ancestor, field, this.#origin + at, end);
    return end;
  }

  #readRows(at: number, ancestor: Ancestor | undefined): number {
    const { frames, runs, runEnds } = this;
    const frame = frames.length === 0 ? undefined : frames[frames.length - 1];
    const listed = frame !== undefined && !frame.object && frame.level?.every !== undefined;
    const end = this.#wasm.readRecords(at, listed ? this.#stop : 0, frame !== undefined);
    if (end === 0) return 0;
    this.#rows = this.#wasm.recordCount();
    if (runs.length === 0 || runs[runs.length - 1] !== ancestor) runs.push(ancestor);
    runEnds[runs.length - 1] = this.#rows;
    ancestor?.noteRows();
    return end;
  }

  #enter(at: number, level: Level | undefined, around: Ancestor | undefined, field: PathField | undefined): number {
    if (this.frames.length === abi.MAX_DEPTH) return this.#wasm.fail(abi.TOO_DEEP, at);
    const object = this.#bytes[at] === abi.OPEN_BRACE;
    const offset = this.#origin + at;
    const hasFields = object && level !== undefined && level.every === undefined;
    const ancestor = hasFields ? this.#open(level, around, offset) : around;
    this.frames.push({ object, level, ancestor, field, offset, count: 0 });
    return at + 1;
  }

  #leave({ level, ancestor, field, offset, count }: Frame, end: number): number {
    this.frames.pop();
    if (ancestor?.offset === offset) ancestor.closed = true;
    if (count === 0 && level?.every !== undefined) level.wasEmpty = true;
    this.#note(ancestor, field, offset, end);
    return end;
  }

  #open(level: Level, parent: Ancestor | undefined, offset: number): Ancestor {
    const ancestor = new Ancestor(level, parent, offset, this.#rows);
    this.ancestors.push(ancestor);
    return ancestor;
  }

  /** The value starts at an offset in the document, and ends at a position in the window. */
  #note(ancestor: Ancestor | undefined, field: PathField | undefined, offset: number, end: number): void {
    if (field === undefined) return;
    const wanted = this.#interest.wanted.has(field);
    if (wanted || this.#interest.others) ancestor?.note(field, offset, this.#origin + end, wanted);
  }
}
