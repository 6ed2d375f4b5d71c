import type { SourceContext } from '../catalog/source.ts';
import { isHttp, type AllowList } from './allow.ts';
import type { Broker } from './broker.ts';
import { decoderFor } from './filters.ts';
import { parseUrl } from './http.ts';
import { Meter, type BrokerRequest } from './request.ts';
import { fetchStream, openResource, streamResource, type ByteStream, type Resource } from './resource.ts';

export interface FileAddress {
  /** As written, so it may hold secrets. */
  readonly location: string;
  readonly allow: AllowList;
  readonly broker: Broker;
  readonly encoding: string | undefined;
}

/** One file, as its reader is given it. Nothing is fetched until it is asked for, and nothing twice. */
export class SourceFile {
  readonly address: FileAddress;
  readonly #context: SourceContext;
  readonly #supply: (() => Promise<ByteStream>) | undefined;
  readonly #request: BrokerRequest | undefined;
  #resource: Promise<Resource> | undefined;

  /** With `supply` the bytes come from there, and the location only names them. */
  constructor(address: FileAddress, context: SourceContext, supply?: () => Promise<ByteStream>) {
    const { location, allow } = address;
    this.address = address;
    this.#context = context;
    this.#supply = supply;
    if (supply !== undefined || !isHttp(location)) return;
    this.#request = { url: parseUrl(location), allow, meter: new Meter(), signal: context.signal, downloader: context };
    context.report?.(this.#request.meter);
  }

  /**
   * What to ask the broker for, with a Range header added, to read parts of a remote file. Undefined if the bytes
   * must come from `stream`: the file is local or supplied, or its download has begun.
   */
  get request(): BrokerRequest | undefined {
    return this.#resource === undefined ? this.#request : undefined;
  }

  /**
   * The bytes, decompressed and transcoded. A plain local file is read in place, and anything else is spooled.
   * `begun` is a download to go on with, as when a server has answered a request for a range with the whole file.
   */
  stream(begun?: ByteStream): Promise<Resource> {
    return (this.#resource ??= this.#open(begun));
  }

  async #open(begun: ByteStream | undefined): Promise<Resource> {
    const { location, broker, encoding } = this.address;
    const decoder = decoderFor(encoding);
    const stream = begun ?? (await (this.#request ? fetchStream(this.#request, broker) : this.#supply?.()));
    return stream === undefined
      ? openResource(location, this.address, this.#context)
      : streamResource(stream, decoder, this.#context);
  }
}
