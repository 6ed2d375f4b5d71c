/** From a response to its records. */
import { EVERY, type Step } from '../../catalog/json-path.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { jsonArray, jsonObject } from '../../data/json-text.ts';
import { withScratch } from '../../data/scratch.ts';
import { didYouMean } from '../../data/suggest.ts';
import { decodeUtf8, encodeUtf8 } from '../../data/utf8.ts';
import { createDecoder, type Layout } from '../../formats/format.ts';
import type { Reply } from '../../io/request.ts';
import { likelyLists, soleContent } from './envelope.ts';
import { JsonNode, stepsOf } from './json-node.ts';

export interface Page extends Reply<JsonNode> {
  /** Each as JSON. */
  readonly records: readonly string[];
  /** If the records are a list within objects: their other members, which may tell of further pages. */
  readonly envelope?: JsonNode;
}

const OPEN_BRACKET = 0x5b;
const SAYS_NOT_FOUND = /not.?found|could not (?:find|resolve)|no such|does not exist|\b404\b/i;

/** A sequence of JSON values with no known keys. */
export const JSON_LINES: Layout = {
  dialect: { format: 'json', array: false },
  columns: [],
  start: 0,
  line: 1,
  timeZone: 'UTC',
};

/** In valid JSON a line break can only be white space, so each record can be put on one line. */
export function jsonLines(records: readonly string[]): Uint8Array {
  return encodeUtf8(records.map((json) => `${json.replace(/[\r\n][ \t\r\n]*/g, '')}\n`).join(''));
}

/** Reads the pages of one list. Where the first has its records, all must. */
export class PageReader {
  readonly #selector: string | undefined;
  readonly #needs: readonly string[];
  #steps: readonly Step[] | undefined;
  #arrays: boolean | undefined;

  /** `needs` are the key columns, if this is a look-up. */
  constructor(selector?: string, needs: readonly string[] = []) {
    this.#selector = selector;
    this.#needs = needs;
    this.#steps = selector === undefined ? undefined : stepsOf(selector);
  }

  read(reply: Reply<Uint8Array>): Page {
    if (reply.status === 204) return { ...reply, body: new JsonNode('null'), records: [] };
    const body = parseBody(reply.body);
    // The first printable ASCII, since JSON Lines are parsed as an array too, and a page of them may have just one.
    this.#arrays ??= reply.body.find((byte) => byte > 0x20 && byte < 0x7f) === OPEN_BRACKET;
    if (this.#arrays && body.kind === 'object') {
      refuseErrors(body);
      throw badResponse(`a page is not a list, as the first was: ${body.json}`);
    }
    const steps = (this.#steps ??= this.#guess(body));
    const found = body.select(steps) ?? this.#notFound(body, steps);
    const listed = found.flatMap((node) => {
      if (node.kind === 'array' && steps.at(-1) !== EVERY) return [...node.children.values()];
      return node.kind === 'null' ? [] : [node];
    });
    const keyed = this.#needs.length > 0;
    // To a look-up, these stand for a key that has no record.
    const records = keyed ? listed.filter(({ json }) => !/^(?:null|\{\s*\})$/.test(json)) : listed;
    // GraphQL gives what it could under `data`, with nulls for the rest.
    if (records.length === 0 || (steps[0] === 'data' && body.children.has('errors'))) refuseErrors(body, keyed);
    const enveloped = steps.length > 0 && (steps.includes(EVERY) || found[0].kind !== 'object');
    return {
      ...reply,
      body,
      records: records.map(({ json }) => json),
      envelope: enveloped ? around(body, steps) : undefined,
    };
  }

  #guess(body: JsonNode): Step[] {
    if (body.kind !== 'object' || this.#needs.some((name) => body.children.has(name))) return [];
    const sole = soleContent(body);
    const lists = this.#needs.length > 0 || body.children.has('id') ? [] : likelyLists(body);
    if (lists.length > 1) {
      throw badResponse(
        `the response has several lists: ${lists.join(', ')}`,
        'Name the one to read with data_selector.',
      );
    }
    if (sole !== undefined) return [sole];
    if (lists.length === 0) refuseErrors(body);
    return lists;
  }

  #notFound(body: JsonNode, steps: readonly Step[]): never {
    refuseErrors(body);
    const depth = steps.findLastIndex((_, index) => body.select(steps.slice(0, index)) !== undefined);
    const keys = [...(body.select(steps.slice(0, depth))?.[0]?.children.keys() ?? [])].filter(
      (key) => typeof key === 'string',
    );
    const wanted = String(steps[depth]);
    const hint = didYouMean(wanted, keys) ?? (keys.length > 0 ? `It has ${keys.slice(0, 12).join(', ')}.` : undefined);
    throw this.#selector === undefined
      ? badResponse(`a page has no "${wanted}", as the first had`, hint)
      : badResponse(`data_selector "${this.#selector}" matches nothing in the response`, hint);
  }
}

/** The members of the response and of the object that holds the list, as one object. */
function around(body: JsonNode, steps: readonly Step[]): JsonNode {
  const toList = steps.includes(EVERY) ? steps.slice(0, steps.indexOf(EVERY)) : steps;
  const holder = body.select(toList.slice(0, -1))?.[0];
  if (holder === body || holder?.kind !== 'object') return body;
  const others = (node: JsonNode, step: Step | undefined): [string, string][] =>
    [...node.children].flatMap(([key, { json }]) => (key === step ? [] : [[String(key), json]]));
  return new JsonNode(jsonObject([...others(body, toList[0]), ...others(holder, toList.at(-1))]));
}

/** Several values, one a line, are taken as an array of them. */
export function parseBody(bytes: Uint8Array): JsonNode {
  const start = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
  const window = { stop: bytes.length - start, first: true, last: true };
  const values = withScratch(() => {
    const result = createDecoder(JSON_LINES, [], false).decode(bytes.subarray(start), window);
    if (result.kind === 'decoded') return result.batch.length;
    const reason = result.kind === 'fault' ? ` (${result.message})` : '';
    throw badResponse(`the response cannot be read as JSON${reason}`, 'Check the URL, and that it needs no login.');
  });
  const text = decodeUtf8(bytes, start).trim();
  if (values === 1) return new JsonNode(text);
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  if (lines.length === values) return new JsonNode(jsonArray(lines));
  throw badResponse(values === 0 ? 'the response is empty' : 'the response holds several JSON values, not one a line');
}

/** Some APIs, and GraphQL always, report failure under status 200. For a look-up, "not found" is an answer. */
function refuseErrors(body: JsonNode, keyed = false): void {
  const failed = (body.at('ok') ?? body.at('success'))?.json === 'false' && likelyLists(body).length > 0;
  const reports = [...(body.select(['errors', EVERY]) ?? []), ...(body.select(['error']) ?? [])];
  const error = (failed && reports.length === 0 ? [body] : reports).find(
    ({ json }) => !/^(?:null|false|0|""|\[\s*\]|\{\s*\})$/.test(json) && !(keyed && SAYS_NOT_FOUND.test(json)),
  );
  if (error === undefined) return;
  throw badResponse(`the server answered with an error: ${(error.at('message') ?? error).json}`);
}

export function badResponse(message: string, hint?: string): EddylineError {
  return new EddylineError(SqlState.badFileFormat, message, { hint });
}
