import type { SourceContext } from '../../catalog/source.ts';
import type { EddylineError } from '../../data/errors.ts';
import { decodeUtf8, encodeUtf8 } from '../../data/utf8.ts';
import type { JsonPath } from '../../formats/json/path.ts';
import type { Input } from '../../io/input.ts';
import type { Resource } from '../../io/resource.ts';
import type { FileAddress } from '../../io/source-file.ts';
import { Spool } from '../../io/spool.ts';
import { announcesNextPage } from '../readers/records.ts';
import { isEnvelope, totalInHeaders } from '../rest/envelope.ts';
import { pagesFrom } from '../rest/linked-pages.ts';
import { parseBody } from '../rest/page.ts';

/** A longer response is a document in its own right, unless its headers say otherwise. */
const MAX_PAGE_BYTES = 8 << 20;

/**
 * A response as it arrives and then, if it turns out to be the first of several pages, the others. The path applies
 * to each, as it does to the lines of JSON Lines.
 */
export class PagedInput implements Input {
  readonly #first: Input;
  readonly #context: SourceContext;
  readonly #later: () => AsyncIterable<Uint8Array>;
  #rest: Input | undefined;

  constructor(resource: Resource, address: FileAddress, path: JsonPath, context: SourceContext) {
    this.#first = resource.input;
    this.#context = context;
    this.#later = async function* () {
      if (!isPage(resource)) return;
      path.paged = true;
      const pages = pagesFrom(resource, address, context);
      await pages.next();
      for await (const { body } of pages) yield encodeUtf8(`\n${body.json}`);
    };
  }

  get size(): number {
    return this.#first.size + (this.#rest?.size ?? 0);
  }

  get ended(): boolean {
    return this.#rest?.ended ?? false;
  }

  get failure(): EddylineError | undefined {
    return this.#first.failure ?? this.#rest?.failure;
  }

  read(into: Uint8Array, position: number): void {
    const { size } = this.#first;
    const own = Math.min(into.length, Math.max(0, size - position));
    if (own > 0) this.#first.read(into.subarray(0, own), position);
    if (own < into.length) this.#rest?.read(into.subarray(own), position + own - size);
  }

  async wait(size: number, signal: AbortSignal, ms?: number): Promise<void> {
    const first = this.#first;
    await first.wait(size, signal, ms);
    if (size <= first.size || !first.ended) return;
    // No page is fetched before it is waited for, since a LIMIT may make it needless.
    this.#rest ??= new Spool(this.#later(), this.#context, 0);
    await this.#rest.wait(size - first.size, signal, ms);
  }
}

function isPage(resource: Resource): boolean {
  const { input, http } = resource;
  if (announcesNextPage(resource)) return true;
  if (input.size > MAX_PAGE_BYTES || input.size === 0) return false;
  const bytes = new Uint8Array(input.size);
  input.read(bytes, 0);
  if (decodeUtf8(bytes, 0, 1024).trimStart().startsWith('[')) return totalInHeaders(http?.headers ?? {}) !== undefined;
  try {
    return isEnvelope(parseBody(bytes));
  } catch {
    // It is several values, or else the walk will say what is wrong with it.
    return false;
  }
}
