/** S3 against a mock on loopback. tests/s3 has a real server check the signatures. */
import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import type { Database } from '../../src/api/database.ts';
import { parseS3, s3Request } from '../../src/io/s3.ts';
import { testHost } from '../rig/host.ts';
import { startServer, type Handler, type Route, type TestServer } from '../rig/server.ts';
import { connectOnDisk, folderOf, numbered, valuesOf, type Files } from './support.ts';

const KEYS = { AWS_ACCESS_KEY_ID: 'AKIDSECRET', AWS_SECRET_ACCESS_KEY: 'verySECRET', AWS_SESSION_TOKEN: 'tokenSECRET' };
const PAGE_KEYS = 7;

function bucket(objects: Files): Handler {
  return ({ path }) => {
    const { pathname, searchParams } = new URL(path, 'http://s3.test');
    const key = decodeURIComponent(pathname).slice('/bucket/'.length);
    if (key !== '') return key in objects ? { body: objects[key] } : refusal(404, 'NoSuchKey');
    const keys = Object.keys(objects).filter((each) => each.startsWith(searchParams.get('prefix') ?? ''));
    const end = Number(searchParams.get('continuation-token')?.slice('+/='.length) ?? 0) + PAGE_KEYS;
    const listed = keys
      .slice(end - PAGE_KEYS, end)
      .map((each) => `<Contents><Key>${encodeURIComponent(each).replaceAll('%20', '+')}</Key></Contents>`);
    const more = `<IsTruncated>${end < keys.length}</IsTruncated><NextContinuationToken>+/=${end}</NextContinuationToken>`;
    return { body: `<ListBucketResult><EncodingType>url</EncodingType>${listed.join('')}${more}</ListBucketResult>` };
  };
}

function refusal(status: number, code: string, headers = {}): Route {
  return {
    status,
    headers,
    body: `<Error><Code>${code}</Code><Message>${Object.values(KEYS).join()}</Message></Error>`,
  };
}

async function start(
  route: Route | Handler,
  variables: object = KEYS,
  allow?: string[],
): Promise<{ db: Database; server: TestServer }> {
  const server = await startServer({ '*': route });
  onTestFinished(() => server.close());
  const environment = { AWS_ENDPOINT_URL: server.url('/'), ...variables };
  return { db: connectOnDisk({ allow, host: () => ({ environment }) }), server };
}

test.each([
  ['s3://b/a b+c.csv', {}, 'https://b.s3.amazonaws.com/a%20b%2Bc.csv'],
  ['s3://b/x//%20?#', { AWS_DEFAULT_REGION: 'eu-west-1' }, 'https://b.s3.eu-west-1.amazonaws.com/x//%2520%3F%23'],
  ['s3://a.b/k', { AWS_REGION: 'us-west-2', AWS_DEFAULT_REGION: 'x' }, 'https://s3.us-west-2.amazonaws.com/a.b/k'],
  ['s3://b/k', { AWS_ENDPOINT_URL: 'http://a.test', AWS_ENDPOINT_URL_S3: 'http://b.test/s3/' }, 'http://b.test/s3/b/k'],
])('%s with %j is %s', (location, environment, url) => {
  expect(s3Request(parseS3(location), undefined, { ...testHost(), environment }).url.href).toBe(url);
});

test('each attempt is signed, and with no keys none is', async () => {
  let attempts = 0;
  const busy: Handler = () => (attempts++ === 0 ? refusal(503, 'SlowDown') : { body: 'n\n1\n' });
  const signed = await start(busy, { ...KEYS, AWS_REGION: 'eu-north-1' });
  expect(await valuesOf(signed.db, "SELECT * FROM 's3://bucket/a.csv'")).toEqual([[1]]);
  const expected = {
    authorization: expect.stringMatching(/^AWS4-HMAC-SHA256 Credential=AKIDSECRET\/\d{8}\/eu-north-1\/s3\//),
    'x-amz-security-token': 'tokenSECRET',
  };
  expect(signed.server.requests.map(({ headers }) => headers)).toMatchObject([expected, expected]);

  const anonymous = await start(busy, {});
  await anonymous.db.query("SELECT * FROM 's3://bucket/a.csv'");
  expect(anonymous.server.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test('a glob follows the pages of the listing, and fetches only the partitions that can pass', async () => {
  const objects = { ...numbered(30, (i) => [`t/k=${i % 3}/a &+é ${i}.csv`, `n\n${i}\n`]), 't/k=0/': '', 'u.csv': '' };
  const { db, server } = await start(bucket(objects));
  expect(await valuesOf(db, "SELECT count(*), sum(n) FROM 's3://bucket/t/**' WHERE k = 1")).toEqual([[10, 145]]);
  expect(server.requests).toHaveLength(5 + 10);
  await expect(db.query("SELECT * FROM 's3://bucket/t/*.csv'")).rejects.toThrow('no file matches');
});

test('a slice that comes with status 200, as from rclone, is not taken for the whole', async () => {
  const path = `${folderOf({})}/a.parquet`;
  await connectOnDisk().query(`COPY (SELECT n, md5(n::text) FROM generate_series(1, 9999) AS n) TO '${path}'`);
  const whole = readFileSync(path);
  const { db } = await start(({ headers }) => {
    const [first, last] = (headers.range?.match(/\d+/g) ?? []).map(Number);
    const range = `bytes ${first}-${last}/${whole.length}`;
    return { body: whole.subarray(first, last + 1), headers: { 'content-range': range } };
  });
  expect(await valuesOf(db, "SELECT max(n) FROM 's3://bucket/a.parquet'")).toEqual([[9999]]);
});

test('a key that is there as written is no pattern, and JSON in a bucket has no pages', async () => {
  const { db } = await start(bucket({ 'a?.json': '{"next": "/more", "data": [{"n": 1}]}', 'ab.json': '{}' }));
  expect(await valuesOf(db, "SELECT next FROM 's3://bucket/a?.json'")).toEqual([['/more']]);
});

describe('errors say what to do, and hold no secret', () => {
  test.each<[string, Route, object, RegExp]>([
    ['b/k', refusal(404, 'NoSuchKey'), KEYS, /NoSuchKey.*case-sensitive/],
    ['b/*', refusal(404, 'NoSuchBucket'), {}, /NoSuchBucket.*bucket's name/],
    ['b/k', refusal(403, 'SignatureDoesNotMatch'), KEYS, /403.*Check AWS_ACCESS_KEY_ID/],
    ['b/k', refusal(403, 'AccessDenied'), {}, /anonymous/],
    ['b/k', refusal(400, 'tokenSECRET'), KEYS, /400 Bad Request$/],
    ['b/k', refusal(301, 'PermanentRedirect', { 'x-amz-bucket-region': 'eu-west-3' }), KEYS, /AWS_REGION=eu-west-3/],
    ['b/*', { body: '<html>Welcome</html>' }, KEYS, /names an S3 server/],
    ['b/*', { body: '<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>' }, KEYS, /cut short/],
    ['b/k', {}, { AWS_ACCESS_KEY_ID: 'AKIDSECRET' }, /only one of/],
    ['b/k', {}, { ...KEYS, AWS_SESSION_TOKEN: 'a\nSECRET' }, /line break/],
    ['b/k', {}, { AWS_ENDPOINT_URL: 'localhost:9000' }, /not a URL/],
    ['id:SECRET@b/k', {}, KEYS, /not a valid S3 location/],
    ['b', {}, KEYS, /s3:\/\/b\/\*\*/],
    ['b/k/', { body: '' }, KEYS, /a folder.*s3:\/\/b\/k\/\*\*/],
  ])('%# s3://%s', async (location, route, variables, expected) => {
    const { db } = await start(route, variables);
    const said = await db.query(`SELECT * FROM 's3://${location}'`).then(
      () => '',
      ({ message, hint = '' }: { message: string; hint?: string }) => `${message} ${hint}`.trim(),
    );
    expect(said).toMatch(expected);
    expect(said).not.toMatch(/(?<!_)SECRET/);
  });
});

test('allow takes s3:// prefixes', async () => {
  const { db, server } = await start(bucket({ 'in/a.csv': 'n\n1\n', 'inner.csv': '' }), KEYS, ['s3://bucket/in']);
  for (const location of ['bucket/inner.csv', 'bucket/in*', 'bucket/**', 'bucket/in/../inner.csv', 'other/in/a.csv'])
    await expect(db.query(`SELECT * FROM 's3://${location}'`), location).rejects.toThrow(/not allowed|cannot be read/);
  expect(server.requests).toEqual([]);
  expect(await valuesOf(db, "SELECT * FROM 's3://bucket/in/*'")).toEqual([[1]]);
});
