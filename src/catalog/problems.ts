/** What can be wrong with a catalog, in the user's words. */
import type { z as Zod } from 'zod';
import { SqlState, type SqlStateCode } from '../data/errors.ts';
import { excerpt } from '../data/excerpt.ts';
import { didYouMean } from '../data/suggest.ts';
import { declaredType } from './declared-type.ts';
import type { CatalogDefinition, Endpoint, Table } from './schema.ts';
import { isLookup, needsOf } from './templates.ts';

export type Path = readonly PropertyKey[];

/** It quotes names but never a value that might be a secret. */
export interface Problem {
  readonly path: Path;
  readonly message: string;
  readonly hint?: string;
  readonly code?: SqlStateCode;
}

type Issue = Zod.core.$ZodIssue;

const UNSUPPORTED = new Set(['databases']);
const UNION_FIELDS = new Set(['optional', 'fallback_after']);

const NOUNS: Readonly<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};

/** The issue that best explains the rest. The issues must carry their `input` and their object's `fields`. */
export function shapeProblem(issues: readonly Issue[], above: Path = []): Problem {
  // A misspelt field is also a missing one.
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = [...above, ...issue.path];
  switch (issue.code) {
    case 'unrecognized_keys': {
      const key = issue.keys.find((each) => UNSUPPORTED.has(each)) ?? issue.keys[0];
      if (UNSUPPORTED.has(key))
        return { path: [...path, key], message: 'is not supported', code: SqlState.featureNotSupported };
      if (UNION_FIELDS.has(key)) return { path: [...path, key], message: 'is only for an entry of a union' };
      return { path: [...path, key], message: 'is not a known field', hint: choices(key, issue.message.split(' ')) };
    }
    case 'invalid_type':
      return { path, message: issue.input === undefined ? 'is missing' : `must be ${NOUNS[issue.expected]}` };
    case 'invalid_value':
      return { path, message: 'is not a known choice', hint: choices(issue.input, issue.values.map(String)) };
    case 'invalid_union':
      return unionProblem(issue, path);
    case 'invalid_key':
      return { path, message: 'is not a valid name' };
    case 'too_small':
      return { path, message: issue.origin === 'number' ? 'is too small' : 'must not be empty' };
    case 'too_big':
      return { path, message: `must be at most ${issue.maximum}` };
    default:
      return { path, message: issue.message };
  }
}

/** Zod's hook for messages, used to carry the names that would have been right to `shapeProblem`. */
export function listChoices(issue: Zod.core.$ZodRawIssue): string | undefined {
  const definition = (issue.inst as Zod.ZodObject | undefined)?.def;
  return issue.code === 'unrecognized_keys' ? Object.keys(definition?.shape ?? {}).join(' ') : undefined;
}

function unionProblem(issue: Zod.core.$ZodIssueInvalidUnion, path: Path): Problem {
  if (issue.errors.length === 0) {
    const given = (issue.input as { type?: unknown }).type;
    const hint = choices(given, 'options' in issue ? (issue.options ?? []).map(String) : []);
    return { path, message: given === undefined ? 'is missing' : 'is not a known choice', hint };
  }
  const [nearest] = issue.errors.toSorted((a, b) => distance(a) - distance(b));
  return shapeProblem(nearest, path);
}

/** How far a value is from one of a union's forms. */
function distance(issues: readonly Issue[]): number {
  return issues.reduce((sum, issue) => {
    if (issue.code === 'unrecognized_keys') return sum + issue.keys.length;
    if (issue.path.length > 0) return sum + (issue.input === undefined ? 1 : 0.01);
    const otherKind =
      issue.code === 'invalid_type' || (issue.code === 'invalid_value' && typeof issue.input !== 'string');
    return sum + (otherKind ? 1000 : 0);
  }, 0);
}

function choices(given: unknown, known: readonly string[]): string {
  const near = typeof given === 'string' ? didYouMean(given, known) : undefined;
  return near ?? `The choices are ${known.join(', ')}.`;
}

/** What is wrong with a catalog of the right shape. */
export function* meaningProblems({ apis = {}, tables = {} }: CatalogDefinition): Generator<Problem> {
  for (const [name, table] of Object.entries(tables)) {
    if (typeof table === 'string') continue;
    for (const [column, spelling] of Object.entries(table.columns ?? {})) {
      const found = declaredType(spelling);
      if (typeof found !== 'string')
        yield { path: ['tables', name, 'columns', column], message: 'is not a known type', hint: found.hint };
    }
    for (const problem of entryProblems(table, Object.keys(apis)))
      yield { ...problem, path: ['tables', name, ...problem.path] };
  }
}

function* entryProblems(table: Table, apis: readonly string[]): Generator<Problem> {
  const { access, union } = table;
  if (access === undefined && union === undefined) yield { path: ['access'], message: 'is missing' };
  for (const list of ['access', 'union'] as const) {
    for (const [index, entry] of (table[list] ?? []).entries()) {
      const path = [list, index];
      if ('api' in entry)
        for (const problem of endpointProblems(entry, apis)) yield { ...problem, path: [...path, ...problem.path] };
      if (list === 'union' && isLookup(entry)) yield { path, message: 'is a look-up', hint: 'Move it under access.' };
      if (list === 'access' && union !== undefined && !isLookup(entry))
        yield { path, message: 'must be a look-up, since the table is a union', hint: 'Move it under union.' };
    }
  }
  if (union?.[0].fallback_after !== undefined)
    yield { path: ['union', 0, 'fallback_after'], message: 'needs an entry above it' };
}

function* endpointProblems(endpoint: Endpoint, apis: readonly string[]): Generator<Problem> {
  const { api, batch, page_size: size } = endpoint;
  const needs = needsOf(endpoint);
  if (!apis.includes(api)) {
    const hint = didYouMean(api, apis) ?? 'Define it under apis, with its base_url.';
    yield { path: ['api'], message: `names ${excerpt(api)}, which is not among the apis`, hint };
  }
  if (batch !== undefined && needs.length !== 1)
    yield { path: ['batch'], message: 'needs exactly one {column} in path, params or json' };
  if (endpoint.json !== undefined && endpoint.method?.toUpperCase() === 'GET')
    yield { path: ['json'], message: 'cannot be sent with GET', hint: 'Use method: POST.' };
  if (size !== undefined && (size.param === undefined) === (size.body_path === undefined))
    yield { path: ['page_size'], message: 'needs either param or body_path' };
  for (const field of ['filters', 'columns_param'] as const) {
    if (needs.length > 0 && endpoint[field] !== undefined)
      yield { path: [field], message: `is for scans, and {${needs[0]}} makes this a look-up` };
  }
}
