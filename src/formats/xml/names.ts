/**
 * The names of XML's fields. A field's key tells it from all others: `title`, `@id` for an attribute, `dc:title` in
 * another namespace than its parent, `price@currency` for an attribute beside its element's text, and `#price` for
 * a row's own text. Users see the local name, unless two fields share that.
 */
import type { Naming } from '../json/path-document.ts';

const XML_NAMESPACE = 'http://www.w3.org/XML/1998/namespace';
export const SCHEMA_INSTANCE = 'http://www.w3.org/2001/XMLSchema-instance';

/** What is remembered only to save work is forgotten at this size. */
export const MAX_REMEMBERED = 1 << 14;

export function namingOf(key: string): Naming {
  if (key.startsWith('#')) return { short: key.slice(1), long: `${key.slice(1)}_text`, rank: 1 };
  const [element, attribute] = key.split('@');
  const parts = attribute === undefined ? [element] : element === '' ? [attribute] : [element, attribute];
  const prefixed = key.includes(':');
  const short = parts.map((part) => part.slice(part.indexOf(':') + 1)).join('_');
  const rank = (attribute === undefined ? 0 : 1) + (prefixed ? 2 : 0) + (parts.length > 1 ? 4 : 0);
  return { short, long: prefixed ? parts.join('_').replaceAll(':', '_') : key, rank };
}

/** A key, with what is worked out from it once. */
export class Key {
  readonly text: string;
  readonly naming: Naming;
  /** Its short name, as rivals are compared. */
  readonly claim: string;
  /** Each as JSON, with the colon. */
  readonly spelt: string;
  readonly speltShort: string;
  /** The parent in which such an element last had attributes beside its text. */
  qualifiedTextIn: string | undefined;
  #beside: Map<Key, Key> | undefined;

  constructor(text: string) {
    this.text = text;
    this.naming = namingOf(text);
    this.claim = this.naming.short.toLowerCase();
    this.spelt = `${JSON.stringify(text)}:`;
    this.speltShort = `${JSON.stringify(this.naming.short)}:`;
  }

  /** The key of one of this element's attributes, in the element's parent. */
  with(attribute: Key): Key {
    if (this.#beside === undefined || this.#beside.size === MAX_REMEMBERED) this.#beside = new Map();
    let key = this.#beside.get(attribute);
    if (key === undefined) this.#beside.set(attribute, (key = new Key(this.text + attribute.text)));
    return key;
  }
}

/** The namespaces in force at some element, by prefix. The default one's is empty. */
export interface Bindings {
  readonly own: ReadonlyMap<string, string>;
  readonly outer: Bindings | undefined;
}

export const BUILT_IN: Bindings = { own: new Map([['xml', XML_NAMESPACE]]), outer: undefined };

export function namespaceOf(prefix: string, { own, outer }: Bindings): string | undefined {
  return own.get(prefix) ?? (outer && namespaceOf(prefix, outer));
}

/** An element's or attribute's name, resolved. */
export class Name {
  readonly local: string;
  readonly namespace: string;
  /** Under these it is known to be what its spelling means. */
  bindings: Bindings;
  readonly #plain: Key;
  readonly #qualified: Key;

  /** `prefix` is the one that the whole document knows the namespace by. */
  constructor(local: string, namespace: string, prefix: string, bindings: Bindings, attribute: boolean) {
    const sigil = attribute ? '@' : '';
    this.local = local;
    this.namespace = namespace;
    this.bindings = bindings;
    this.#plain = new Key(sigil + local);
    this.#qualified = namespace === '' ? this.#plain : new Key(`${sigil}${prefix}:${local}`);
  }

  /** Its key in an element of some namespace. */
  keyIn(namespace: string): Key {
    return namespace === this.namespace ? this.#plain : this.#qualified;
  }
}
