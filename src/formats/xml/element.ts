/** An open element, which gathers its attributes and children as JSON. */
import { chooseNames } from '../json/path-document.ts';
import { DEEPER_HINT, MAX_LENGTH, tooLong } from './faults.ts';
import { SCHEMA_INSTANCE, type Key, type Name } from './names.ts';
import type { Attribute } from './parser.ts';

/** Up to so many members, a search beats a map. */
const FEW = 12;

const BARE = /^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false)$/;
// oxlint-disable-next-line no-control-regex -- these are what JSON escapes.
const ESCAPED = /["\\\0-\x1f]/;

/** XML has only text. What JSON can spell as a number or a boolean goes unquoted, to be one inside nested values too. */
export function scalarJson(text: string): string {
  if (text === '') return 'null';
  const first = text.charCodeAt(0);
  if ((first <= 0x39 || first === 0x74 || first === 0x66) && BARE.test(text)) return text;
  return ESCAPED.test(text) ? JSON.stringify(text) : `"${text}"`;
}

function isSpace(code: number): boolean {
  return code === 0x20 || code === 0x0a || code === 0x09 || code === 0x0d;
}

/** Only of XML's own white space, which leaves a no-break space. */
export function trimmed(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && isSpace(text.charCodeAt(start))) start++;
  while (start < end && isSpace(text.charCodeAt(end - 1))) end--;
  return end - start === text.length ? text : text.slice(start, end);
}

export interface Member {
  readonly key: Key;
  /** As JSON. An attribute's stand at the places of their elements in `beside`, with holes. */
  readonly values: string[];
  readonly beside: Member | undefined;
  /** Where it first stands. */
  readonly line: number;
}

export class Element {
  readonly name: Name;
  readonly attributes: readonly Attribute[];
  readonly line: number;
  /** In characters, where its start tag ends. */
  readonly position: number;
  /** How many texts came before it, of those that are kept. */
  readonly textsBefore: number;
  readonly preservesSpace: boolean;
  /** Its state in the path's machine. */
  states = 0;
  /** It has text of its own other than white space. */
  hasText = false;
  hasChildren = false;
  #members: Member[] | undefined;
  #byKey: Map<string, Member> | undefined;

  constructor(
    name: Name,
    attributes: readonly Attribute[],
    parent: Element | undefined,
    line: number,
    position: number,
    textsBefore: number,
  ) {
    this.name = name;
    this.attributes = attributes;
    this.line = line;
    this.position = position;
    this.textsBefore = textsBefore;
    this.preservesSpace = parent?.preservesSpace ?? false;
    for (const { name: attribute, value } of attributes) {
      const key = attribute.keyIn('');
      if (key.text === '@xml:space') this.preservesSpace = value === 'preserve';
      else if (!isSchemaHint(attribute)) this.add(key, scalarJson(value), line);
    }
  }

  get members(): readonly Member[] {
    return this.#members ?? [];
  }

  add(key: Key, json: string, line: number, beside?: Member): Member {
    let member = this.#find(key);
    if (member === undefined) {
      member = { key, values: [], beside, line };
      (this.#members ??= []).push(member);
      this.#byKey?.set(key.text, member);
    }
    member.values[beside === undefined ? member.values.length : beside.values.length - 1] = json;
    return member;
  }

  /**
   * Takes a child that has ended. One with text of its own is that text, whatever else it has, and its attributes
   * stand beside it. Any other is an object, unless it is empty, or is a blank among namesakes that had text.
   */
  addChild(child: Element, text: string): void {
    const key = child.name.keyIn(this.name.namespace);
    const asText =
      text !== '' ||
      child.#members === undefined ||
      child.attributes.some(isNil) ||
      (key.qualifiedTextIn === this.name.local && !child.hasChildren);
    if (!asText) return void this.add(key, child.#nested(), child.line);
    const member = this.add(key, scalarJson(text), child.line);
    if (child.#members === undefined) return;
    for (const { key: own, values } of child.#members) {
      if (!own.text.startsWith('@')) continue;
      this.add(key.with(own), values[0], child.line, member);
      key.qualifiedTextIn = this.name.local;
    }
  }

  clear(): void {
    this.#members = this.#byKey = undefined;
  }

  /** A member as JSON: its value, or the array of them. */
  valueOf({ values, beside }: Member): string {
    const { length } = beside?.values ?? values;
    return length === 1 ? values[0] : `[${Array.from({ length }, (_, i) => values[i] ?? 'null').join(',')}]`;
  }

  /** Throws if JSON made from it has grown too long. */
  checked(json: string): string {
    if (json.length > MAX_LENGTH) throw tooLong(`<${this.name.local}>`, this.line, DEEPER_HINT);
    return json;
  }

  #nested(): string {
    const { members } = this;
    const rivalled =
      members.length > FEW ||
      members.some(({ key }, i) => members.findIndex((other) => other.key.claim === key.claim) < i);
    const names = rivalled ? chooseNames(members.map(({ key }) => key.naming)) : undefined;
    let json = '{';
    for (let i = 0; i < members.length; i++) {
      const name = names === undefined ? members[i].key.speltShort : `${JSON.stringify(names[i])}:`;
      json = this.checked(json + (i === 0 ? name : `,${name}`) + this.valueOf(members[i]));
    }
    return `${json}}`;
  }

  #find(key: Key): Member | undefined {
    const members = this.#members;
    if (members === undefined) return undefined;
    if (members.length > FEW)
      return (this.#byKey ??= new Map(members.map((member) => [member.key.text, member]))).get(key.text);
    for (const member of members) if (member.key.text === key.text) return member;
    return undefined;
  }
}

function isNil({ name, value }: Attribute): boolean {
  return name.local === 'nil' && isSchemaHint(name) && (value === 'true' || value === '1');
}

/** These are said to a validator, and are no data. */
export function isSchemaHint({ local, namespace }: Name): boolean {
  return (namespace === SCHEMA_INSTANCE || namespace === 'xsi') && local !== 'type';
}
