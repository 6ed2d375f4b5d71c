import type { SourceContext } from '../catalog/source.ts';
import { isHttp, isS3, type AllowList } from './allow.ts';
import type { Broker } from './broker.ts';
import { decoderFor } from './filters.ts';
import { parseUrl } from './http.ts';
import { Meter, type BrokerRequest } from './request.ts';
import { fetchStream, openResource, streamResource, type ByteStream, type Resource } from './resource.ts';
import { objectAt, s3Request } from './s3.ts';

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
  readonly #request: BrokerRequest | undefined;
  #resource: Promise<Resource> | undefined;

  /** `kept` is what an earlier opening of the file fetched. */
  constructor(address: FileAddress, context: SourceContext, kept?: Resource) {
    const { location, allow } = address;
    this.address = address;
    this.#context = context;
    this.#resource = kept && Promise.resolve(kept);
    if (kept !== undefined || !(isHttp(location) || isS3(location))) return;
    const target = isS3(location)
      ? s3Request(objectAt(location), allow, context.host)
      : { url: parseUrl(location), allow };
    this.#request = { ...target, meter: new Meter(), signal: context.signal, downloader: context };
    context.report?.(this.#request.meter);
  }

  /**
   * What to ask the broker for, with a Range header added, to read parts of a remote file. Undefined if the bytes
   * must come from `stream`: the file is local, or its download has begun.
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

  /** The stream, if anything has asked for it. */
  get opened(): Promise<Resource> | undefined {
    return this.#resource;
  }

  async #open(begun: ByteStream | undefined): Promise<Resource> {
    const { location, broker, encoding } = this.address;
    const decoder = decoderFor(encoding);
    const stream = begun ?? (this.#request && (await fetchStream(this.#request, broker)));
    return stream === undefined
      ? openResource(location, this.address, this.#context)
      : streamResource(stream, decoder, this.#context);
  }
}
