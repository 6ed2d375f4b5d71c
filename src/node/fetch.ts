/**
 * HTTP through node:http. The global fetch will not do: it takes a chunked body that is cut short for a whole one
 * if the server said `Connection: close`, and it is ten times slower to load.
 */
import type { HttpRequest, HttpResponse } from '../host/host.ts';
import { onAbort } from '../io/abort.ts';
import { proxyOptions } from './proxy.ts';

/** Takes the headers that curl takes. Strictness guards servers and proxies against smuggling, and this is neither. */
const LENIENT = { insecureHTTPParser: true, maxHeaderSize: 300 << 10 };

export async function nodeFetch(url: URL, { method, headers, body, signal }: HttpRequest): Promise<HttpResponse> {
  const { request: send } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const request = send(url, { method, headers, ...LENIENT, ...proxyOptions(url, headers) }, (response) =>
      resolve({
        status: response.statusCode ?? 0,
        statusText: response.statusMessage ?? '',
        headers: Object.fromEntries(
          Object.entries(response.headersDistinct).map(([name, values]) => [name, values?.join(', ')]),
        ),
        body: response,
      }),
    );
    // With no error given: a socket on its way back to the pool has no listener for one.
    onAbort(signal, () => request.destroy());
    // A name with several addresses fails with one error for each, and no message of its own.
    request.on('error', (error) => reject(error instanceof AggregateError ? error.errors[0] : error));
    request.end(body);
  });
}
