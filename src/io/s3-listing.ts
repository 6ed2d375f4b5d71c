/** The keys in a bucket, by ListObjectsV2. */
import { SaxesParser } from 'saxes';
import { EddylineError, SqlState } from '../data/errors.ts';
import { decodeUtf8 } from '../data/utf8.ts';
import type { Broker } from './broker.ts';
import type { BrokerRequest } from './request.ts';
import { escaped } from './s3.ts';

/** Gives a page at a time. `request` is about the bucket. Unless `deep`, a key with a further slash is left out. */
export async function* listKeys(
  request: BrokerRequest,
  prefix: string,
  deep: boolean,
  broker: Broker,
): AsyncGenerator<string[]> {
  const query = `list-type=2&encoding-type=url&prefix=${escaped(prefix)}${deep ? '' : '&delimiter=%2F'}`;
  const tokens = new Set<string>();
  for (let continuation = ''; ;) {
    const url = new URL(`?${query}${continuation}`, request.url);
    const page = textsOf((await broker.fetch({ ...request, url })).body);
    const keys = page.get('Key') ?? [];
    // Some servers ignore the request to encode.
    yield page.get('EncodingType')?.[0] === 'url' ? keys.map(unescaped) : keys;
    if (page.get('IsTruncated')?.[0] !== 'true') return;
    const token = page.get('NextContinuationToken')?.[0];
    if (token === undefined || tokens.has(token)) throw badListing('is cut short, and does not say how to go on');
    tokens.add(token);
    continuation = `&continuation-token=${escaped(token)}`;
  }
}

function unescaped(key: string): string {
  return new URLSearchParams(`key=${key.replaceAll('&', '%26')}`).get('key') as string;
}

/** The text of each element, by the element's name. */
function textsOf(body: Uint8Array): Map<string, string[]> {
  const texts = new Map<string, string[]>();
  const parser = new SaxesParser();
  let text = '';
  parser.on('opentag', () => (text = ''));
  parser.on('text', (part) => (text += part));
  parser.on('closetag', ({ name }) => {
    if (texts.get(name)?.push(text) === undefined) texts.set(name, [text]);
  });
  parser.on('error', () => {
    throw badListing('is not well-formed XML');
  });
  parser.write(decodeUtf8(body)).close();
  if (!texts.has('ListBucketResult')) throw badListing('is something else');
  return texts;
}

function badListing(problem: string): EddylineError {
  return new EddylineError(SqlState.badFileFormat, `the server's list of keys ${problem}`, {
    hint: 'Check that AWS_ENDPOINT_URL names an S3 server.',
  });
}
