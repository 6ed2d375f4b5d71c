/** saxes, with entities, limits, and errors of our own. Namespaces are resolved here, once a name, for speed. */
import { SaxesParser } from 'saxes';
import type { EddylineError } from '../../data/errors.ts';
import { MAX_COLUMNS } from '../json/levels.ts';
import { Entities, PREDEFINED, undeclared } from './entities.ts';
import { malformed, MAX_DEPTH, MAX_LENGTH, pastLimit, tooLong } from './faults.ts';
import { BUILT_IN, MAX_REMEMBERED, Name, namespaceOf, type Bindings } from './names.ts';

export interface Attribute {
  readonly name: Name;
  readonly value: string;
}

export interface XmlHandler {
  open(name: Name, attributes: readonly Attribute[]): void;
  text(text: string): void;
  close(): void;
}

const NO_ATTRIBUTES: readonly Attribute[] = [];
/** A text that has grown past so many characters is taken out of saxes. */
const LONG_TEXT = 1 << 14;
const CUT_HINT = 'The file may have been cut short.';

/** V8 leaves a subclass more room. At its eighth handler, saxes itself becomes a hash table, and three times as slow. */
class Saxes extends SaxesParser<{ xmlns: false }> {}

export class XmlParser {
  readonly #saxes = new Saxes({ xmlns: false });
  readonly #handler: XmlHandler;
  readonly #entities = new Entities(() => ({ line: this.line, position: this.#saxes.position }));
  /** The open elements. */
  readonly #tags: string[] = [];
  readonly #lines: number[] = [];
  readonly #scopes: Bindings[] = [BUILT_IN];
  readonly #elementNames = new Map<string, Name>();
  readonly #attributeNames = new Map<string, Name>();
  /** The prefix that each namespace was first used with, and the reverse. */
  readonly #prefixes = new Map<string, string>();
  readonly #namespaces = new Map<string, string>();
  #attributes: { name: string; value: string }[] = [];
  /** All but the end of a long text, value or comment that saxes is still gathering. */
  #begun = '';
  #closed = '';
  #closedLine = 0;
  #written = 0;
  /** Where the latest tag ended. */
  #mark = 0;
  #markLine = 1;
  #blankLines = 0;
  #leading = '';
  #closing = false;
  #ending = false;

  constructor(handler: XmlHandler) {
    const saxes = this.#saxes;
    this.#handler = handler;
    const declared = new Proxy({}, { get: (_, name) => this.#entities.expand(String(name)) });
    saxes.ENTITIES = Object.setPrototypeOf({ ...PREDEFINED }, declared) as Record<string, string>;
    saxes.on('doctype', (doctype) => this.#entities.declare(this.#whole(doctype)));
    saxes.on('comment', (comment) => this.#whole(comment));
    saxes.on('processinginstruction', ({ body }) => this.#whole(body));
    saxes.on('attribute', (attribute) => {
      attribute.value = this.#whole(attribute.value);
      if (this.#attributes.push(attribute) > MAX_COLUMNS)
        throw pastLimit(`a tag has more than ${MAX_COLUMNS} attributes`, this.line);
    });
    saxes.on('opentag', ({ name }) => this.#open(name));
    saxes.on('closetag', () => this.#close());
    saxes.on('text', (text) => this.#text(this.#whole(text)));
    saxes.on('cdata', (text) => this.#text(this.#whole(text)));
    saxes.fail = (message) => {
      throw this.#problem(message);
    };
  }

  get line(): number {
    return this.#saxes.line + this.#blankLines;
  }

  /** How many characters there are up to the end of the latest tag. */
  get position(): number {
    return this.#mark;
  }

  /** The namespace that a prefix stands for here, or else where it was first used. */
  namespaceOf(prefix: string): string | undefined {
    return namespaceOf(prefix, this.#scopes[this.#scopes.length - 1]) ?? this.#namespaces.get(prefix);
  }

  write(text: string): void {
    if (this.#written === 0) {
      // Scripts often print blank lines above the declaration.
      const start = text.search(/[^ \t\r\n]|$/);
      const blank = this.#leading + text.slice(0, start);
      this.#blankLines += (blank.match(/\r\n?|\n/g)?.length ?? 0) - this.#leading.length;
      this.#leading = blank.endsWith('\r') ? '\r' : '';
      text = text.slice(start);
      if (text === '') return;
    }
    this.#written += text.length;
    this.#saxes.write(text);
    this.#confirmClose();
    const pending = this.#saxes as unknown as { entity: string; text: string };
    // saxes joins a text from a piece for each entity, at ten times the memory. Slicing makes one string of them.
    if (pending.text.length > LONG_TEXT) {
      this.#begun += pending.text.slice(0, -1);
      pending.text = pending.text.slice(-1);
    }
    // It would look for the end of a stray ampersand's name for ever.
    const { entity } = pending;
    if (entity.length > 100 || /[\s<]/.test(entity)) throw undeclared(entity, this.line);
    if (this.#written - this.#mark > MAX_LENGTH) throw tooLong('a text, tag or comment', this.#markLine);
  }

  /** A file of nothing but white space is no error, and has no rows. */
  end(): void {
    this.#ending = true;
    if (this.#written > 0) this.#saxes.close();
  }

  #whole(end: string): string {
    const text = this.#begun + end;
    this.#begun = '';
    return text;
  }

  #open(tag: string): void {
    this.#confirmClose();
    const { line } = this;
    if (this.#tags.length === MAX_DEPTH) throw pastLimit(`XML is nested more than ${MAX_DEPTH} levels deep`, line);
    let bindings = this.#scopes[this.#tags.length];
    let attributes = NO_ATTRIBUTES;
    if (this.#attributes.length > 0) {
      let given = this.#attributes;
      if (given.some(isBinding)) {
        const own = new Map(given.filter(isBinding).map(({ name, value }) => [name.slice('xmlns:'.length), value]));
        if ([...own].some(([prefix, value]) => namespaceOf(prefix, bindings) !== value))
          bindings = { own, outer: bindings };
        given = given.filter((attribute) => !isBinding(attribute));
      }
      attributes = given.map(({ name, value }) => ({ name: this.#resolve(name, bindings, true), value }));
      this.#attributes = [];
    }
    this.#tags.push(tag);
    this.#lines.push(line);
    this.#scopes.push(bindings);
    this.#mark = this.#saxes.position;
    this.#markLine = line;
    this.#handler.open(this.#resolve(tag, bindings, false), attributes);
  }

  #close(): void {
    this.#confirmClose();
    this.#closed = this.#tags.pop() as string;
    this.#closedLine = this.#lines.pop() as number;
    this.#scopes.pop();
    this.#mark = this.#saxes.position;
    this.#markLine = this.line;
    this.#closing = true;
  }

  /** saxes reports an end tag before it checks the name, and an element with the wrong end is not whole. */
  #confirmClose(): void {
    if (!this.#closing) return;
    this.#closing = false;
    this.#handler.close();
  }

  #text(text: string): void {
    this.#confirmClose();
    if (this.#tags.length > 0) this.#handler.text(text);
  }

  #resolve(written: string, bindings: Bindings, attribute: boolean): Name {
    const names = attribute ? this.#attributeNames : this.#elementNames;
    const known = names.get(written);
    if (known?.bindings === bindings) return known;
    const colon = written.indexOf(':');
    const prefix = written.slice(0, Math.max(0, colon));
    // A fragment cut from a larger document has prefixes that nothing binds. Each then stands for itself.
    const namespace = attribute && prefix === '' ? '' : (namespaceOf(prefix, bindings) ?? prefix);
    if (known?.namespace === namespace) {
      known.bindings = bindings;
      return known;
    }
    const local = detached(written.slice(colon + 1));
    const name = new Name(local, namespace, this.#prefixOf(namespace, prefix), bindings, attribute);
    if (names.size === MAX_REMEMBERED) names.clear();
    names.set(detached(written), name);
    return name;
  }

  #prefixOf(namespace: string, written: string): string {
    let prefix = this.#prefixes.get(namespace);
    if (prefix !== undefined) return prefix;
    if (this.#prefixes.size === MAX_REMEMBERED)
      throw pastLimit(`the document has more than ${MAX_REMEMBERED} namespaces`, this.line);
    prefix = written === '' || this.#namespaces.has(written) ? `${written || 'ns'}${this.#prefixes.size}` : written;
    this.#prefixes.set(detached(namespace), detached(prefix));
    this.#namespaces.set(prefix, namespace);
    return prefix;
  }

  #problem(message: string): EddylineError {
    const { line } = this;
    const open = this.#tags.at(-1);
    if (this.#ending) {
      const place = open === undefined ? 'before its root element is whole' : `before <${open}> is closed`;
      return malformed(`the input ends ${place}`, line, CUT_HINT);
    }
    if (message === 'unexpected close tag.')
      return malformed(`<${this.#closed}>, opened on line ${this.#closedLine}, is not closed before this tag`, line);
    return malformed(message.replace(/\.$/, ''), line);
  }
}

function isBinding({ name }: { name: string }): boolean {
  return name.startsWith('xmlns') && (name.length === 'xmlns'.length || name['xmlns'.length] === ':');
}

/** A slice of a string keeps the whole string alive. */
function detached(text: string): string {
  return structuredClone(text);
}
