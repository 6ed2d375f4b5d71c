/** The one definition of the catalog file. Its types, its validation and its JSON Schema all come from here. */
import type { z as Zod } from 'zod';
import { fileOptionFields } from './formats/fields.ts';
import { FORMAT_NAMES } from './formats/formats.ts';
import { parseJsonPath } from './json-path.ts';

export const RATE =
  /^\s*([1-9]\d*(?:\.\d+)?|0\.0*[1-9]\d*)\s*\/\s*([1-9]\d*)?\s*(s|sec|second|m|min|minute|h|hour|d|day)s?\s*$/;

export const DURATION = /^\s*(\d+(?:\.\d+)?)\s*(ms|s|m|min)\s*$/;

/** The library is passed in, so that it is loaded only when there is a catalog. */
// oxlint-disable-next-line typescript/explicit-function-return-type -- the catalog's types are inferred from it.
export function catalogSchema(z: typeof Zod) {
  const name = z.string().min(1);
  const count = z.int().positive();
  const path = name.refine((text) => parseJsonPath(text) !== undefined, 'must be a path such as data.items[*].node');
  const scalar = z.union([z.string(), z.number(), z.boolean()]);
  const params = z.record(z.string(), z.union([scalar, z.array(scalar)]));
  const headers = z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), scalar);
  const kind = <T extends string, S extends Zod.ZodRawShape>(
    type: T,
    shape: S,
  ): Zod.ZodObject<{ type: Zod.ZodLiteral<T> } & S, Zod.core.$strict> =>
    z.strictObject({ type: z.literal(type), ...shape });

  const auth = z.discriminatedUnion('type', [
    kind('bearer', { token: name }),
    kind('api_key', { name: name.optional(), api_key: name, location: z.enum(['header', 'query']).optional() }),
    kind('http_basic', { username: z.string(), password: z.string() }),
    kind('oauth2_client_credentials', {
      access_token_url: name,
      client_id: name,
      client_secret: name,
      access_token_request_data: z.record(z.string(), scalar).optional(),
      default_token_expiration: count.optional().describe('In seconds, for a token that does not say.'),
    }),
  ]);

  const ending = {
    total_path: path.nullable().optional().describe('The number of records, or of pages for page_number.'),
    has_more_path: path.optional(),
    stop_after_empty_page: z.boolean().optional(),
  };
  const cursor = {
    cursor_param: name.optional(),
    cursor_body_path: path.optional(),
    initial_cursor: scalar.optional().describe('The cursor to send with the first request.'),
  };
  const paginator = z.union([
    z.enum([
      'auto',
      'single_page',
      'header_link',
      'json_link',
      'json_response',
      'cursor',
      'header_cursor',
      'page_number',
    ]),
    z.discriminatedUnion('type', [
      kind('auto', ending),
      kind('single_page', {}),
      kind('header_link', { links_next_key: name.optional(), ...ending }),
      kind('json_link', { next_url_path: path.optional(), ...ending }),
      kind('json_response', { next_url_path: path.optional(), ...ending }),
      kind('cursor', { cursor_path: path.optional(), ...cursor, ...ending }),
      kind('header_cursor', { cursor_key: name.optional(), ...cursor, ...ending }),
      kind('offset', {
        limit: count,
        offset: z.int().nonnegative().optional(),
        offset_param: name.optional(),
        offset_body_path: path.optional(),
        limit_param: name.nullable().optional(),
        limit_body_path: path.optional(),
        maximum_offset: count.optional(),
        ...ending,
      }),
      kind('page_number', {
        base_page: z.int().nonnegative().optional(),
        page: z.int().nonnegative().optional().describe('The first page to fetch, if not base_page.'),
        page_param: name.optional(),
        page_body_path: path.optional(),
        maximum_page: count.optional(),
        ...ending,
      }),
    ]),
  ]);

  const api = z.strictObject({
    base_url: name,
    auth: auth.optional(),
    headers: headers.optional(),
    params: params.optional(),
    paginator: paginator.optional().describe('For the entries that name none.'),
    rate_limit: z.string().regex(RATE, 'must be a rate such as 50/s, 600/min or 100/10s').optional(),
    concurrency: count.max(1000).optional(),
  });

  const filter = z.union([
    name,
    z.strictObject({
      eq: name.optional(),
      in: name.optional().describe('Takes several values, joined by the separator.'),
      any: name.optional().describe('Is repeated for each of several values.'),
      gt: name.optional(),
      gte: name.optional(),
      lt: name.optional(),
      lte: name.optional(),
    }),
  ]);

  const endpoint = z.strictObject({
    api: name,
    path: z
      .string()
      .refine((text) => !/^https?:\/\//i.test(text), 'must be only what follows base_url')
      .refine(
        (text) => !text.includes('{resources.'),
        'must name a column, as in {user_id}: the query joins the tables',
      )
      .describe('Follows base_url. {column} here, in params or in json makes this a look-up.'),
    method: z.enum(['GET', 'POST', 'get', 'post']).optional(),
    params: params.optional(),
    json: z.union([z.record(z.string(), z.unknown()), z.array(z.unknown())]).optional(),
    headers: headers.optional(),
    data_selector: path.optional().describe('Where the records are in a response.'),
    paginator: paginator.optional(),
    page_size: z.strictObject({ max: count, param: name.optional(), body_path: path.optional() }).optional(),
    filters: z.record(z.string(), filter).optional().describe('By column, the query parameters that narrow a scan.'),
    columns_param: name.optional().describe('The query parameter that lists the wanted columns.'),
    batch: count.optional().describe('How many keys a look-up takes in one request.'),
    separator: name.optional().describe('Joins several values in one parameter. The default is a comma.'),
  });

  const file = z.strictObject({
    url: z.union([name, z.array(name).min(1)]).describe('A path, a URL or a pattern, or a list of them.'),
    format: z.enum(FORMAT_NAMES).optional(),
    ...fileOptionFields(z),
  });

  const part = {
    optional: z.boolean().optional().describe('If it fails, the answer is incomplete instead of an error.'),
    // A bare number is let through to the check, which asks for its unit.
    fallback_after: z
      .union([z.string(), z.number()])
      .refine((given) => DURATION.test(String(given)), 'must be a duration such as 500ms or 2s')
      .optional()
      .describe('It is read only if an entry above is silent for this long, or fails.'),
  };

  const table = z.strictObject({
    key: z.union([name, z.array(name)]).optional(),
    columns: z.record(z.string(), name).optional().describe('SQL types. Other columns are inferred.'),
    access: z
      .array(z.union([endpoint, file]))
      .min(1)
      .optional()
      .describe('Alternatives: mirrors, each complete, and look-ups.'),
    union: z
      .array(z.union([endpoint.extend(part), file.extend(part)]))
      .min(1)
      .optional()
      .describe('Parts, all needed. Of the rows with one key, that of the earliest entry counts.'),
  });

  return z
    .strictObject({
      $schema: z.string().optional(),
      apis: z.record(z.string(), api).optional(),
      tables: z.record(name, z.union([name, table])).optional(),
    })
    .meta({ title: 'Eddyline catalog' });
}

/** A catalog as it is written. */
export type CatalogDefinition = Zod.infer<ReturnType<typeof catalogSchema>>;
export type Api = NonNullable<CatalogDefinition['apis']>[string];
export type Auth = NonNullable<Api['auth']>;
export type Paginator = Exclude<Api['paginator'], string | undefined>;
export type Table = Exclude<NonNullable<CatalogDefinition['tables']>[string], string>;
export type Access = NonNullable<Table['access']>[number];
export type Part = NonNullable<Table['union']>[number];
export type Endpoint = Extract<Access, { api: string }>;
export type FileEntry = Exclude<Access, Endpoint>;
