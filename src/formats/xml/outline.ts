/** The shape of a document: which elements it has and where. It finds the rows when no path is given. */
import { isSchemaHint, trimmed } from './element.ts';
import type { Name } from './names.ts';
import type { Attribute } from './parser.ts';

/** Elements of further kinds are not told apart. */
const MAX_KINDS = 10_000;

/** Repeated texts are the rows only if they outweigh the other leaves so many times: a record leaves nothing out. */
const LEAF_WEIGHT = 4;

const PLURAL = /(?:[^su]s|list|set)$/i;

const ATOM = 'http://www.w3.org/2005/Atom';

/** All the elements at one path. */
class Kind {
  readonly name: string;
  readonly path: string;
  readonly children = new Map<string, Kind>();
  count = 0;
  /** The characters in them all, less those of their children. */
  size = 0;
  /** The characters in their attributes. */
  attributeSize = 0;
  /** Some have attributes or children. */
  structured = false;
  /** Two have one parent, or the parent's name says that they might. */
  listed: boolean;
  /** The count of the parent's kind when one was last met. */
  parentCount = -1;

  constructor(name: string, parent: Kind | undefined) {
    this.name = name;
    this.path = parent === undefined ? '' : `${parent.path}/${name}`;
    this.listed = parent !== undefined && isPlural(parent.name, name);
  }

  /** Itself and all below it, parents first, but none below one that `stops`. */
  *kinds(stops: (kind: Kind) => boolean = () => false): Generator<Kind> {
    yield this;
    if (!stops(this)) for (const child of this.children.values()) yield* child.kinds(stops);
  }
}

function isPlural(parent: string, child: string): boolean {
  const [many, one] = [parent.toLowerCase().replaceAll(/[_-]/g, ''), child.toLowerCase().replaceAll(/[_-]/g, '')];
  return (
    [`${one}s`, `${one}es`, one.replace(/y$/, 'ies'), `${one}list`, `arrayof${one}`].includes(many) && many !== one
  );
}

export class Outline {
  readonly #document = new Kind('', undefined);
  readonly #open: (Kind | undefined)[] = [this.#document];
  #kinds = 0;
  #root: Name | undefined;
  /** With no children, the root would still be a record, and not an empty list. */
  #rootIsRecord = false;
  #position = 0;

  /** Positions are in characters, and follow the tag. */
  open(name: Name, attributes: readonly Attribute[], position: number): void {
    const { local } = name;
    const parent = this.#open[this.#open.length - 1];
    if (this.#root === undefined) {
      this.#root = name;
      this.#rootIsRecord = attributes.filter((each) => !isSchemaHint(each.name)).length > 1 && !PLURAL.test(local);
    }
    let kind = parent?.children.get(local);
    if (parent !== undefined && kind === undefined && this.#kinds < MAX_KINDS) {
      this.#kinds++;
      parent.children.set(local, (kind = new Kind(local, parent)));
    }
    this.#open.push(kind);
    this.#advance(position);
    if (parent === undefined || kind === undefined) return;
    kind.count++;
    kind.listed ||= kind.parentCount === parent.count;
    kind.parentCount = parent.count;
    kind.structured ||= attributes.length > 0;
    for (const { name: own, value } of attributes)
      if (!isSchemaHint(own)) kind.attributeSize += own.local.length + value.length + ' =""'.length;
    parent.structured = true;
  }

  text(text: string): void {
    this.#rootIsRecord ||= trimmed(text) !== '';
  }

  /** With `structured`, it had children that were not shown. */
  close(position: number, structured = false): void {
    const kind = this.#advance(position);
    if (kind !== undefined) kind.structured ||= structured;
    this.#open.pop();
  }

  get rootName(): string | undefined {
    return this.#root?.local;
  }

  /** The path of a feed's or a sitemap's entries, which are the rows however few there are. */
  get feedPath(): string | undefined {
    const [root] = this.#document.children.values();
    const has = (child: string): boolean => root.children.has(child);
    if (root?.name === 'rss') return '/rss/channel/item';
    if (root?.name === 'RDF' && has('channel')) return '/RDF/item';
    if (root?.name === 'feed' && (this.#root?.namespace === ATOM || has('entry'))) return '/feed/entry';
    if (root?.name === 'urlset') return '/urlset/url';
    return root?.name === 'sitemapindex' ? '/sitemapindex/sitemap' : undefined;
  }

  /** The path of the rows, by what has been seen: the largest of the lists that lie in no other. */
  get listPath(): string | undefined {
    const known = this.feedPath ?? this.#mapPath();
    if (known !== undefined) return known;
    const lists = [...this.#document.kinds(({ listed }) => listed)].filter(({ listed }) => listed);
    // A few repeated texts among other fields are part of a record. The prolog and the wrappers' tags are no fields.
    let total = 0;
    for (const kind of this.#document.kinds())
      total += kind.children.size === 0 ? LEAF_WEIGHT * kind.size : kind.attributeSize;
    const candidates = lists.map((kind) => ({ kind, size: sizeOf(kind) }));
    return candidates
      .filter(({ kind, size }) => kind.structured || size > total - LEAF_WEIGHT * size)
      .toSorted((a, b) => b.size - a.size)[0]?.kind.path;
  }

  /** For a document with no list, the path of its one record: the root, less any wrappers. Undefined if it is empty. */
  get recordPath(): string | undefined {
    let [kind] = this.#document.children.values();
    if (kind === undefined || (kind.children.size === 0 && !this.#rootIsRecord)) return undefined;
    for (;;) {
      const [child] = kind.children.values();
      if (kind.children.size !== 1 || !child.structured) return kind.path;
      kind = child;
    }
  }

  /** Whether it has an empty element that is named as a list of these. */
  hasEmptyList(local: string): boolean {
    return [...this.#document.kinds()].some(({ name, children }) => children.size === 0 && isPlural(name, local));
  }

  /** Each path that it has, with how many elements are there. Those with the most in them come first. */
  paths(): { path: string; name: string; count: number }[] {
    const kinds = [...this.#document.kinds()].slice(1).map((kind) => ({ kind, size: sizeOf(kind) }));
    return kinds.toSorted((a, b) => b.size - a.size).map(({ kind }) => kind);
  }

  /** GPX and KML hold their points at known places. */
  #mapPath(): string | undefined {
    const [root] = this.#document.children.values();
    const names = root?.name === 'gpx' ? ['trkpt', 'rtept', 'wpt'] : root?.name === 'kml' ? ['Placemark'] : [];
    const name = names.find((each) => [...root.kinds()].some((kind) => kind.name === each));
    return name && `//${name}`;
  }

  /** Credits the characters passed to the innermost open kind, and returns it. */
  #advance(position: number): Kind | undefined {
    const kind = this.#open[this.#open.length - 1];
    if (kind !== undefined) kind.size += position - this.#position;
    this.#position = position;
    return kind;
  }
}

function sizeOf(kind: Kind): number {
  let { size } = kind;
  for (const child of kind.children.values()) size += sizeOf(child);
  return size;
}
