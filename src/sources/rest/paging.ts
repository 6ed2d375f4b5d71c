/** Walks a list page by page. A walk that ends without an error has given every record. */
import type { Paginator } from '../../catalog/schema.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { isHttp } from '../../io/allow.ts';
import { linkOf } from '../../io/link.ts';
import { cutShort, Tally, type Paged } from './ending.ts';
import { obviousLink, totalInHeaders } from './envelope.ts';
import { JsonNode } from './json-node.ts';
import { badResponse, type Page } from './page.ts';
import { withSlot, type Request, type Slot } from './request.ts';

export interface Walk {
  readonly first: Request;
  readonly paginator: Paginator;
  readonly pageSize?: Slot & { readonly max: number };
  /** About how many records will be read, if not all. */
  readonly limit?: number;
  fetch(request: Request): Promise<Page>;
  /** How many pages are wanted now, the next included. */
  wanted(): number;
  /** Is told how many records the server says there are. */
  expect?(records: number | undefined): void;
}

type Numbered = Extract<Paginator, { type: 'offset' | 'page_number' }>;
type Chained = Exclude<Paged, Numbered>;

/** A size that cannot grow later is not made tiny for a LIMIT, since filters may need many more records than that. */
const MIN_FIXED_SIZE = 25;

export async function* walkPages(walk: Walk): AsyncGenerator<Page> {
  const { paginator } = walk;
  if (paginator.type === 'single_page') yield walk.fetch(sized(walk.first, walk, 0));
  else if (paginator.type === 'offset' || paginator.type === 'page_number') yield* numberedPages(walk, paginator);
  else yield* chainedPages(walk, paginator);
}

function sizeSlot({ paginator, pageSize }: Walk): Walk['pageSize'] {
  if (paginator.type !== 'offset') return pageSize;
  const { limit: max, limit_param: param = 'limit', limit_body_path: bodyPath } = paginator;
  return { max, param: param ?? undefined, bodyPath };
}

function sizeOf(walk: Walk, page: number): number {
  const { paginator, limit = Infinity } = walk;
  const { max = Infinity, param, bodyPath } = sizeSlot(walk) ?? {};
  if (param === undefined && bodyPath === undefined) return max;
  // Without a known way to the rest, a smaller page would be a smaller table.
  if (paginator.type === 'auto' || paginator.type === 'single_page') return max;
  const grows = paginator.type === 'offset' || paginator.type === 'cursor' || paginator.type === 'header_cursor';
  return Math.min(max, grows ? Math.max(1, Math.ceil(limit)) * 2 ** page : Math.max(Math.ceil(limit), MIN_FIXED_SIZE));
}

function sized(request: Request, walk: Walk, page: number): Request {
  const slot = sizeSlot(walk);
  return slot === undefined ? request : withSlot(request, slot, String(sizeOf(walk, page)));
}

/** Each page names the next, by a link or a cursor. */
async function* chainedPages(walk: Walk, paginator: Chained): AsyncGenerator<Page> {
  const tally = new Tally(paginator);
  const byCursor = paginator.type === 'cursor' || paginator.type === 'header_cursor';
  const slot = byCursor ? { param: paginator.cursor_param ?? 'cursor', bodyPath: paginator.cursor_body_path } : {};
  const initial = byCursor ? paginator.initial_cursor : undefined;
  let request = sized(walk.first, walk, 0);
  if (initial !== undefined) request = withSlot(request, slot, JSON.stringify(initial));
  const visited = new Set([initial === undefined ? request.url.href : JSON.stringify(initial)]);
  for (;;) {
    const page = await walk.fetch(request);
    if (page.status === 204 && !byCursor && tally.pages > 0 && !tally.reachedTotal)
      throw cutShort('a next link led to no content (204), so the rest of the list is unknown');
    tally.add(page);
    walk.expect?.(tally.expectedRecords);
    const empty = page.records.length === 0;
    const over = tally.hasMore === false || (empty && paginator.stop_after_empty_page === true);
    const next = over ? undefined : nextOf(page, paginator);
    const repeated = next !== undefined && visited.has(String(next));
    // Some APIs end by giving the same cursor again, with nothing more to show for it.
    if (repeated && (tally.hasMore === true || !(empty || tally.records === tally.total))) {
      throw cutShort(
        `the server gave the same ${byCursor ? 'cursor' : 'next link'} twice, so the list would never end`,
        "Check the paginator's parameter names. If a flag marks the last page, name it with has_more_path.",
      );
    }
    yield page;
    if (next === undefined || repeated) {
      if (!over && !repeated && (!empty || paginator.type === 'auto')) tally.checkNoOtherWay(page);
      return tally.checkWhole();
    }
    visited.add(String(next));
    request =
      typeof next === 'string' ? withSlot(sized(walk.first, walk, tally.pages), slot, next) : { ...request, url: next };
  }
}

/** A link, or a cursor as JSON. */
function nextOf(page: Page, paginator: Chained): URL | string | undefined {
  const { body, headers } = page;
  switch (paginator.type) {
    case 'auto':
      return linkOf(page) ?? resolve(page.envelope && obviousLink(page.envelope), page);
    case 'header_link':
      return linkOf(page, paginator.links_next_key);
    case 'json_link':
    case 'json_response':
      return resolve(body.at(paginator.next_url_path ?? 'next')?.text, page);
    case 'header_cursor': {
      const cursor = headers[(paginator.cursor_key ?? 'next').toLowerCase()];
      return cursor ? JSON.stringify(cursor) : undefined;
    }
    case 'cursor': {
      const cursor = body.at(paginator.cursor_path ?? 'cursors.next');
      return cursor?.text || cursor?.children.size ? cursor.json : undefined;
    }
  }
}

function resolve(link: string | undefined, { url }: Page): URL | undefined {
  if (!link) return undefined;
  const target = URL.canParse(link, url) ? new URL(link, url) : undefined;
  if (target === undefined || !isHttp(target.href)) throw badResponse('the next link is not an HTTP URL');
  return target;
}

/**
 * Positions can be foreseen, so several pages are fetched at once. An offset moves by the records that came, not by
 * those asked for, and a short page ends nothing: a server may have a lower limit of its own.
 */
async function* numberedPages(walk: Walk, paginator: Numbered): AsyncGenerator<Page> {
  const byOffset = paginator.type === 'offset';
  const [start = 0, maximum = Infinity, slot] = byOffset
    ? [
        paginator.offset,
        paginator.maximum_offset,
        { param: paginator.offset_param ?? 'offset', bodyPath: paginator.offset_body_path },
      ]
    : [
        paginator.page ?? paginator.base_page,
        paginator.maximum_page,
        { param: paginator.page_param ?? 'page', bodyPath: paginator.page_body_path },
      ];
  const tally = new Tally(paginator);
  const flying = new Map<number, Promise<Page>>();
  const request = (at: number): Promise<Page> => {
    const page = flying.get(at) ?? walk.fetch(withSlot(sized(walk.first, walk, tally.pages), slot, String(at)));
    flying.set(at, page);
    // It may lie past the end, and then its failure is nobody's concern.
    page.catch(() => {});
    return page;
  };

  let [position, fullest] = [start, 0];
  let previous: readonly string[] = [];
  for (;;) {
    const arriving = request(position);
    const steady =
      fullest > 0 && previous.length === fullest && sizeOf(walk, tally.pages - 1) === sizeOf(walk, Infinity);
    const stride = byOffset ? fullest : 1;
    const ahead = steady ? Math.min(walk.wanted(), pagesLeft(tally, fullest)) : 1;
    for (let i = 1; i < ahead && position + i * stride < maximum; i++) void request(position + i * stride);
    const page = await arriving.catch((error: unknown) => {
      // A total that was only guessed is borne out if the next page does not exist.
      const missing = error instanceof EddylineError && error.code === SqlState.undefinedFile;
      if (!missing || tally.records !== tally.total || tally.hasMore === true) throw error;
    });
    if (page === undefined) return;
    flying.delete(position);
    tally.add(page);
    walk.expect?.(tally.expectedRecords);

    const { records } = page;
    if (records.length > 0 && records.length === previous.length && records.every((json, i) => json === previous[i])) {
      const hint = byOffset ? 'Check offset_param.' : 'Check page_param, and give base_page: 1 if pages count from 1.';
      throw cutShort('the server sent the same page twice', hint);
    }
    if (byOffset && overlaps(previous, records, sizeOf(walk, tally.pages - 2))) {
      throw cutShort(
        'a page repeats records of the one before',
        'Check offset_param. If the server leaves records out after paging, use its cursor or next link instead.',
      );
    }
    yield page;
    [previous, fullest] = [records, Math.max(fullest, records.length)];
    position += byOffset ? records.length || sizeOf(walk, tally.pages - 1) : 1;
    const exhausted =
      (records.length === 0 && paginator.stop_after_empty_page !== false) || isAtTotal(tally, paginator, page);
    if (tally.hasMore === false || (tally.hasMore === undefined && exhausted) || position >= maximum)
      return tally.checkWhole();
  }
}

/** Whether the offset was ignored, or a short page was not all that it covered. Records without an id may be alike. */
function overlaps(previous: readonly string[], [first]: readonly string[], asked: number): boolean {
  const index = previous.indexOf(first);
  return (index === 0 || (index > 0 && previous.length < asked)) && new JsonNode(first).children.has('id');
}

/** A total guessed in a body may count only one page, or the pages, so it must match the records of several. */
function isAtTotal(
  { reachedTotal, total, records, pages }: Tally,
  { total_path: path }: Numbered,
  page: Page,
): boolean {
  if (typeof path === 'string') return reachedTotal;
  return records === total && (pages > 1 || totalInHeaders(page.headers) === total);
}

/** Where the end is unknown, no more is risked past it than has been read. */
function pagesLeft({ total, pages, records, reachedTotal, countsPages }: Tally, perPage: number): number {
  if (total === undefined || reachedTotal) return pages;
  return countsPages ? total - pages : Math.ceil((total - records) / perPage);
}
