/** The conventions by which APIs wrap their records, for when nobody has said which apply. */
import type { Reply } from '../../io/request.ts';
import type { JsonNode } from './json-node.ts';

const LIST_NAME = /^(?:data|items|results?|entries|records|rows|values?)$/i;

/** Names of members that describe a response, and are no part of a record. */
const ABOUT_THE_RESPONSE =
  /total|pag(?:e|ing|ination)|next|prev|cursor|more|offset|^(?:count|limit|skip|size|start|_?meta(?:data)?|_?links|info|object|url|ok|success|status|incomplete_results|@odata\..*)$/i;

/** Where an envelope keeps such members, if not at its top. */
const SECTION = /^_?(?:links|meta(?:data)?|paging|pagination|page_?info|info|cursors|response_metadata)$/i;

const NEXT =
  /^(?:@odata\.)?(?:next[_-]?(?:page|records)?[_-]?(?:ur[li]|link|href|cursor|token|offset)?|continuation_?token)$/i;
/** These may also echo the request, which tells only in a first page. */
const CURSOR = /^(?:cursor|after|offset|page_?token)$/i;
const PAGE_COUNT = /^(?:(?:total|num|nb)_?pages|pages|page_?count|last_?page)$/i;
const HAS_MORE = /^(?:has_?more|has_?next(?:_?page)?|more)$/i;
const IS_LAST = /^(?:is_?last(?:_?page)?|last)$/i;
const TOTAL = /^(?:total(?:_?(?:count|results|items|records|entries|elements))?|count)$/i;

function* signs(body: JsonNode, name: RegExp, depth = 0): Generator<JsonNode> {
  if (body.kind !== 'object' && depth === 0) return;
  for (const [key, child] of namedChildren(body)) {
    if (name.test(String(key))) yield child;
    else if (depth < 2 && SECTION.test(String(key))) yield* signs(child, name, depth + 1);
  }
}

/** In a list of links, each goes by its `rel`. */
function namedChildren({ kind, children }: JsonNode): Iterable<readonly [string | number, JsonNode]> {
  return kind === 'array' ? Array.from(children.values(), (link) => [link.at('rel')?.text ?? '', link]) : children;
}

/** The links, cursors and page numbers that the body gives for what comes next. */
function nextSigns(body: JsonNode): string[] {
  return [...signs(body, NEXT)]
    .map((node) => (node.at('href') ?? node.at('link') ?? node.at('url') ?? node.at('after') ?? node).text ?? '')
    .filter((text) => text !== '' && text !== '0' && text !== '-1');
}

export function obviousLink(body: JsonNode): string | undefined {
  return nextSigns(body).find((text) => /^(?:https?:\/\/|\/(?![\w+/]*=+$)|[\w./-]*\?)/i.test(text));
}

/** Whether a first page shows that there is a second. */
export function showsSecondPage(body: JsonNode): boolean {
  return (
    [...signs(body, CURSOR)].some(({ text = '' }) => /[a-z]/i.test(text)) ||
    [...signs(body, PAGE_COUNT)].some(({ text }) => Number(text) > 1) ||
    namesNextPage(body)
  );
}

export function namesNextPage(body: JsonNode): boolean {
  return nextSigns(body).length > 0;
}

export function obviousHasMore(body: JsonNode): boolean | undefined {
  const flag = (name: RegExp): string | undefined =>
    [...signs(body, name)].find(({ kind }) => kind === 'boolean')?.json;
  const [more, last] = [flag(HAS_MORE), flag(IS_LAST)];
  if (more !== undefined) return more === 'true';
  return last === undefined ? undefined : last === 'false';
}

/** Whether the server says that it left records out, as a search that ran out of time does. */
export function admitsGaps(body: JsonNode): boolean {
  return body.children.get('incomplete_results')?.json === 'true';
}

/** How many records the whole list has, by the headers that APIs with bare arrays use. */
export function totalInHeaders(headers: Reply<unknown>['headers']): number | undefined {
  const [, ranged] = /^(?!bytes).*\/(\d+)$/.exec(headers['content-range'] ?? '') ?? [];
  const total = headers['x-total-count'] ?? headers['x-total'] ?? headers['x-wp-total'] ?? ranged ?? '';
  return /^\d+$/.test(total) ? Number(total) : undefined;
}

/** The greatest, since `count` may be only this page's. */
export function obviousTotal(body: JsonNode): number | undefined {
  const totals = [...signs(body, TOTAL)].map(({ text = '' }) => text).filter((text) => /^\d+$/.test(text));
  return totals.length === 0 ? undefined : Math.max(...totals.map(Number));
}

/** The members that may be data. */
function contents(body: JsonNode): [string, JsonNode][] {
  return Array.from(body.children, ([key, child]): [string, JsonNode] => [String(key), child]).filter(
    ([key, child]) =>
      !ABOUT_THE_RESPONSE.test(key) || (child.kind === 'array' && !/link|cursor|^next|^prev/i.test(key)),
  );
}

/** The member that holds the records of an object that holds nothing else. */
export function soleContent(body: JsonNode): string | undefined {
  const members = contents(body);
  if (members.length !== 1) return undefined;
  const [[key, { kind }]] = members;
  return kind === 'array' || (LIST_NAME.test(key) && (kind === 'object' || kind === 'null')) ? key : undefined;
}

/** The members that may be the list, in an object that is expected to hold one. */
export function likelyLists(body: JsonNode): string[] {
  const lists = contents(body).filter(
    ([key, { kind }]) => kind === 'array' || (kind === 'null' && LIST_NAME.test(key)),
  );
  const named = lists.filter(([key]) => LIST_NAME.test(key));
  return (named.length > 0 ? named : lists).map(([key]) => key);
}

/** Whether an object that nobody has described is plainly one page of a list, and not a record in its own right. */
export function isEnvelope(body: JsonNode): boolean {
  if (body.kind !== 'object') return false;
  const hasPlaceForNext = obviousHasMore(body) !== undefined || [...signs(body, NEXT)].length > 0;
  if (hasPlaceForNext) return !body.children.has('id') && likelyLists(body).length > 0;
  const list = body.children.get(soleContent(body) ?? '');
  return (
    list?.kind === 'array' &&
    (showsSecondPage(body) || admitsGaps(body) || (obviousTotal(body) ?? 0) > list.children.size)
  );
}
