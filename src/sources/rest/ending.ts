/** Where a list ends, and whether it is then whole. */
import type { Paginator } from '../../catalog/schema.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { linkOf } from '../../io/link.ts';
import {
  admitsGaps,
  namesNextPage,
  obviousHasMore,
  obviousTotal,
  showsSecondPage,
  totalInHeaders,
} from './envelope.ts';
import { badResponse, type Page } from './page.ts';

export type Paged = Exclude<Paginator, { type: 'single_page' }>;

/** Servers that filter after paging do send empty pages, but not without end. */
const MAX_EMPTY_PAGES = 1000;

const SAY_HOW = 'Say how the API pages, with a paginator in the catalog: see docs/apis.md.';

/** What the pages so far have shown and claimed. */
export class Tally {
  readonly #paginator: Paged;
  pages = 0;
  records: number;
  /** The latest claim, since a list may change while it is read. */
  total: number | undefined;
  /** What the latest page says, if anything. */
  hasMore: boolean | undefined;
  #emptyRun = 0;

  constructor(paginator: Paged) {
    this.#paginator = paginator;
    this.records = paginator.type === 'offset' ? (paginator.offset ?? 0) : 0;
  }

  add({ body, headers, records, envelope }: Page): void {
    const { total_path: totalPath, has_more_path: morePath } = this.#paginator;
    if (envelope !== undefined && admitsGaps(envelope))
      throw cutShort('the server says that its results are incomplete', 'Narrow the request, or try again later.');
    this.pages++;
    this.records += records.length;
    this.#emptyRun = records.length === 0 ? this.#emptyRun + 1 : 0;
    if (this.#emptyRun > MAX_EMPTY_PAGES) throw cutShort(`the server sent ${MAX_EMPTY_PAGES} empty pages in a row`);

    if (typeof totalPath === 'string') {
      const text = body.at(totalPath)?.text ?? '';
      if (/^\d+$/.test(text)) this.total = Number(text);
      else if (this.pages === 1 && records.length > 0)
        throw badResponse(`total_path "${totalPath}" leads to no number`);
    } else if (totalPath === undefined) {
      // Some servers count nothing on the empty page past the end, so a guess never shrinks to zero.
      this.total = totalInHeaders(headers) || (envelope && obviousTotal(envelope)) || this.total;
    }
    if (morePath === undefined) this.hasMore = envelope && obviousHasMore(envelope);
    else {
      const flag = body.at(morePath);
      this.hasMore = flag && !/^(?:false|null|0|""|"false")$/i.test(flag.json);
    }
  }

  /** For page numbers, a declared total counts pages. */
  get countsPages(): boolean {
    return this.#paginator.type === 'page_number' && typeof this.#paginator.total_path === 'string';
  }

  get expectedRecords(): number | undefined {
    return this.total && this.countsPages ? (this.total * this.records) / this.pages : this.total;
  }

  get reachedTotal(): boolean {
    return this.total !== undefined && (this.countsPages ? this.pages : this.records) >= this.total;
  }

  /**
   * For the latest page, if the paginator found no way on from it: throws if the page shows one. A declared paginator
   * that has already led somewhere is trusted.
   */
  checkNoOtherWay(page: Page): void {
    if (this.pages > 1 && this.#paginator.type !== 'auto') return;
    const shows = this.pages === 1 ? showsSecondPage : namesNextPage;
    if (linkOf(page) !== undefined || page.headers['x-next-page'] || (page.envelope && shows(page.envelope)))
      throw cutShort('the response names a next page, but not in a way that is known', SAY_HOW);
  }

  /** Throws if the server's own words show that more should have come. */
  checkWhole(): void {
    if (this.hasMore === true)
      throw cutShort('the server says that there are more records, but not how to get them', SAY_HOW);
    if (this.total === undefined || this.reachedTotal || this.records === this.total) return;
    const read = this.countsPages ? `${this.pages} of ${this.total} pages` : `${this.records} of ${this.total} records`;
    throw cutShort(
      `the list ended after ${read}`,
      `${SAY_HOW} If the API's total is only an estimate, give the paginator total_path: null.`,
    );
  }
}

export function cutShort(message: string, hint?: string): EddylineError {
  return new EddylineError(SqlState.connectionFailure, message, { hint });
}
