/** Proxies, as the environment names them for curl. */
import type { RequestOptions } from 'node:http';
import type { Agent } from 'node:https';
import type { Duplex } from 'node:stream';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;
const TUNNEL_TIMEOUT_MS = 10_000;

/** By proxy, so that tunnels are kept alive. */
const agents = new Map<string, Agent>();

/** What to add to the options of a request for `url`. */
export function proxyOptions(url: URL, headers: Readonly<Record<string, string>>): RequestOptions {
  const proxy = proxyFor(url);
  if (proxy === undefined) return {};
  if (url.protocol === 'http:') return through(proxy, url.origin + url.pathname + url.search, url.host, headers);
  const agent = agents.get(proxy.href) ?? tunnelAgent(proxy);
  agents.set(proxy.href, agent);
  return { agent };
}

function proxyFor({ protocol, hostname }: URL): URL | undefined {
  const { env } = process;
  // Not HTTP_PROXY, which a CGI program's client can set.
  const proxy = protocol === 'https:' ? (env.https_proxy ?? env.HTTPS_PROXY) : env.http_proxy;
  if (proxy === undefined || proxy === '' || LOOPBACK.test(hostname)) return undefined;
  const exempt = (env.no_proxy ?? env.NO_PROXY ?? '').toLowerCase().split(/[\s,]+/);
  if (exempt.some((name) => name === '*' || `.${hostname}`.endsWith(name.replace(/^\*?\.?/, '.')))) return undefined;
  const address = proxy.includes('://') ? proxy : `http://${proxy}`;
  if (!URL.canParse(address) || !/^http:/i.test(address)) throw new Error('the proxy must be an http:// URL');
  return new URL(address);
}

function through(proxy: URL, path: string, host: string, headers?: Readonly<Record<string, string>>): RequestOptions {
  const user = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  return {
    hostname: proxy.hostname.replace(/^\[|\]$/g, ''),
    port: proxy.port || 80,
    path,
    headers: { host, ...headers, ...(proxy.username !== '' && { 'proxy-authorization': `Basic ${user}` }) },
  };
}

function tunnelAgent(proxy: URL): Agent {
  const [http, https, tls] = [
    process.getBuiltinModule('node:http'),
    process.getBuiltinModule('node:https'),
    process.getBuiltinModule('node:tls'),
  ];
  function createConnection(
    { host, port, servername }: { host: string; port: number; servername?: string },
    done: (error: Error | null, socket?: Duplex) => void,
  ): void {
    const target = `${host.includes(':') ? `[${host}]` : host}:${port}`;
    const request = http.request({ ...through(proxy, target, target), method: 'CONNECT', timeout: TUNNEL_TIMEOUT_MS });
    request.on('connect', ({ statusCode }, socket) => {
      if (statusCode === 200) return done(null, tls.connect({ socket: socket.setTimeout(0), host, servername }));
      socket.destroy();
      done(new Error(`the proxy answered ${statusCode}`));
    });
    request.on('timeout', () => request.destroy());
    request.on('error', done).end();
  }
  return Object.assign(new https.Agent({ keepAlive: true }), { createConnection });
}
