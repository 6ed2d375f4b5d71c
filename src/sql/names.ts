/**
 * Identifiers as they were written. The parser folds a name's case, cuts it to 63 bytes, forgets its quotes and often
 * its place. Nearly always a statement spells each name one way, and a look-up undoes all that. Otherwise the name is
 * the first token that fits, after the nearest node that does have a place.
 */
import type { Name } from './ast.ts';
import { extentOf } from './nodes.ts';
import { disguised, firstFrom, type Token } from './script.ts';

interface Occurrence {
  readonly start: number;
  readonly depth: number;
  readonly name: Name;
  readonly beforeAs: boolean;
  /** An earlier search found it, so it is not the name that a later one wants. */
  taken: boolean;
}

interface Spellings {
  readonly occurrences: Occurrence[];
  varied: boolean;
}

const MAX_NAME_BYTES = 63;
const encoder = new TextEncoder();
const nameBuffer = new Uint8Array(MAX_NAME_BYTES);

export class Names {
  readonly #tokens: readonly Token[];
  readonly #shift: number;
  readonly #byFolded = new Map<string, Spellings>();

  /** `shift` turns the locations of nodes into the offsets of tokens. */
  constructor(tokens: readonly Token[], shift: number) {
    this.#tokens = tokens;
    this.#shift = shift;
    tokens.forEach(({ start, depth, kind, text }, i) => {
      if (kind === 'string' || kind === 'other') return;
      const quoted = text.startsWith('"');
      const name = { text: quoted ? text.slice(1, -1).replaceAll('""', '"') : text, quoted };
      const folded = kind === 'head' ? disguised(text) : fold(name);
      const spellings = this.#byFolded.get(folded) ?? { occurrences: [], varied: false };
      this.#byFolded.set(folded, spellings);
      spellings.occurrences.push({ start, depth, name, beforeAs: tokens[i + 1]?.word === 'as', taken: false });
      spellings.varied ||= name.text !== spellings.occurrences[0].name.text;
      spellings.varied ||= quoted !== spellings.occurrences[0].name.quoted;
    });
  }

  /** A name at or after `location`. The names of a list must be asked for in order. */
  at(location: number | undefined, folded = ''): Name {
    return this.#find(folded, (occurrences) => this.#take(occurrences, location ?? 0));
  }

  /** A name that follows `subtree`, whose own names have been asked for. */
  after(subtree: unknown, folded = ''): Name {
    return this.#find(folded, (occurrences) => this.#take(occurrences, extentOf(subtree).last + 1));
  }

  /** The same for an alias, which is not one of the words that close its subject: `(... NULLS LAST) AS Last`. */
  alias(subject: unknown, folded = ''): Name {
    return this.#find(folded, (occurrences) => {
      const { first, last } = extentOf(subject);
      const depth = this.#tokens[firstFrom(this.#tokens, first + this.#shift)]?.depth ?? 0;
      return this.#take(occurrences, last + 1, (candidate) => candidate.depth <= depth && !candidate.beforeAs);
    });
  }

  #find(folded: string, choose: (occurrences: readonly Occurrence[]) => Name | undefined): Name {
    const spellings = this.#byFolded.get(folded);
    const name = spellings?.varied ? choose(spellings.occurrences) : spellings?.occurrences[0].name;
    // Only a name written with escapes, as U&"..." allows, matches no token.
    return name ?? { text: folded, quoted: true };
  }

  #take(occurrences: readonly Occurrence[], location: number, fits?: (found: Occurrence) => boolean): Name | undefined {
    for (let i = firstFrom(occurrences, location + this.#shift); i < occurrences.length; i++) {
      const occurrence = occurrences[i];
      if (occurrence.taken || fits?.(occurrence) === false) continue;
      occurrence.taken = true;
      return occurrence.name;
    }
    return undefined;
  }
}

/** What the parser makes of a name. It lowers only ASCII letters. */
function fold({ text, quoted }: Name): string {
  const folded = quoted ? text : text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
  return folded.length * 3 <= MAX_NAME_BYTES ? folded : folded.slice(0, encoder.encodeInto(folded, nameBuffer).read);
}
