import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { open, writeFile } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import type { LocalFile } from '../../src/host/host.ts';
import { openResource, type Resource } from '../../src/io/resource.ts';
import { nodeHost } from '../../src/node/host.ts';
import { proxyOptions } from '../../src/node/proxy.ts';
import { testBudget } from '../rig/host.ts';
import { startServer, type Handler, type Route } from '../rig/server.ts';

const folder = mkdtempSync(join(tmpdir(), 'host-'));
const host = nodeHost(pathToFileURL(join(folder, 'worker.mjs')), { tempDir: folder });
const routes: Record<string, Route | Handler> = {};
const [server, other] = [await startServer(routes), await startServer(routes)];
let query = new AbortController();

afterEach(() => {
  vi.unstubAllEnvs();
  query.abort();
  query = new AbortController();
});
afterAll(async () => {
  await Promise.all([server.close(), other.close()]);
  rmSync(folder, { recursive: true });
});

function put(name: string, content: string | Uint8Array): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

function serve(route: Route | Handler): string {
  const path = `/${Object.keys(routes).length}`;
  routes[path] = route;
  return server.url(path);
}

function begin(location: string, allow?: string[], encoding?: string): Promise<Resource> {
  return openResource(location, { allow, encoding }, { name: 't', host, budget: testBudget(), signal: query.signal });
}

async function read(location: string, allow?: string[], encoding?: string): Promise<string> {
  const { input } = await begin(location, allow, encoding);
  await input.wait(Infinity, query.signal);
  if (input.failure !== undefined) throw input.failure;
  const bytes = Buffer.alloc(input.size);
  input.read(bytes, 0);
  return bytes.toString();
}

describe('files', () => {
  test('are read by path or URL, and may be empty', async () => {
    const path = put('é #1.csv', 'abc');
    expect([await read(path), await read(pathToFileURL(path).href), await read(put('empty', ''))]).toEqual([
      'abc',
      'abc',
      '',
    ]);
  });

  test('say what is wrong with a path', async () => {
    put('flights.csv', 'a');
    await expect(read(join(folder, 'flihgts.csv'))).rejects.toMatchObject({
      code: '58P01',
      hint: 'Did you mean "flights.csv"?',
    });
    await expect(read(folder)).rejects.toThrow('is a folder');
    await expect(read('s3://bucket/a.csv')).rejects.toMatchObject({ code: '0A000' });
  });

  test('have a new version once rewritten or deleted', () => {
    const file = host.open(put('changing', 'a')) as LocalFile;
    const versions = [file.version(), file.version()];
    put('changing', 'ab');
    versions.push(file.version());
    rmSync(file.path);
    expect(new Set([...versions, file.version()]).size).toBe(3);
    file.close();
  });

  test('a FIFO is read once its writer comes, and let go of while the writer is silent', async () => {
    const path = join(folder, 'fifo');
    execFileSync('mkfifo', [path]);
    const reading = read(path);
    await host.clock.breathe();
    await writeFile(path, 'piped');
    expect(await reading).toBe('piped');

    await begin(path);
    const writer = await open(path, 'w');
    query.abort();
    await expect.poll(() => writer.write('x').catch((error: unknown) => error)).toMatchObject({ code: 'EPIPE' });
    await writer.close();
  });

  test('gzip may have several members, but may not be cut', async () => {
    const zipped = Buffer.concat([gzipSync('one,'), gzipSync('two')]);
    expect(await read(put('zipped', zipped))).toBe('one,two');
    await expect(read(put('cut', zipped.subarray(0, -3)))).rejects.toThrow('incomplete gzip');
  });

  test('other encodings are converted strictly', async () => {
    expect(await read(put('latin', Uint8Array.of(0xe9, 0x80)), undefined, 'latin1')).toBe('é€');
    await expect(read(put('odd', Uint8Array.of(65, 0, 66)), undefined, 'utf-16le')).rejects.toMatchObject({
      code: '22021',
    });
    await expect(read(put('any', 'a'), undefined, 'klingon')).rejects.toThrow('unknown encoding');
  });

  test('the allow list respects whole names and follows links', async () => {
    for (const name of ['data', 'database']) mkdirSync(join(folder, name));
    const allow = [join(folder, 'data')];
    symlinkSync(put('database/out.csv', 'out'), join(folder, 'data/link.csv'));
    symlinkSync(join(folder, 'data'), join(folder, 'alias'));
    expect(await read(put('data/in.csv', 'in'), [join(folder, 'alias')])).toBe('in');
    for (const path of [
      'database/out.csv',
      'database/none',
      'data/../database/out.csv',
      'data/link.csv',
      'data/none/../link.csv',
    ]) {
      await expect(read(`${folder}/${path}`, allow)).rejects.toMatchObject({ code: '42501' });
    }
    await expect(read('stdin', allow)).rejects.toMatchObject({ code: '42501' });
  });

  test('a temporary file has no name, and a bad folder is named', () => {
    const before = readdirSync(folder);
    const file = host.createTempFile();
    file.write(Uint8Array.of(1, 2), 5);
    const bytes = new Uint8Array(4);
    expect([file.read(bytes, 4), [...bytes]]).toEqual([3, [0, 1, 2, 0]]);
    expect(readdirSync(folder)).toEqual(before);
    file.close();
    const lost = nodeHost(pathToFileURL(folder), { tempDir: join(folder, 'none') });
    expect(() => lost.createTempFile()).toThrow(`cannot keep temporary files in "${join(folder, 'none')}"`);
  });
});

describe('HTTP', () => {
  const body = 'x'.repeat(1000);

  test('compressed bodies are inflated, and counted as sent', async () => {
    const headers = { 'content-encoding': 'gzip' };
    expect(await read(serve({ body: gzipSync(gzipSync(body)), headers }))).toBe(body);
    const resource = await begin(serve({ body: gzipSync(body), headers }));
    await resource.input.wait(Infinity, query.signal);
    const { length } = gzipSync(body);
    expect([resource.input.size, resource.transfer]).toMatchObject([
      1000,
      { bytes: length, totalBytes: length, requests: 1 },
    ]);
  });

  test.each([
    ['br', brotliCompressSync(body)],
    ['deflate', deflateSync(body)],
    ['deflate', deflateRawSync(body)],
    ['gzip, br', brotliCompressSync(gzipSync(body))],
  ])('%s is decoded, and may not be cut', async (coding, bytes) => {
    const headers = { 'content-encoding': coding };
    expect(await read(serve({ body: bytes, headers }))).toBe(body);
    await expect(read(serve({ body: bytes.subarray(0, -3), headers }))).rejects.toThrow('damaged or incomplete');
  });

  test.each<Route>([
    { body, cutAt: 300 },
    { body, cutAt: 300, chunked: true },
    { body, cutAt: 300, chunked: true, headers: { connection: 'close' } },
    { body: gzipSync(body), cutAt: 20 },
    { body: gzipSync(body), cutAt: 20, headers: { 'content-encoding': 'gzip' } },
  ])('a cut is noticed and mended, for route %#', async (route) => {
    const answers = [route, { ...route, cutAt: undefined }];
    expect(await read(serve(() => answers.shift() ?? { status: 400 }))).toBe(body);
    expect(answers).toEqual([]);
  });

  test.each<[Route, string]>([
    [{ status: 404 }, 'answered 404 Not Found'],
    [{ status: 302 }, 'answered 302'],
    [{ body, status: 206 }, 'only a part'],
    [{ body, headers: { 'content-encoding': 'compress' } }, 'compress is not supported'],
    [{ body, headers: { link: '/2; rel=next' } }, 'Link header cannot be read'],
    [{ body, headers: { link: '</a>; nopush, </2>; rel=next' } }, 'Link header cannot be read'],
    [{ status: 302, headers: { location: 'file:///a.csv' } }, 'not an HTTP URL'],
    [{ status: 302, headers: { location: '?again' } }, 'more than 20 times'],
  ])('fails for route %#', async (route, message) => {
    await expect(read(serve(route))).rejects.toThrow(message);
  });

  test.each([
    ['<?p=9>; rel=last, <?p=2>; title="a, b"; REL="prefetch Next"', '?p=2'],
    ['</a;rel=next>; rel="prev"; title="; rel=next"', undefined],
  ])('the next page of %s', async (link, next) => {
    expect((await begin(serve({ body, headers: { link } }))).http?.next?.search).toBe(next);
  });

  test('a connection serves one request after another, also after a refusal', async () => {
    const ports = new Set<number | undefined>();
    const statuses = [200, 503, 200, 200];
    const url = serve(({ port }) => (ports.add(port), { body, status: statuses.shift() }));
    for (let i = 0; i < 3; i++) await read(url).then(() => host.clock.breathe());
    expect([statuses, ports.size]).toEqual([[], 1]);
  });

  test('sloppy headers are read', async () => {
    const answer = 'HTTP/1.1 200 OK\nX-Odd: a\x01b\nContent-Length: 2\nConnection: close\n\nok';
    const sloppy = createServer((socket) => socket.once('data', () => socket.end(answer)));
    await once(sloppy.listen(0, '127.0.0.1'), 'listening');
    expect(await read(`http://127.0.0.1:${(sloppy.address() as AddressInfo).port}/`)).toBe('ok');
    sloppy.close();
  });

  test('a TLS failure is not tried again', async () => {
    await expect(read(server.url('/').replace('http:', 'https:'))).rejects.toThrow(/request failed \(.*\)$/s);
  });

  test('http_proxy carries requests, except to the hosts in no_proxy', async () => {
    routes['http://data.test/a'] = { body };
    vi.stubEnv('http_proxy', server.url('').replace('//', '//me:pw@'));
    vi.stubEnv('no_proxy', 'a.test, .b.test');
    expect(await read('http://data.test/a')).toBe(body);
    const sent = { host: 'data.test', 'proxy-authorization': `Basic ${btoa('me:pw')}`, 'user-agent': 'eddyline' };
    expect(server.requests.at(-1)?.headers).toMatchObject(sent);
    const proxied = (name: string): boolean => 'path' in proxyOptions(new URL(`http://${name}/`), {});
    expect(['a.test', 'x.b.test', 'localhost', 'aa.test'].filter(proxied)).toEqual(['aa.test']);
  });

  test('a refused connection is an error', async () => {
    const gone = await startServer({});
    await gone.close();
    await expect(read(gone.url('/'))).rejects.toThrow('ECONNREFUSED');
  });

  test('userinfo is basic auth, for its own origin only', async () => {
    const away = serve({ body }).replace(server.url(''), other.url(''));
    const near = serve({ status: 307, headers: { location: away } });
    await read(serve({ status: 301, headers: { location: new URL(near).pathname } }).replace('//', '//me:p%40é@'));
    const basic = `Basic ${Buffer.from('me:p@é').toString('base64')}`;
    const sent = [...server.requests.slice(-2), ...other.requests].map(({ headers }) => headers.authorization);
    expect(sent).toEqual([basic, basic, undefined]);
  });

  test('the allow list respects whole names and is checked after a redirect', async () => {
    routes['/data/in'] = { body };
    routes['/data/out'] = { status: 302, headers: { location: '/database?key=secret' } };
    const allow = [server.url('/data')];
    expect(await read(server.url('/data/in'), allow)).toBe(body);
    const before = server.requests.length;
    for (const url of [
      server.url('/database'),
      server.url('/data/../x'),
      server.url('/data/..%2Fx'),
      other.url('/data/in'),
    ]) {
      await expect(read(url, allow)).rejects.toMatchObject({ code: '42501' });
    }
    await expect(read(server.url('/data/out'), allow)).rejects.toThrow('/database?key=***, to which it redirects');
    expect(server.requests.slice(before).map(({ path }) => path)).toEqual(['/data/out']);
  });

  test('aborting drops the connection', async () => {
    const { input } = await begin(serve({ body, stallAt: 10, rate: 1000 }));
    await input.wait(10, query.signal);
    query.abort();
    await server.requests.at(-1)?.closed;
    expect(server.requests.at(-1)).toMatchObject({ method: 'GET', aborted: true, bytesSent: 10 });
  });
});

test('a thread answers, and its death is reported', async () => {
  put(
    'worker.mjs',
    `import { parentPort } from 'node:worker_threads';
     parentPort.on('message', (n) => (n < 0 ? process.exit(3) : parentPort.postMessage(n + 1)));`,
  );
  const thread = host.spawn();
  thread.hold(true);
  thread.post(1);
  expect(await new Promise((resolve) => thread.onMessage(resolve))).toBe(2);
  thread.post(-1);
  expect(String(await new Promise((resolve) => thread.onError(resolve)))).toContain('status 3');
  await thread.terminate();
});
