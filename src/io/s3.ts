/** s3:// locations as signed HTTP requests. The settings are the standard variables, and nothing else is consulted. */
import { EddylineError, SqlState } from '../data/errors.ts';
import type { Host } from '../host/host.ts';
import { checkS3, isHttp, type AllowList } from './allow.ts';
import type { Api, Authenticator, BrokerRequest } from './request.ts';

const CONCURRENCY = 32;

const KEYS_HINT = 'Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN.';
const HINTS = new Map([
  ['InvalidAccessKeyId', KEYS_HINT],
  ['SignatureDoesNotMatch', KEYS_HINT],
  ['InvalidToken', KEYS_HINT],
  ['ExpiredToken', 'Get new credentials: those in AWS_SESSION_TOKEN have expired.'],
  [
    'AccessDenied',
    'Reading needs s3:GetObject, and a glob also s3:ListBucket. Without that, a missing key is denied too.',
  ],
  ['NoSuchBucket', "Check the bucket's name, and AWS_ENDPOINT_URL if it is not on AWS."],
  ['NoSuchKey', 'Keys are case-sensitive, and are written as they are, without percent-encoding.'],
  ['RequestTimeTooSkewed', "Set this machine's clock."],
]);

export interface S3Object {
  readonly bucket: string;
  /** Exactly as written. */
  readonly key: string;
}

export function parseS3(location: string): S3Object {
  const [, bucket, key = ''] = /^s3:\/\/(\w[\w.-]*)(?:\/(.*))?$/is.exec(location) ?? [];
  if (bucket === undefined) throw invalid('not a valid S3 location', `Write s3://bucket/key. ${KEYS_HINT}`);
  if (key === '') throw invalid('this names a bucket, not an object', `To read all in it, write s3://${bucket}/**.`);
  return { bucket, key };
}

/** Consoles store an empty object for each folder, which would pass for an empty table. */
export function objectAt(location: string): S3Object {
  const object = parseS3(location);
  if (object.key.endsWith('/'))
    throw invalid('this names a folder, not an object', `To read all in it, write ${location}**.`);
  return object;
}

/** With an empty key, the request is about the bucket. `covering` is the location that must be allowed. */
export function s3Request(
  { bucket, key }: S3Object,
  allow: AllowList,
  host: Host,
  covering = `s3://${bucket}/${key}`,
): Pick<BrokerRequest, 'url' | 'api' | 'allow'> {
  checkS3(covering, allow);
  // A URL would drop them, and so name another object.
  if (key.split('/').some((name) => name === '.' || name === '..'))
    throw invalid('a key with . or .. between its slashes cannot be read', 'Write the key in full.');
  const setting = (...names: string[]): string | undefined =>
    names.map((name) => host.environment?.[name]?.trim()).find(Boolean);
  const region = setting('AWS_REGION', 'AWS_DEFAULT_REGION');
  if (region !== undefined && !/^[\w-]+$/.test(region))
    throw invalid('AWS_REGION is not the name of a region', 'Use one such as eu-west-1.');
  const base = bucketUrl(bucket, region, setting('AWS_ENDPOINT_URL_S3', 'AWS_ENDPOINT_URL'));
  const url = new URL(`${base}/${key.split('/').map(escaped).join('/')}`);
  const authenticator = signer(setting, region ?? 'us-east-1', host);
  const explain = explainer(region ?? 'us-east-1', authenticator !== undefined);
  const api = { name: 's3', origin: url.origin, concurrency: CONCURRENCY, authenticator, explain };
  return { url, api, allow: allow && [url.href] };
}

/** As the signature spells it. */
export function escaped(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

function bucketUrl(bucket: string, region: string | undefined, endpoint: string | undefined): string {
  if (endpoint !== undefined) {
    if (!isHttp(endpoint) || !URL.canParse(endpoint))
      throw invalid('AWS_ENDPOINT_URL is not a URL', 'Write it as in http://localhost:9000.');
    const { origin, pathname } = new URL(endpoint);
    return `${origin}${pathname.replace(/\/$/, '')}/${bucket}`;
  }
  const service =
    region === undefined ? 's3.amazonaws.com' : `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
  // The certificate covers no name with a dot in it.
  return /^[a-z\d-]+$/.test(bucket) ? `https://${bucket}.${service}` : `https://${service}/${bucket}`;
}

function signer(
  setting: (name: string) => string | undefined,
  region: string,
  { clock }: Host,
): Authenticator | undefined {
  const keys = ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'].map((name) => setting(name));
  const [accessKeyId, secretAccessKey, sessionToken] = keys;
  if (accessKeyId === undefined && secretAccessKey === undefined) return undefined;
  if (accessKeyId === undefined || secretAccessKey === undefined)
    throw invalid(
      'only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set',
      'Set both, or neither for a public bucket.',
    );
  // The error for a bad header would quote it.
  if (/[^ -~]/.test(keys.join(''))) throw invalid('the AWS credentials hold a line break or the like', KEYS_HINT);
  const account = {
    accessKeyId,
    secretAccessKey,
    sessionToken,
    region,
    service: 's3',
    cache: new Map<string, ArrayBuffer>(),
  };
  return {
    async credentials({ url }) {
      const { AwsV4Signer } = await import('aws4fetch');
      const datetime = new Date(clock.now()).toISOString().replace(/[:-]|\.\d+/g, '');
      const { headers } = await new AwsV4Signer({ ...account, url: url.href, datetime }).sign();
      return { headers: Object.fromEntries(headers) };
    },
  };
}

/** Only the error's code is quoted: the rest of the body may hold the key and the token. */
function explainer(region: string, signed: boolean): Api['explain'] {
  return (body, headers) => {
    const reason = /<Code>((?:[A-Z][a-z]+){1,8})<\/Code>/.exec(body)?.[1];
    const home = headers['x-amz-bucket-region'] ?? /<Region>([^<]*)</.exec(body)?.[1] ?? region;
    if (home !== region && /^[a-z\d-]{1,30}$/.test(home) && reason !== 'AccessDenied')
      return { reason, hint: `The bucket is in another region: set AWS_REGION=${home}.` };
    if (!signed && reason?.startsWith('NoSuch') !== true)
      return {
        reason,
        hint: 'The request was anonymous. To sign it, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.',
      };
    return { reason, hint: HINTS.get(reason ?? '') };
  };
}

function invalid(message: string, hint: string): EddylineError {
  return new EddylineError(SqlState.invalidParameterValue, message, { hint });
}
