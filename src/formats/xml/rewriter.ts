/**
 * X-Scan over XML. It runs the path's machine on the parser's events, and rewrites the document as JSON in which
 * rows and fields keep their lines. The JSON walk does the rest, so the XML is parsed once however often it is read.
 *
 *     <shop city="Oslo"><book id="1"/><book id="2"/><total>2</total></shop>
 *     {"/shop":{"@city":"Oslo","*":[{"@id":1},{"@id":2}],"total":2}}
 *
 * An element is held until it ends, and then is a field of its parent, unless a row begins inside it. Then it is an
 * ancestor: it is *opened* in the output, and from there on each of its fields is written as it ends.
 */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { didYouMean } from '../../data/suggest.ts';
import { listed } from '../json/path-document.ts';
import { ANCESTOR, ROWS } from './document.ts';
import { Element, scalarJson, trimmed } from './element.ts';
import { DEEPER_HINT, MAX_ELEMENTS, MAX_LENGTH, pastLimit, tooLong } from './faults.ts';
import type { Name } from './names.ts';
import { Outline } from './outline.ts';
import { XmlParser, type Attribute, type XmlHandler } from './parser.ts';
import { START, type XmlPath } from './path.ts';

/** An element outside the rows is held up to so many characters. A longer one cannot be a column. */
const MAX_HELD = 4 << 20;

export class Rewriter implements XmlHandler {
  readonly parser = new XmlParser(this);
  /** Of all but the insides of the rows. */
  readonly outline = new Outline();
  readonly #path: XmlPath;
  readonly #elements: Element[] = [];
  /** For each of the outermost elements that is opened in the output, how many rows came before it. */
  readonly #opened: number[] = [];
  /** The texts in the elements that are held. Mixed content needs them in order. */
  readonly #texts: string[] = [];
  /** Where the outermost open row is among the elements, or -1. */
  #rowDepth = -1;
  /** How many elements it holds. */
  #rowElements = 0;
  /** The rows inside that one, which follow it, and the places of those that are open. */
  #inner: string[] = [];
  readonly #innerPlaces: number[] = [];
  #innerLength = 0;
  #rows = 0;
  /** The states that any element has had, and those of elements with something in them. */
  #reached = START;
  #occupied = 0;

  #output = '{';
  #line = 1;
  #place: 'first' | 'after member' | 'in rows' = 'first';

  constructor(path: XmlPath) {
    this.#path = path;
  }

  /** The JSON written since it was last taken. */
  take(): string {
    const output = this.#output;
    this.#output = '';
    return output;
  }

  get rows(): number {
    return this.#rows;
  }

  /** Whether the document has the rows' parent, so that it may only have left out an empty list. */
  get reachedParent(): boolean {
    return this.#furthestStep >= this.#path.steps.length - 1;
  }

  get #furthestStep(): number {
    return 31 - Math.clz32(this.#reached);
  }

  end(): void {
    this.#closeObject();
  }

  /** Once it has ended: how the path does not fit the document, as far as that can be told from an empty list. */
  mismatch(): EddylineError | undefined {
    if (this.#rows > 0) return undefined;
    const paths = this.outline.paths();
    const { text, steps } = this.#path;
    const furthest = this.#furthestStep;
    const emptyList = ((this.#occupied >> furthest) & 1) === 0 && (furthest > 0 || steps[0].descendant);
    const emptyFeed = this.outline.feedPath?.endsWith(`/${steps[steps.length - 1].local}`) && this.reachedParent;
    const emptyWrapper =
      this.reachedParent && steps[furthest].descendant && this.outline.hasEmptyList(steps[furthest].local);
    if (paths.length === 0 || emptyList || emptyFeed || emptyWrapper) return undefined;
    const found = listed(paths.map(({ path, count }) => (count > 1 ? `${path} (${count})` : path)));
    const { local } = steps[furthest];
    const elsewhere = paths.find(({ name }) => name === local);
    const hint = elsewhere
      ? `Did you mean "${elsewhere.path}"?`
      : didYouMean(
          local,
          paths.map(({ name }) => name),
        );
    const message = `the path ${excerpt(text)} matches nothing: the document has ${found}`;
    return new EddylineError(SqlState.invalidParameterValue, message, { hint });
  }

  open(name: Name, attributes: readonly Attribute[]): void {
    const elements = this.#elements;
    const { line, position } = this.parser;
    const parent = elements.length === 0 ? undefined : elements[elements.length - 1];
    const element = new Element(name, attributes, parent, line, position, this.#texts.length);
    const above = parent === undefined ? START : parent.states;
    if (above !== 0) element.states = this.#path.advance(above, name, this.parser);
    if (parent !== undefined) parent.hasChildren = true;
    const isRow = element.states !== 0 && this.#path.accepts(element.states);
    this.#checkLength();
    if (this.#rowDepth < 0) {
      this.outline.open(name, attributes, position);
      this.#reached |= element.states;
      if (isRow) {
        while (this.#opened.length < elements.length) this.#openAncestor();
        this.#rowDepth = elements.length;
        this.#rowElements = 0;
      }
    } else {
      this.#rowElements++;
      if (isRow) this.#innerPlaces.push(this.#inner.push('') - 1);
    }
    elements.push(element);
  }

  text(text: string): void {
    const elements = this.#elements;
    if (elements.length === this.#opened.length) return;
    const element = elements[elements.length - 1];
    this.#texts.push(text);
    element.hasText ||= trimmed(text) !== '';
  }

  close(): void {
    const elements = this.#elements;
    this.#checkLength();
    const element = elements.pop() as Element;
    const depth = elements.length;
    if (this.#rowDepth < 0 || depth === this.#rowDepth) {
      this.outline.close(this.parser.position, element.hasChildren);
      if (element.hasChildren || element.hasText) this.#occupied |= element.states;
    }
    if (depth < this.#opened.length) return this.#closeAncestor(element);

    const text = this.#textOf(element);
    if (depth === this.#rowDepth) this.#writeRow(element, text);
    else if (depth > 0) {
      elements[depth - 1].addChild(element, text);
      if (this.#rowDepth >= 0 && this.#path.accepts(element.states)) this.#holdRow(element, text);
      else if (depth === this.#opened.length) this.#writeFields(elements[depth - 1]);
    }
    if (depth === this.#opened.length) this.#texts.length = 0;
  }

  /** Bounds what is held: a row by refusing it, and any other element by opening it. */
  #checkLength(): void {
    const elements = this.#elements;
    const { position } = this.parser;
    if (this.#rowDepth >= 0) {
      const { name, line, position: start } = elements[this.#rowDepth];
      if (position - start > MAX_LENGTH) throw tooLong(`<${name.local}>`, line, DEEPER_HINT);
      if (this.#rowElements > MAX_ELEMENTS)
        throw pastLimit(`<${name.local}> holds more than ${MAX_ELEMENTS} elements`, line, DEEPER_HINT);
      return;
    }
    while (this.#opened.length < elements.length && position - elements[this.#opened.length].position > MAX_HELD)
      this.#openAncestor();
  }

  /** Empty unless it has text of its own. Mixed content gives all its text, in order, without the tags. */
  #textOf({ hasText, hasChildren, preservesSpace, textsBefore }: Element): string {
    if (!hasText && (hasChildren || !preservesSpace)) return '';
    const texts = this.#texts;
    const text = texts.length === textsBefore + 1 ? texts[textsBefore] : texts.slice(textsBefore).join('');
    return preservesSpace ? text : trimmed(text);
  }

  #openAncestor(): void {
    const element = this.#elements[this.#opened.length];
    this.#opened.push(this.#rows);
    this.#beginMember(element.line, `${JSON.stringify(ANCESTOR + element.name.local)}:{`);
    this.#place = 'first';
    this.#writeFields(element);
  }

  #closeAncestor({ name, line }: Element): void {
    this.#closeObject();
    const parent = this.#elements.at(-1);
    // It was opened only for its length. No field's value is an array, so one can stand for it.
    if (this.#opened.pop() === this.#rows && parent !== undefined)
      this.#beginMember(line, `${name.keyIn(parent.name.namespace).spelt}[]`);
    this.#texts.length = 0;
  }

  /** Each value under its own key: the walk makes lists of those that repeat, however far apart they are. */
  #writeFields(ancestor: Element): void {
    for (const { key, values, line } of ancestor.members)
      for (const value of values) if (value !== undefined) this.#beginMember(line, key.spelt + value);
    ancestor.clear();
  }

  #writeRow(row: Element, text: string): void {
    if (this.#place === 'in rows') this.#output += ',';
    else this.#beginMember(row.line, `"${ROWS}":[`);
    this.#place = 'in rows';
    this.#output += this.#breaksTo(row.line) + this.#rowJson(row, text, true);
    this.#rows++;
    this.#rowDepth = -1;
    if (this.#inner.length === 0) return;
    this.#output += `,${this.#inner.join(',')}`;
    [this.#inner, this.#innerLength] = [[], 0];
  }

  #holdRow(row: Element, text: string): void {
    const json = this.#rowJson(row, text, false);
    this.#inner[this.#innerPlaces.pop() as number] = json;
    if ((this.#innerLength += json.length) > MAX_LENGTH)
      throw tooLong('a row, with the rows inside it,', row.line, 'Give a path that matches only the inner ones.');
  }

  #rowJson(row: Element, text: string, withLines: boolean): string {
    const { members, name } = row;
    let json = text === '' ? '{' : `{"#${name.local}":${scalarJson(text)}`;
    for (const member of members) {
      const gap = (json.length > 1 ? ',' : '') + (withLines ? this.#breaksTo(member.line) : '');
      json = row.checked(json + gap + member.key.spelt + row.valueOf(member));
    }
    return `${json}}`;
  }

  #beginMember(line: number, json: string): void {
    const gap = this.#place === 'in rows' ? '],' : this.#place === 'first' ? '' : ',';
    this.#output += gap + this.#breaksTo(line) + json;
    this.#place = 'after member';
  }

  #closeObject(): void {
    this.#output += this.#place === 'in rows' ? ']}' : '}';
    this.#place = 'after member';
  }

  /** The line breaks that take the output on to a line. */
  #breaksTo(line: number): string {
    const count = line - this.#line;
    if (count <= 0) return '';
    this.#line = line;
    return count === 1 ? '\n' : '\n'.repeat(count);
  }
}
