/**
 * HTTP through node:http. The global fetch will not do: it takes a chunked body that is cut short for a whole one
 * if the server said `Connection: close`, and it is ten times slower to load.
 */
import type { HttpRequest, HttpResponse } from '../host/host.ts';
import { onAbort } from '../io/abort.ts';

export async function nodeFetch(url: URL, { headers, signal }: HttpRequest): Promise<HttpResponse> {
  const { get } = url.protocol === 'https:' ? await import('node:https') : await import('node:http');
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const request = get(url, { headers }, (response) =>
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
  });
}
