import type { Host } from '../host/host.ts';
import type { BrokerRequest, Reply } from './request.ts';

/** Makes a connection's HTTP requests. Its errors hold no secrets, and the caller adds the source's name to them. */
export class Broker {
  readonly #host: Host;

  constructor(host: Host) {
    this.#host = host;
  }

  /** The whole response, for pages and look-ups. A body that breaks is asked for again. */
  async fetch(request: BrokerRequest): Promise<Reply<Uint8Array>> {
    const { url, headers = {}, signal } = request;
    const response = await this.#host.fetch(url, { headers, signal });
    const chunks: number[] = [];
    for await (const chunk of response.body) chunks.push(...chunk);
    return { ...response, url, body: Uint8Array.from(chunks) };
  }
}
