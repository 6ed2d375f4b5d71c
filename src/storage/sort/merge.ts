/**
 * Merging by a tree of losers, with offset-value codes (Conner; Do and Graefe).
 *
 * A record's code says where its key first differs from a smaller key, and what it has there. Along the winner's path
 * all codes are relative to the record last given, so two that differ settle a match without a look at the keys, and
 * two that are equal say where to resume. No word of a key is compared twice to the same effect.
 */
import { KEY, KEY_SIZE, keyOf, sharedWords, SIZE, type Block, type Cursor } from './records.ts';

/** Reads sorted blocks, each of which may be overwritten by the next. */
export class BlockCursor implements Cursor {
  words: Int32Array = new Int32Array(0);
  at = 0;
  /** How many words of its key the record shares with the one before. */
  shared = 0;
  readonly #blocks: Iterator<Block>;

  constructor(blocks: Iterable<Block>) {
    this.#blocks = blocks[Symbol.iterator]();
  }

  next(): boolean {
    const { words, at } = this;
    const begun = words.length > 0;
    if (begun && at + words[at + SIZE] < words.length) {
      this.at += words[at + SIZE];
      this.shared = sharedWords(words, at, words, this.at);
      return true;
    }
    const last = begun ? keyOf(words, at) : undefined;
    const step = this.#blocks.next();
    this.words = step.done === true ? new Int32Array(0) : step.value;
    this.at = 0;
    if (step.done === true) return false;
    this.shared = last === undefined ? 0 : sharedWords(last, 0, this.words, 0);
    return true;
  }
}

/** The offset of an input that has ended, which loses every match. */
const ENDED = -1;

/** Of records with equal keys, that of the earlier input comes first. */
export class LoserTree implements Cursor {
  words: Int32Array = new Int32Array(0);
  at = 0;
  readonly #inputs: readonly BlockCursor[];
  /** The input that lost at each node. Node n has the children 2n and 2n + 1, and the inputs follow the last node. */
  readonly #losers: Int32Array;
  readonly #offsets: Int32Array;
  readonly #values: Uint32Array;
  #winner = -1;

  constructor(runs: readonly Iterable<Block>[]) {
    this.#inputs = runs.map((blocks) => new BlockCursor(blocks));
    this.#losers = new Int32Array(runs.length);
    this.#offsets = new Int32Array(runs.length);
    this.#values = new Uint32Array(runs.length);
  }

  next(): boolean {
    const losers = this.#losers;
    let winner = this.#winner;
    if (winner < 0) winner = this.#play(1);
    else {
      this.#advance(winner);
      for (let node = (winner + losers.length) >> 1; node > 0; node >>= 1) {
        const rival = losers[node];
        if (this.#beats(winner, rival)) continue;
        losers[node] = winner;
        winner = rival;
      }
    }
    this.#winner = winner;
    this.words = this.#inputs[winner].words;
    this.at = this.#inputs[winner].at;
    return this.#offsets[winner] !== ENDED;
  }

  /** Plays the first round below a node, and returns its winner. */
  #play(node: number): number {
    const input = node - this.#losers.length;
    if (input >= 0) {
      this.#advance(input);
      return input;
    }
    const [left, right] = [this.#play(2 * node), this.#play(2 * node + 1)];
    const won = this.#beats(left, right);
    this.#losers[node] = won ? right : left;
    return won ? left : right;
  }

  #advance(input: number): void {
    const cursor = this.#inputs[input];
    if (cursor.next()) this.#encode(input, cursor.shared);
    else this.#offsets[input] = ENDED;
  }

  #encode(input: number, offset: number): void {
    const { words, at } = this.#inputs[input];
    this.#offsets[input] = offset;
    this.#values[input] = offset < words[at + KEY_SIZE] ? words[at + KEY + offset] : 0;
  }

  /** Leaves the loser's code relative to the winner. */
  #beats(a: number, b: number): boolean {
    const offset = this.#offsets[a];
    if (offset !== this.#offsets[b]) return offset > this.#offsets[b];
    if (this.#values[a] !== this.#values[b]) return this.#values[a] < this.#values[b];
    if (offset === ENDED) return true;
    const x = this.#inputs[a];
    const y = this.#inputs[b];
    const size = x.words[x.at + KEY_SIZE];
    const shared = sharedWords(x.words, x.at, y.words, y.at, Math.min(offset + 1, size));
    const won = shared === size ? a < b : x.words[x.at + KEY + shared] >>> 0 < y.words[y.at + KEY + shared] >>> 0;
    this.#encode(won ? b : a, shared);
    return won;
  }
}
