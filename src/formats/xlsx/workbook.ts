/** The parts of a workbook that its cells refer to: the list of sheets, the shared strings and the number formats. */
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { decodeUtf8 } from '../../data/utf8.ts';
import type { Host } from '../../host/host.ts';
import type { Input } from '../../io/input.ts';
import { XmlParser, type Attribute, type XmlHandler } from '../xml/parser.ts';
import { APPLICATION, EPOCH_1900, EPOCH_1904, shownBy, unescapeText, type Shown } from './cells.ts';
import { damaged, ZipReader, type Entry } from './zip.ts';

/** They are held in memory. */
const MAX_PART_BYTES = 512 << 20;
const SAVE_HINT = 'Save it as .xlsx or as CSV.';

/** The formats that have numbers but no codes, as ranges. Those from 27 on, but for 45 to 47, are East Asian. */
const BUILT_IN_FORMATS: readonly (readonly [first: number, last: number, Shown])[] = [
  [14, 17, 'date'],
  [18, 21, 'time'],
  [22, 22, 'timestamp'],
  [27, 31, 'date'],
  [32, 35, 'time'],
  [36, 36, 'date'],
  [46, 46, 'duration'],
  [45, 47, 'time'],
  [50, 58, 'date'],
];

export interface Workbook {
  readonly zip: ZipReader;
  /** The one that was asked for. */
  readonly sheet: Entry;
  /** The names of those that are not hidden. */
  readonly visible: readonly string[];
  readonly strings: readonly string[];
  /** By the index of a cell's style. */
  readonly styles: readonly Shown[];
  /** The serial number of 1970-01-01. */
  readonly epoch: number;
  /** It is as COPY wrote it, so every row is a record, however blank. */
  readonly exported: boolean;
}

interface Sheet {
  readonly name: string;
  readonly hidden: boolean;
  readonly path: string;
}

interface Element {
  readonly name: string;
  readonly parent: string | undefined;
  readonly attributes: readonly Attribute[];
}

export function attribute(attributes: readonly Attribute[], local: string): string | undefined {
  for (const { name, value } of attributes) if (name.local === local) return value;
  return undefined;
}

/** `wanted` is a sheet's name or its number from 1. Without it, the first that is not hidden is read. */
export async function openWorkbook(input: Input, wanted: string | number | undefined, host: Host): Promise<Workbook> {
  checkSignature(input);
  const zip = new ZipReader(input, host);
  const path = (await relationships(zip, '')).find(({ type }) => type === 'officeDocument')?.path ?? 'xl/workbook.xml';
  if (path.endsWith('.bin')) throw unsupported('a binary workbook (.xlsb)', undefined, SAVE_HINT);
  const book = await elementsOf(zip, path);
  if (book.at(0)?.name !== 'workbook') {
    throw new EddylineError(SqlState.badFileFormat, 'this is a ZIP archive, but not an xlsx workbook', {
      hint: 'If it is an OpenDocument or Numbers spreadsheet, save it as .xlsx. If it holds other files, unzip it.',
    });
  }
  const parts = await relationships(zip, path);
  const paths = new Map(parts.filter(({ type }) => type === 'worksheet').map((part) => [part.id, part.path]));
  const sheets = book.flatMap(({ name, attributes }): Sheet[] => {
    const found = name === 'sheet' ? paths.get(attribute(attributes, 'id')) : undefined;
    const hidden = (attribute(attributes, 'state') ?? 'visible') !== 'visible';
    return found === undefined
      ? []
      : [{ name: unescapeText(attribute(attributes, 'name') ?? ''), hidden, path: found }];
  });
  const chosen = choose(sheets, wanted);
  const sheet = zip.find(chosen.path);
  if (sheet === undefined) throw damaged(`the sheet ${excerpt(chosen.name)} is missing`);

  const pathOf = (type: string): string => parts.find((part) => part.type === type)?.path ?? `xl/${type}.xml`;
  const setting = (element: string, name: string): string =>
    attribute(book.find((each) => each.name === element)?.attributes ?? [], name) ?? '';
  return {
    zip,
    sheet,
    visible: sheets.filter(({ hidden }) => !hidden).map(({ name }) => name),
    strings: await sharedStrings(zip, pathOf('sharedStrings')),
    styles: stylesIn(await elementsOf(zip, pathOf('styles'))),
    epoch: ['1', 'true'].includes(setting('workbookPr', 'date1904')) ? EPOCH_1904 : EPOCH_1900,
    exported: setting('fileVersion', 'appName') === APPLICATION,
  };
}

function checkSignature(input: Input): void {
  const head = new Uint8Array(Math.min(input.size, 2));
  input.read(head, 0);
  if (head[0] === 0xd0 && head[1] === 0xcf) {
    throw new EddylineError(SqlState.featureNotSupported, 'this is an old .xls workbook, or one with a password', {
      hint: 'Save it as .xlsx with no password, or as CSV.',
    });
  }
  if (decodeUtf8(head) === 'PK') return;
  if (head.length === 0) throw damaged('the file is empty');
  throw new EddylineError(SqlState.badFileFormat, 'this is not an xlsx workbook', {
    hint: 'Some programs give that name to CSV, which read_csv reads, or to a web page.',
  });
}

function choose(sheets: readonly Sheet[], wanted: string | number | undefined): Sheet {
  let found: Sheet | undefined;
  if (wanted === undefined) found = sheets.find(({ hidden }) => !hidden) ?? sheets.at(0);
  else if (typeof wanted === 'number') found = sheets[wanted - 1];
  else found = sheets.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  if (found !== undefined) return found;
  if (sheets.length === 0) throw new EddylineError(SqlState.badFileFormat, 'the workbook has no sheet of cells');
  const asked = typeof wanted === 'string' ? excerpt(wanted) : wanted;
  throw chooseAnother(
    `there is no sheet ${asked}`,
    sheets.map(({ name }) => name),
  );
}

export function chooseAnother(problem: string, sheets: readonly string[]): EddylineError {
  return new EddylineError(
    SqlState.invalidParameterValue,
    `${problem}; the sheets are ${sheets.map(excerpt).join(', ')}`,
    {
      hint: 'Give the option sheet of read_xlsx a name, or a number from 1.',
    },
  );
}

/** Feeds a part to a handler, and pauses after each chunk. */
export async function* parsing(
  zip: ZipReader,
  entry: Entry,
  handler: XmlHandler,
  progress?: (bytes: number) => void,
): AsyncGenerator<void> {
  const parser = new XmlParser(handler);
  const decoder = new TextDecoder('utf-8', { fatal: true });
  for await (const chunk of zip.read(entry, progress)) {
    let text: string;
    try {
      text = decoder.decode(chunk, { stream: true });
    } catch {
      throw damaged(`${entry.name} is not UTF-8`);
    }
    parser.write(text);
    yield;
  }
  parser.end();
}

/** A part that is absent is taken to be empty. */
async function parse(zip: ZipReader, path: string, handler: XmlHandler): Promise<void> {
  const entry = zip.find(path);
  if (entry === undefined) return;
  if (entry.size > MAX_PART_BYTES) {
    const message = `${entry.name} is larger than ${MAX_PART_BYTES >> 20} MB`;
    throw new EddylineError(SqlState.limitExceeded, message, { hint: 'Save the sheet as CSV.' });
  }
  const chunks = parsing(zip, entry, handler);
  while ((await chunks.next()).done !== true);
}

const WANTED_ELEMENTS = new Set(['Relationship', 'workbook', 'fileVersion', 'workbookPr', 'sheet', 'numFmt', 'xf']);

async function elementsOf(zip: ZipReader, path: string): Promise<Element[]> {
  const elements: Element[] = [];
  const open: string[] = [];
  await parse(zip, path, {
    open({ local }, attributes) {
      if (WANTED_ELEMENTS.has(local)) elements.push({ name: local, parent: open.at(-1), attributes });
      open.push(local);
    },
    text() {},
    close: () => void open.pop(),
  });
  return elements;
}

/** The parts that a part points to. The package itself is the part with no name. */
async function relationships(zip: ZipReader, path: string): Promise<{ id?: string; type?: string; path: string }[]> {
  const folder = path.slice(0, path.lastIndexOf('/') + 1);
  const elements = await elementsOf(zip, `${folder}_rels/${path.slice(folder.length)}.rels`);
  return elements.map(({ attributes }) => {
    const target = attribute(attributes, 'Target') ?? '';
    return {
      id: attribute(attributes, 'Id'),
      type: attribute(attributes, 'Type')?.split('/').at(-1),
      path: (target.startsWith('/') ? target.slice(1) : folder + target).replace(/[^/]+\/\.\.\/|(?<=^|\/)\.\//g, ''),
    };
  });
}

function stylesIn(elements: readonly Element[]): Shown[] {
  const within = (parent: string): (readonly Attribute[])[] =>
    elements.filter((element) => element.parent === parent).map(({ attributes }) => attributes);
  const idOf = (attributes: readonly Attribute[]): number => Number(attribute(attributes, 'numFmtId'));
  const custom = new Map(within('numFmts').map((each) => [idOf(each), shownBy(attribute(each, 'formatCode') ?? '')]));
  return within('cellXfs')
    .map(idOf)
    .map(
      (id) => custom.get(id) ?? BUILT_IN_FORMATS.find(([first, last]) => id >= first && id <= last)?.[2] ?? 'number',
    );
}

/** A string may be in several runs, and may have a guide to its pronunciation, which is no part of it. */
async function sharedStrings(zip: ZipReader, path: string): Promise<string[]> {
  const strings: string[] = [];
  const open: string[] = [];
  let text = '';
  await parse(zip, path, {
    open: ({ local }) => void open.push(local),
    text(run) {
      if (isRun(open)) text += run;
    },
    close() {
      if (open.pop() !== 'si') return;
      strings.push(unescapeText(text));
      text = '';
    },
  });
  return strings;
}

/** Whether text within these elements is part of a string. */
export function isRun(open: readonly string[]): boolean {
  return open[open.length - 1] === 't' && open[open.length - 2] !== 'rPh';
}
