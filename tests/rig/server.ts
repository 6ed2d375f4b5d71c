/** A loopback HTTP server that is as slow and unreliable as it is told to be. */
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Wire } from './static-file.ts';

export interface Route {
  readonly body?: string | Uint8Array;
  readonly status?: number;
  readonly headers?: Readonly<Record<string, string>>;
  /** Bytes a second. Without it, as fast as the client reads. */
  readonly rate?: number;
  /** A further limit, which other responses may share. */
  readonly wire?: Wire;
  /** Milliseconds before the headers. */
  readonly delay?: number;
  /** Sends no Content-Length. */
  readonly chunked?: boolean;
  /** Closes the connection after this many bytes of the body. */
  readonly cutAt?: number;
  /** Falls silent after this many bytes of the body, and keeps the connection open. */
  readonly stallAt?: number;
}

/** Answers each request once its body has arrived. */
export type Handler = (request: LoggedRequest) => Route;

export interface LoggedRequest {
  readonly method: string;
  /** With its query. */
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  /** The client's, which tells its connections apart. */
  readonly port: number | undefined;
  body: string;
  bytesSent: number;
  /** True if the client left before the end. */
  aborted: boolean;
  /** Resolves once the response is over, for whatever reason. */
  readonly closed: Promise<void>;
}

export interface TestServer {
  /** The URL of a path such as `/flights.csv`. */
  url(path: string): string;
  readonly requests: readonly LoggedRequest[];
  close(): Promise<void>;
}

const MAX_WRITE_BYTES = 64 << 10;
/** A paced body is written this many times a second. */
const WRITES_PER_SECOND = 100;

/** Routes are keyed by path, without the query, and are looked up at each request. Any other path is `*`, or a 404. */
export async function startServer(routes: Readonly<Record<string, Route | Handler>>): Promise<TestServer> {
  const requests: LoggedRequest[] = [];
  const server = createServer((request, response) => {
    const { method = '', url: path = '', headers } = request;
    const closed = new Promise<void>((resolve) => response.once('close', resolve));
    const log: LoggedRequest = {
      method,
      path,
      headers,
      port: request.socket.remotePort,
      body: '',
      bytesSent: 0,
      aborted: false,
      closed,
    };
    requests.push(log);
    const route = routes[path.split('?')[0]] ?? routes['*'] ?? { status: 404 };
    request.setEncoding('utf8').on('data', (text: string) => (log.body += text));
    request.on('end', () => void respond(typeof route === 'function' ? route(log) : route, response, log));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    url: (path) => `http://127.0.0.1:${port}${path}`,
    requests,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function respond(route: Route, response: ServerResponse, log: LoggedRequest): Promise<void> {
  const { rate = Infinity, cutAt = Infinity, stallAt = Infinity } = route;
  const body = typeof route.body === 'string' ? Buffer.from(route.body) : (route.body ?? new Uint8Array());
  response.once('close', () => (log.aborted = !response.writableFinished && log.bytesSent < cutAt));
  if (route.delay !== undefined) await sleep(route.delay, undefined, { ref: false });
  response.writeHead(route.status ?? 200, {
    ...(!route.chunked && { 'content-length': body.length }),
    ...route.headers,
  });
  response.flushHeaders();

  const end = log.method === 'HEAD' ? 0 : Math.min(body.length, cutAt, stallAt);
  const step = Math.min(MAX_WRITE_BYTES, Math.ceil(rate / WRITES_PER_SECOND));
  // When the bytes so far are due. Late timers are made up for; time that the client spent not reading is not.
  let due = performance.now();
  while (log.bytesSent < end && !response.destroyed) {
    const chunk = body.subarray(log.bytesSent, Math.min(end, log.bytesSent + step));
    due += (1000 * chunk.length) / rate;
    if (route.wire) due = Math.max(due, performance.now() + route.wire(chunk.length, performance.now()));
    if (due > performance.now()) await sleep(due - performance.now());
    if (response.destroyed) return;
    log.bytesSent += chunk.length;
    const started = performance.now();
    await write(response, chunk);
    const blocked = performance.now() - started;
    if (blocked > 1000 / WRITES_PER_SECOND) due += blocked;
  }
  if (log.bytesSent === cutAt) response.socket?.end();
  else if (log.bytesSent !== stallAt) response.end();
}

/** Resolves once the kernel has the bytes, or the client has gone. */
function write(response: ServerResponse, chunk: Uint8Array): Promise<void> {
  return new Promise((resolve) => {
    response.once('close', resolve);
    response.write(chunk, () => {
      response.off('close', resolve);
      resolve();
    });
  });
}
