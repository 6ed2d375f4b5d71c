/** The fields of one level's ancestors, copied out of the document as records for the JSON decoder. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { copyBytes, encodeUtf8 } from '../../data/utf8.ts';
import { MAX_RECORD_BYTES } from '../../formats/faults.ts';
import type { Ancestor } from '../../formats/json/ancestor.ts';
import type { PathField } from '../../formats/json/levels.ts';
import * as abi from '../../formats/kernels/abi.ts';
import type { Input } from '../../io/input.ts';

/** Some bytes of a document that are at hand. */
export interface View {
  readonly bytes: Uint8Array;
  readonly offset: number;
}

export class AncestorRecords {
  readonly #input: Input;
  readonly #xml: boolean;
  #view: View = { bytes: new Uint8Array(), offset: 0 };
  #out = new Uint8Array();
  #size = 0;
  /** For each line written, the offset in the document of the value on it. */
  offsets: number[] = [];

  constructor(input: Input, xml: boolean) {
    this.#input = input;
    this.#xml = xml;
  }

  /**
   * A record for each ancestor, and then an empty one. Of a field that is not `wanted`, only enough is written to show
   * its type. Throws if a wanted one is too large.
   */
  write(
    ancestors: readonly Ancestor[],
    fields: readonly PathField[],
    wanted: ReadonlySet<PathField>,
    view: View,
  ): Uint8Array {
    const keys = fields.map(({ key }) => encodeUtf8(`${JSON.stringify(key)}:`));
    const whole = fields.map((field) => wanted.has(field));
    [this.#view, this.#out, this.#size, this.offsets] = [view, new Uint8Array(this.#size), 0, []];
    for (const { spans } of ancestors) {
      this.#put(abi.OPEN_BRACE);
      const empty = this.#size;
      for (let i = 0; i < fields.length; i++) {
        const values = spans[fields[i].index];
        if (values === undefined) continue;
        if (this.#size > empty) this.#put(abi.COMMA);
        this.#reserve(keys[i].length);
        this.#size = copyBytes(keys[i], 0, keys[i].length, this.#out, this.#size);
        this.offsets.push(values[0]);
        if (whole[i]) this.#putField(fields[i], values);
        else this.#putSpecimen(fields[i], values);
        this.#put(abi.LF);
      }
      this.#put(abi.CLOSE_BRACE);
    }
    this.#put(abi.OPEN_BRACE);
    this.#put(abi.CLOSE_BRACE);
    return this.#out.subarray(0, this.#size);
  }

  #putField(field: PathField, spans: readonly number[]): void {
    const list = this.#xml && field.repeats;
    const first = list ? 0 : spans.length - 2;
    for (let i = first; i < spans.length; i += 2) {
      if (list) this.#put(i === first ? abi.OPEN_BRACKET : abi.COMMA);
      // The XML rewriter puts an array in place of an element that it could not hold.
      const withheld = this.#xml && this.#byteAt(spans[i]) === abi.OPEN_BRACKET;
      if (withheld || this.#size + spans[i + 1] - spans[i] >= MAX_RECORD_BYTES) throw tooLarge(field);
      this.#putValue(spans[i], spans[i + 1]);
    }
    if (list) this.#put(abi.CLOSE_BRACKET);
  }

  #putSpecimen(field: PathField, [start, end]: readonly number[]): void {
    const first = this.#byteAt(start);
    const nested = first === abi.OPEN_BRACE || first === abi.OPEN_BRACKET || (this.#xml && field.repeats);
    if (!nested) return this.#putValue(start, end);
    this.#put(abi.OPEN_BRACKET);
    this.#put(abi.CLOSE_BRACKET);
  }

  #putValue(start: number, end: number): void {
    const { bytes, offset } = this.#view;
    this.#reserve(end - start);
    const [out, at] = [this.#out, this.#size];
    this.#size += end - start;
    if (start >= offset && end <= offset + bytes.length) copyBytes(bytes, start - offset, end - offset, out, at);
    else this.#input.read(out.subarray(at, this.#size), start);
    if (out[at] !== abi.OPEN_BRACE && out[at] !== abi.OPEN_BRACKET) return;
    for (let i = at; i < this.#size; i++) if (out[i] === abi.LF || out[i] === abi.CR) out[i] = abi.SPACE;
  }

  #byteAt(position: number): number {
    const { bytes, offset } = this.#view;
    if (position >= offset && position < offset + bytes.length) return bytes[position - offset];
    const one = new Uint8Array(1);
    this.#input.read(one, position);
    return one[0];
  }

  #put(byte: number): void {
    this.#reserve(1);
    this.#out[this.#size++] = byte;
  }

  #reserve(more: number): void {
    if (this.#size + more <= this.#out.length) return;
    const larger = new Uint8Array(Math.max(this.#size + more + 64, 2 * this.#size));
    larger.set(this.#out);
    this.#out = larger;
  }
}

function tooLarge({ key, level }: PathField): EddylineError {
  const message = `${excerpt(key)} in ${excerpt(level.name)} is too large to be a column of the rows beside it`;
  return new EddylineError(SqlState.limitExceeded, message, { hint: 'Read it with a path of its own.' });
}
