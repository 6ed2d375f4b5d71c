import type { SourceContext } from '../../catalog/source.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { XmlParser } from '../../formats/xml/parser.ts';
import type { Input } from '../../io/input.ts';
import { blame } from '../blame.ts';

const PIECE_BYTES = 64 << 10;
/** After so many pieces, other work has a turn. */
const PIECES_PER_BREATH = 16;

/** Gives a parser a document from its start, a piece at a time. Its errors name the source and the line. */
export class XmlFeeder {
  /** How many bytes have been parsed. */
  offset = 0;
  done = false;
  readonly #input: Input;
  readonly #decoder: TextDecoder;
  readonly #parser: XmlParser;
  readonly #context: SourceContext;
  readonly #buffer = new Uint8Array(PIECE_BYTES);
  #pieces = 0;

  constructor(input: Input, encoding: string, parser: XmlParser, context: SourceContext) {
    this.#input = input;
    this.#decoder = new TextDecoder(encoding, { fatal: true });
    this.#parser = parser;
    this.#context = context;
  }

  /** Parses what comes next, or the end. Returns false if nothing came within `ms`. */
  async next(ms = Infinity): Promise<boolean> {
    const input = this.#input;
    const { host, name, signal } = this.#context;
    if (++this.#pieces % PIECES_PER_BREATH === 0) await host.clock.breathe();
    await input.wait(this.offset + 1, signal, ms);
    signal.throwIfAborted();
    try {
      const piece = this.#buffer.subarray(0, input.size - this.offset);
      if (piece.length === 0 && input.failure !== undefined) throw input.failure;
      if (piece.length === 0 && !input.ended) return false;
      input.read(piece, this.offset);
      this.#parser.write(this.#decode(piece));
      this.offset += piece.length;
      if (piece.length === 0) this.#parser.end();
      this.done = piece.length === 0;
      return true;
    } catch (error) {
      throw error instanceof EddylineError ? blame(error, name, error.line ?? this.#parser.line) : error;
    }
  }

  #decode(piece: Uint8Array): string {
    const { encoding } = this.#decoder;
    try {
      return this.#decoder.decode(piece, { stream: piece.length > 0 });
    } catch {
      // The piece may begin inside a character, which is not the fault.
      const lenient = new TextDecoder(encoding).decode(piece).replace(/^\uFFFD+/, '');
      const breaks = lenient.split('\uFFFD', 1)[0].match(/\r\n?|\n/g)?.length ?? 0;
      throw new EddylineError(SqlState.invalidEncoding, `invalid ${encoding.toUpperCase()}`, {
        line: this.#parser.line + breaks,
        hint: "If the file is in another encoding, name it with an option such as encoding => 'windows-1252'.",
      });
    }
  }
}
