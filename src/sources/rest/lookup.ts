/** An endpoint with placeholders, as a way to fetch the rows with one key. */
import type { Endpoint } from '../../catalog/schema.ts';
import { needsOf } from '../../catalog/templates.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { jsonObject } from '../../data/json-text.ts';
import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import type { Clock } from '../../host/host.ts';
import { onAbort } from '../../io/abort.ts';
import { pagingOf, type ApiClient, type Caller } from './client.ts';
import { JsonNode } from './json-node.ts';
import { badResponse, PageReader, type Page } from './page.ts';
import { walkPages } from './paging.ts';
import type { RecordStore, Span } from './record-store.ts';
import {
  checkSeparable,
  firstRequest,
  isAddressable,
  respell,
  spell,
  type Bindings,
  type Request,
  type Spelling,
} from './request.ts';

/** Many servers refuse a request line of more than 8 kB, and some of more than 4. */
const MAX_URL_LENGTH = 4000;
const PAGES_AT_ONCE = 4;
const NOT_FOUND = 404;

interface Asked {
  readonly key: readonly Spelling[];
  readonly types: readonly Type[];
  readonly signal?: AbortSignal;
}

interface Waiting extends Asked {
  resolve(records: readonly string[]): void;
  reject(error: unknown): void;
}

/** Thrown out of a walk whose first page is a 404. */
class NoSuchKey extends Error {}

export class KeyFetcher {
  readonly needs: readonly string[];
  readonly #client: ApiClient;
  readonly #endpoint: Endpoint;
  readonly #store: RecordStore;
  readonly #caller: Caller;
  readonly #clock: Clock;
  /** A new plan may ask for a key again, in another type that is spelt alike. */
  readonly #spans = new Map<string, Promise<Span>>();
  #gathered: Waiting[] = [];

  constructor(client: ApiClient, endpoint: Endpoint, store: RecordStore, caller: Caller, clock: Clock) {
    this.needs = needsOf(endpoint);
    this.#client = client;
    this.#endpoint = endpoint;
    this.#store = store;
    this.#caller = caller;
    this.#clock = clock;
  }

  /** Every key asked for so far. */
  get asked(): readonly Promise<Span>[] {
    return [...this.#spans.values()];
  }

  /** To most servers an empty parameter is an absent or a bad one. */
  reaches(values: readonly Value[], types: readonly Type[]): boolean {
    const key = values.map((value, index) => spell(types[index], value));
    return key.every(({ text }) => text !== '') && isAddressable(this.#endpoint.path, this.#bindings([{ key, types }]));
  }

  fetch(values: readonly Value[], types: readonly Type[], signal?: AbortSignal): Promise<Span> {
    const key = values.map((value, index) => spell(types[index], value));
    const id = JSON.stringify(key.map(({ text }) => text));
    const known = this.#spans.get(id);
    if (known !== undefined) return known;
    const unlisten = signal && onAbort(signal, () => this.#spans.delete(id));
    const span = this.#recordsOf({ key, types, signal }).then((records) => {
      unlisten?.();
      return this.#store.add(records);
    });
    this.#spans.set(id, span);
    return span;
  }

  async #recordsOf(asked: Asked): Promise<readonly string[]> {
    if (!isAddressable(this.#endpoint.path, this.#bindings([asked]))) return [];
    if (this.#endpoint.batch === undefined) {
      const records = (await this.#walk(this.#request([asked]), asked)) ?? [];
      return records.map((json) => this.#claim(json, asked)).filter((json) => json !== undefined);
    }
    checkSeparable(this.#endpoint, asked.key[0]);
    return new Promise((resolve, reject) => {
      if (this.#gathered.length === 0) void this.#clock.breathe().then(() => this.#flush());
      this.#gathered.push({ ...asked, resolve, reject });
      if (this.#gathered.length === this.#endpoint.batch) this.#flush();
    });
  }

  #flush(): void {
    const batch = this.#gathered;
    this.#gathered = [];
    if (batch.length > 0)
      this.#fetchBatch(batch).catch((error: unknown) => batch.forEach((each) => each.reject(error)));
  }

  async #fetchBatch(batch: readonly Waiting[]): Promise<void> {
    const request = this.#request(batch);
    const divisible = batch.length > 1;
    const records =
      divisible && request.url.href.length > MAX_URL_LENGTH ? undefined : await this.#walk(request, batch[0]);
    if (records === undefined && divisible) {
      // A 404 may be meant for just one of the keys.
      const half = batch.length >> 1;
      await Promise.all([batch.slice(0, half), batch.slice(half)].map((part) => this.#fetchBatch(part)));
      return;
    }
    const [column] = this.needs;
    const byKey = new Map(batch.map(({ key }) => [key[0].text, [] as string[]]));
    for (const json of records ?? []) {
      const own = new JsonNode(json).children.get(column);
      if (own === undefined) {
        throw badResponse(
          `a record has no "${column}", so it cannot be matched to a key of its batch`,
          'Name the placeholder after the field that holds the key, or remove batch.',
        );
      }
      const text = keyText(own, batch[0].types[0]);
      if (text !== undefined) byKey.get(text)?.push(json);
    }
    for (const each of batch) each.resolve(byKey.get(each.key[0].text) ?? []);
  }

  #bindings(keys: readonly Asked[]): Bindings {
    return new Map(this.needs.map((name, index) => [name, keys.map(({ key }) => key[index])]));
  }

  #request(keys: readonly Asked[]): Request {
    return firstRequest(this.#client.base, this.#endpoint, this.#bindings(keys));
  }

  /** Undefined for a 404. On any page but the first, that is a failure. */
  async #walk(first: Request, { signal = this.#caller.signal }: Asked): Promise<string[] | undefined> {
    const reader = new PageReader(this.#endpoint.data_selector, this.needs);
    let requests = 0;
    const fetch = async (request: Request): Promise<Page> => {
      const reply = await this.#client.fetch(
        this.#endpoint,
        request,
        { ...this.#caller, signal },
        requests++ === 0 ? [NOT_FOUND] : [],
      );
      if (reply.status === NOT_FOUND) throw new NoSuchKey();
      return reader.read(reply);
    };
    const pages: (readonly string[])[] = [];
    try {
      for await (const page of walkPages({ ...pagingOf(this.#endpoint), first, fetch, wanted: () => PAGES_AT_ONCE })) {
        pages.push(page.records);
        // One record on its own is no list, whatever paginator the API has for its lists.
        if (page.body.kind === 'object' && page.envelope === undefined) break;
      }
    } catch (error) {
      if (error instanceof NoSuchKey) return undefined;
      throw error;
    }
    return pages.flat();
  }

  /** The record with its key filled in, or undefined if it is another key's. */
  #claim(json: string, { key, types }: Asked): string | undefined {
    const record = new JsonNode(json);
    const members = record.kind === 'object' ? record.children : new Map([['value', record]]);
    const missing: [string, string][] = [];
    for (const [index, name] of this.needs.entries()) {
      const [own, { text }] = [members.get(name), key[index]];
      if (own === undefined) {
        // A server may take an empty parameter for none, and answer with everything.
        if (text === '') return undefined;
        missing.push([name, key[index].json]);
      } else if (keyText(own, types[index]) !== text) {
        if (own.text?.toLowerCase() !== text.toLowerCase()) this.#checkNotParent(name);
        return undefined;
      }
    }
    if (missing.length === 0 && record.kind === 'object') return json;
    return jsonObject([...missing, ...Array.from(members, ([name, child]) => [String(name), child.json] as const)]);
  }

  /** Under `/items/{id}/notes`, each note's own id would differ from the key, and every note be dropped. */
  #checkNotParent(name: string): void {
    if (!new RegExp(`\\{${name}\\}[^/]*/[^/]`).test(this.#endpoint.path.split('?')[0])) return;
    throw new EddylineError(
      SqlState.badCatalog,
      `the records have their own "${name}", which is not the {${name}} of the path`,
      {
        hint: `Give the placeholder a name that the records do not use, such as {parent_${name}}.`,
      },
    );
  }
}

/** A record's value as a key of that type would be spelt, if it can be one. */
function keyText(own: JsonNode, type: Type): string | undefined {
  return own.kind === 'null' ? undefined : respell(type, own.text ?? own.json);
}
