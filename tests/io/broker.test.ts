import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { Broker } from '../../src/io/broker.ts';
import { Meter, type Api, type Authenticator, type BrokerRequest } from '../../src/io/request.ts';
import { inTurn, ORIGIN, stopwatch } from '../network/support.ts';
import { testHost, type FakeHandler, type FakeRoute } from '../rig/host.ts';
import { tokenBucket } from '../rig/token-bucket.ts';

const OK: FakeRoute = { delay: 50 };

function setUp(handler: FakeHandler, declared: Partial<Api> = {}) {
  const routes = { [ORIGIN]: handler, 'https://other.test': handler, 'http://data.test': handler };
  const [host, meter, query] = [testHost({ routes }), new Meter(), new AbortController()];
  const broker = new Broker(host);
  const common = { api: { name: 'shop', origin: ORIGIN, ...declared }, allow: undefined, signal: query.signal, meter };
  const request = (path: string): BrokerRequest => ({ ...common, url: new URL(path, ORIGIN) });
  const get = (path: string, more?: Partial<BrokerRequest>) => broker.fetch({ ...request(path), ...more });
  const getMany = (count: number) => Array.from({ length: count }, (_, id) => get(`/${id}`));
  return { host, broker, meter, query, request, get, getMany, elapsed: stopwatch(host) };
}

describe.each([1, 10, 50])('300 look-ups against 50 a second, with a bucket of %d', (capacity) => {
  const floor = ((300 - capacity) / 50) * 1000 + 50;
  const refusals: FakeRoute[] = [0, 50].flatMap((delay) => [
    { status: 429, delay },
    { status: 429, delay, headers: { 'retry-after': '1' } },
  ]);

  describe.each([
    { rateLimit: 50, slack: 1.2, most: 3 },
    { rateLimit: undefined, slack: 2, most: 60 },
  ])('declared as $rateLimit', ({ rateLimit, slack, most }) => {
    test.each(refusals)(`end within ${slack}x of the floor: %j`, async (refusal) => {
      const take = tokenBucket(50, capacity);
      const { getMany, meter, elapsed } = setUp(({ at }) => (take(at) ? OK : refusal), { rateLimit });
      await Promise.all(getMany(300));
      expect(elapsed() / floor).toBeLessThanOrEqual(slack);
      expect(meter.retries).toBeLessThanOrEqual(most);
      expect(meter.requests).toBe(300 + meter.retries);
    });
  });
});

describe('pacing', () => {
  test.each([5, 10, 50])('with late timers and a bucket of %d, a whole job is within 1.2x', async (capacity) => {
    const take = tokenBucket(50, capacity);
    const refusal = { status: 429, delay: 50, headers: { 'retry-after': '1' } };
    const { host, get, getMany, elapsed } = setUp(({ at }) => (take(at) ? OK : refusal), { rateLimit: 50 });
    const after = host.clock.after.bind(host.clock);
    host.clock.after = (ms, action) => after(ms + 1, action);
    const startUpMs = 150;
    await get('/first-page');
    await Promise.all(getMany(319));
    expect((startUpMs + elapsed()) / ((320 - capacity) * 20 + 50)).toBeLessThanOrEqual(1.2);
  });

  test('a 403 about the rate slows the calls down, and the pace is remembered', async () => {
    let served: number[] = [];
    const refusal = { status: 403, body: gzipSync('secondary rate limit'), headers: { 'content-encoding': 'gzip' } };
    const { getMany, meter, elapsed } = setUp(({ at }) => {
      served = served.filter((start) => start + 50 > at);
      if (served.length === 5) return { ...refusal, maxDelay: 0 };
      served.push(at);
      return OK;
    });
    await Promise.all(getMany(250));
    expect(elapsed()).toBeLessThan(2 * 2500);
    const { retries } = meter;
    await Promise.all(getMany(100));
    expect(retries).toBeLessThan(20);
    expect(meter.retries).toBe(retries);
  });

  test('Retry-After pauses the whole API, and the wait shows', async () => {
    const { host, get, meter } = setUp(inTurn({ status: 429, headers: { 'retry-after': '3' } }, OK));
    const calls = Promise.all([get('/1'), host.clock.sleep(1000).then(() => get('/2'))]);
    await host.clock.sleep(2000);
    expect([host.requests.length, meter.throttled]).toEqual([1, true]);
    await calls;
    expect([host.requests.length, meter.throttled]).toEqual([3, false]);
  });

  test.each<(left: number, end: number, now: number) => Record<string, string>>([
    (left, end) => ({ 'x-ratelimit-remaining': `${left}`, 'x-ratelimit-reset': `${end / 1000}` }),
    (left, end, now) => ({ 'ratelimit-remaining': `${left}`, 'ratelimit-reset': `${(end - now) / 1000}` }),
    (left, end, now) => ({ ratelimit: `"default";r=${left};t=${Math.ceil((end - now) / 1000)}` }),
  ])('quota headers are obeyed before any refusal: %#', async (headersOf) => {
    let [left, end] = [0, 0];
    const { getMany, meter, elapsed } = setUp(({ at }) => {
      if (at >= end) [left, end] = [40, at + 60_000];
      return left === 0 ? { status: 429 } : { ...OK, headers: headersOf(--left, end, at) };
    });
    await Promise.all(getMany(100));
    expect([meter.retries, Math.floor(elapsed() / 60_000)]).toEqual([0, 2]);
  });

  test('requests go in order, 16 at a time', async () => {
    const { host, getMany, elapsed } = setUp(() => OK);
    await Promise.all(getMany(160));
    expect(host.requests.map(({ url }) => url)).toEqual(host.requests.map((_, id) => `${ORIGIN}/${id}`));
    expect(elapsed()).toBe(500);
  });

  test('downloads that nobody reads hold up no others', async () => {
    const { broker, request } = setUp(() => ({ body: 'a', ending: 'stall' }), { concurrency: 2 });
    expect(await Promise.all(Array.from({ length: 9 }, () => broker.stream(request('/'))))).toHaveLength(9);
  });

  test.each<FakeRoute>([{ status: 500 }, { status: 429 }, { delay: Infinity }])(
    'thousands of requests to a dead API fail together: %o',
    async (fault) => {
      const { getMany, meter, elapsed } = setUp(() => fault);
      const results = await Promise.allSettled(getMany(5000));
      expect(results.every(({ status }) => status === 'rejected')).toBe(true);
      expect(elapsed()).toBeLessThan(30_000);
      expect(meter.requests).toBeLessThan(16 * 30);
    },
  );

  test('a dead endpoint does not take with it another that waits behind it', async () => {
    const { get, getMany } = setUp(({ url }) => (url.endsWith('/list') ? OK : { status: 503 }));
    const lookups = Promise.allSettled(getMany(100));
    expect((await get('/list', { meter: new Meter() })).status).toBe(200);
    expect((await lookups).every(({ status }) => status === 'rejected')).toBe(true);
  });

  test('one request that always fails takes no others with it', async () => {
    const { getMany } = setUp(({ url }) => (url.endsWith('/0') ? { status: 500 } : OK), { rateLimit: 10 });
    const results = await Promise.allSettled(getMany(300));
    expect(results.filter(({ status }) => status === 'rejected')).toHaveLength(1);
  });

  test('a cancel empties a queue of 100,000, and frees its slots', async () => {
    const { host, get, getMany, query } = setUp(() => OK, { rateLimit: 1 });
    const results = Promise.allSettled(getMany(100_000));
    await host.clock.sleep(1500);
    query.abort();
    expect((await results).filter(({ status }) => status === 'fulfilled')).toHaveLength(2);
    await get('/', { signal: new AbortController().signal });
    expect(host.requests).toHaveLength(3);
  }, 30_000);
});

describe('a whole response', () => {
  test('is asked for again if it breaks, and may have a status that the caller accepts', async () => {
    const { get } = setUp(inTurn({ body: 'ol', ending: 'cut' }, { status: 404, body: 'new' }));
    const { status, body } = await get('/', { accept: [404] });
    expect([status, new TextDecoder().decode(body)]).toEqual([404, 'new']);
  });

  test.each([
    [303, 'GET', undefined],
    [307, 'POST', '{}'],
    [308, 'POST', '{}'],
  ])('to a POST that gets %d is fetched by %s', async (status, method, body) => {
    const { host, get } = setUp(inTurn({ status, headers: { location: '/b' } }, OK));
    expect((await get('/a', { method: 'POST', body: '{}' })).url.pathname).toBe('/b');
    expect(host.requests[1]).toMatchObject({ method, body });
  });
});

describe('credentials', () => {
  const authenticator: Authenticator = { credentials: () => ({ headers: { A: 'hush' }, query: { key: 'hush' } }) };

  test.each(['https://other.test', 'http://data.test'])('follow no redirect or link to %s', async (origin) => {
    const away = `${origin}/b?p=%2F&key=hush`;
    const { host, get } = setUp(inTurn({ status: 307, headers: { location: away } }, OK), { authenticator });
    const headers = { B: 'hush' };
    await get('/a?p=%2F', { headers });
    await get(away, { headers });
    const [first, ...others] = host.requests;
    expect(first).toMatchObject({ url: `${ORIGIN}/a?p=%2F&key=hush`, headers: { a: 'hush', b: 'hush' } });
    expect(others).toMatchObject([{ url: `${origin}/b?p=%2F` }, { url: `${origin}/b?p=%2F` }]);
    expect(JSON.stringify(others)).not.toContain('hush');
    await expect(get(away, { method: 'POST', body: 'hush' })).rejects.toThrow('may not go to another origin');
  });

  test('that expire during a back-off are replaced once, and a second 401 is final', async () => {
    let [issued, valid] = [1, '1'];
    let current = { headers: { token: '1' } };
    const refreshing: Authenticator = {
      credentials: () => current,
      refused(credentials) {
        if (credentials === current) current = { headers: { token: String(++issued) } };
      },
    };
    const expire: FakeHandler = () => ((valid = '2'), { status: 429, headers: { 'retry-after': '1' } });
    const check: FakeHandler = ({ headers }) => (headers.token === valid ? OK : { status: 401 });
    const { get, getMany } = setUp(inTurn(expire, check), { authenticator: refreshing });
    await Promise.all(getMany(40));
    expect(issued).toBe(2);
    valid = 'none';
    await expect(get('/')).rejects.toThrow('answered 401');
    expect(issued).toBe(3);
  });
});
