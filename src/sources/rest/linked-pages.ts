/** A plain URL that turns out to be the first of several pages, read as the one file that they make together. */
import type { SourceContext } from '../../catalog/source.ts';
import { EddylineError } from '../../data/errors.ts';
import { withScratch } from '../../data/scratch.ts';
import { decodeUtf8, encodeUtf8 } from '../../data/utf8.ts';
import { createDecoder, type Layout } from '../../formats/format.ts';
import type { Fault, Sniffed } from '../../formats/layout.ts';
import { lifetimeWithin } from '../../io/abort.ts';
import type { AllowList } from '../../io/allow.ts';
import type { Broker } from '../../io/broker.ts';
import { parseUrl } from '../../io/http.ts';
import type { Input } from '../../io/input.ts';
import type { Reply } from '../../io/request.ts';
import { openResource, type Resource } from '../../io/resource.ts';
import { Spool } from '../../io/spool.ts';
import { RecordCursor } from '../record-cursor.ts';
import { isEnvelope } from './envelope.ts';
import { JsonNode } from './json-node.ts';
import { badResponse, jsonLines, PageReader, type Page } from './page.ts';
import { walkPages } from './paging.ts';
import type { Request } from './request.ts';

/** Small, since each page is a request that a LIMIT may make needless. */
const READ_AHEAD_BYTES = 64 << 10;

type Http = NonNullable<Resource['http']>;

export interface Following {
  readonly location: string;
  readonly broker: Broker | undefined;
  readonly allow: AllowList;
  readonly encoding: string | undefined;
  /** Present if the pages are CSV. */
  readonly sniffCsv?: (page: Uint8Array) => Sniffed | Fault | undefined;
}

/** Whether JSON, whose first record has arrived, is just one object, which wraps a page of records. */
export async function holdsEnvelope(input: Input, layout: Layout, signal: AbortSignal): Promise<boolean> {
  if (!layout.columns.some(({ type }) => type === 'json' || type === 'unknown')) return false;
  const cursor = new RecordCursor(input, layout.start);
  const decoder = createDecoder(layout, [], false);
  while (cursor.position === layout.start && cursor.ready) {
    const result = withScratch(() => cursor.step(layout.start + 1, (bytes, window) => decoder.decode(bytes, window)));
    if (result.kind !== 'decoded') return false;
  }
  let position = Math.min(cursor.position, input.size);
  if (!isEnvelope(new JsonNode(decodeUtf8(bytesOf(input, layout.start, position)).trim()))) return false;
  while (decodeUtf8(bytesOf(input, position, Math.min(input.size, position + READ_AHEAD_BYTES))).trim() === '') {
    position = Math.min(input.size, position + READ_AHEAD_BYTES);
    if (position === input.size && input.ended) return true;
    if (input.failure !== undefined) throw input.failure;
    await input.wait(position + 1, signal);
  }
  return false;
}

/** JSON pages come out as JSON Lines, and CSV pages under one header. */
export function followPages(first: Resource, following: Following, context: SourceContext): Resource {
  async function* content(): AsyncGenerator<Uint8Array> {
    for await (const { records } of pagesFrom(first, following, context))
      yield following.sniffCsv === undefined ? jsonLines(records) : encodeUtf8(records.join(''));
  }
  return { ...first, input: new Spool(content(), context, READ_AHEAD_BYTES) };
}

export function pagesFrom(first: Resource, following: Following, context: SourceContext): AsyncGenerator<Page> {
  const { meter } = first.http as Http;
  const { location, sniffCsv } = following;
  const { signal } = context;
  const start = { url: parseUrl(location) };
  const reader = sniffCsv === undefined ? new PageReader() : new CsvPageReader(sniffCsv);

  const whole = async ({ input, http }: Resource): Promise<Page> => {
    await input.wait(Infinity, signal);
    if (input.failure !== undefined) throw input.failure;
    meter.totalBytes = undefined;
    return reader.read({ ...(http as Http), body: bytesOf(input, 0, input.size) });
  };
  const fetch = async (request: Request): Promise<Page> => {
    if (request === start) return whole(first);
    const url = new URL(request.url);
    if (url.origin === start.url.origin) [url.username, url.password] = [start.url.username, start.url.password];
    const lifetime = lifetimeWithin(signal);
    try {
      return await whole(
        await openResource(url.href, { ...following, meter }, { ...context, signal: lifetime.signal }),
      );
    } finally {
      lifetime.abort();
    }
  };
  return walkPages({ first: start, paginator: { type: 'auto' }, fetch, wanted: () => 1 });
}

/** Gives each page's text as one record: the first whole, and the others less their header. */
class CsvPageReader {
  readonly #sniff: NonNullable<Following['sniffCsv']>;
  #header: string | undefined;

  constructor(sniff: NonNullable<Following['sniffCsv']>) {
    this.#sniff = sniff;
  }

  read(reply: Reply<Uint8Array>): Page {
    // A total in the headers cannot be checked, since a page's lines are not counted here.
    const { link = '', 'x-next-page': next = '' } = reply.headers;
    const page = { ...reply, headers: { link, 'x-next-page': next }, body: new JsonNode('null') };
    const found = reply.body.length === 0 ? undefined : this.#sniff(reply.body);
    if (found === undefined) return { ...page, records: [] };
    if (found.kind === 'fault')
      throw new EddylineError(found.code, `in line ${found.line + 1} of a page, ${found.message}`, {
        hint: found.hint,
      });
    const header = JSON.stringify(found.layout.columns.map(({ name }) => name));
    const text = decodeUtf8(reply.body, this.#header === undefined ? 0 : found.layout.start);
    if ((this.#header ??= header) !== header) throw badResponse('a page does not have the header of the first');
    return { ...page, records: text === '' ? [] : [text.endsWith('\n') ? text : `${text}\n`] };
  }
}

function bytesOf(input: Input, start: number, end: number): Uint8Array {
  const bytes = new Uint8Array(end - start);
  input.read(bytes, start);
  return bytes;
}
