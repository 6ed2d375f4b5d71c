import type { Relation, Transfer } from '../../catalog/source.ts';
import { EddylineError, isMistake, SqlState } from '../../data/errors.ts';
import type { Layout } from '../../formats/layout.ts';
import type { Clock, Host, LocalFile } from '../../host/host.ts';
import { lifetimeWithin, onAbort } from '../../io/abort.ts';
import { schemeOf, STDIN } from '../../io/allow.ts';
import { ByteLog } from '../../io/byte-log.ts';
import { fileChanged, type Input } from '../../io/input.ts';
import type { Resource } from '../../io/resource.ts';
import { SourceFile, type FileAddress } from '../../io/source-file.ts';
import { blamed } from '../blame.ts';
import { FileRelation } from '../file-relation.ts';
import { openFile, type Reading } from '../open-file.ts';
import type { ReadContext } from '../readers/reader.ts';
import { copiedFile, restingFile } from './resting-file.ts';

/** How many files stay open while nothing is using them. The others are opened again when they are next wanted. */
export const KEPT_OPEN = 16;

/** A plain CSV or JSON file needs only its descriptor closed, which saves sampling it again, for a few kB each. */
const KEPT_RESTING = 20_000;

/** Local files up to the first size are held in memory, until they come to the second. */
const COPIED_BYTES = { each: 16 << 10, all: 16 << 20 };

const FILES_PER_BREATH = 32;
const COPY_BYTES = 1 << 20;
const NO_TRANSFER: Transfer = { bytes: 0, requests: 0 };
/** Made once, since the default reason costs a stack trace for every file. */
const CLOSED = new EddylineError(SqlState.canceled, 'the file was closed');

/** What the files of one set share. */
export class Shelf {
  readonly reading: Reading;
  readonly context: ReadContext;
  readonly idle = new Set<Member>();
  /** The downloads of closed files, end to end, so that they cost one descriptor in all. */
  readonly #log: ByteLog;
  #copiedBytes = 0;

  constructor(reading: Reading, context: ReadContext) {
    this.reading = reading;
    this.context = context;
    this.#log = new ByteLog(context.host, context.budget);
    onAbort(context.signal, () => this.#log.close());
  }

  /** The file, in a form that may be closed at any time. */
  resting(opened: LocalFile): LocalFile {
    const file = restingFile(opened, this.context.host);
    const small = file.size <= COPIED_BYTES.each && (this.#copiedBytes += file.size) <= COPIED_BYTES.all;
    return small ? copiedFile(file) : file;
  }

  /** A copy of a whole input, which lasts as long as the query. */
  keep(input: Input): Input {
    const [log, start, size] = [this.#log, this.#log.size, input.size];
    const buffer = new Uint8Array(Math.min(size, COPY_BYTES));
    for (let position = 0; position < size; position += COPY_BYTES) {
      const part = buffer.subarray(0, size - position);
      input.read(part, position);
      log.append(part);
    }
    return {
      size,
      ended: true,
      read: (into, position) => log.read(into, start + position),
      wait: () => Promise.resolve(),
    };
  }
}

interface Opening {
  readonly lifetime: AbortController;
  readonly ready: Promise<Relation>;
  file?: LocalFile;
  relation?: Relation;
  resource?: Resource;
  transfer?: Transfer;
}

/** One file of a set. It is open only while it is needed, and nothing that was learnt or wholly fetched is lost between. */
export class Member {
  readonly index: number;
  readonly name: string;
  readonly remote: boolean;
  /** Its columns have been added to the set's. */
  sampled = false;
  /** Rows have been taken from it, so it must not change. */
  scanned = false;
  readonly #address: FileAddress;
  readonly #shelf: Shelf;
  #users = 0;
  #lost = false;
  #opening: Opening | undefined;
  #past = NO_TRANSFER;
  #kept: Resource | undefined;
  #version: string | undefined;
  #layout: Layout | undefined;

  constructor(index: number, name: string, address: FileAddress, shelf: Shelf) {
    this.index = index;
    this.name = name;
    this.remote = schemeOf(address.location) !== undefined || address.location === STDIN;
    this.#address = address;
    this.#shelf = shelf;
  }

  get transfer(): Transfer {
    const [past, now] = [this.#past, this.#opening?.relation?.transfer ?? this.#opening?.transfer ?? NO_TRANSFER];
    return {
      bytes: this.remote ? past.bytes + now.bytes : Math.max(past.bytes, now.bytes),
      totalBytes: past.totalBytes ?? now.totalBytes,
      requests: past.requests + now.requests,
      retries: (past.retries ?? 0) + (now.retries ?? 0),
      throttled: now.throttled,
    };
  }

  /** Each call must be followed by one of `release`, even if it fails. */
  acquire(): Promise<Relation> {
    this.#users++;
    this.#shelf.idle.delete(this);
    if (this.#opening === undefined) {
      const opening = { lifetime: lifetimeWithin(this.#shelf.context.signal) };
      this.#opening = Object.assign(opening, { ready: this.#open(opening) });
      // A file that was opened ahead fails only when its turn comes.
      this.#opening.ready.catch(() => {});
    }
    return this.#opening.ready;
  }

  release(): void {
    const { idle, context } = this.#shelf;
    if (--this.#users > 0 || context.signal.aborted) return;
    const { file, relation, resource } = this.#opening as Opening;
    if (relation instanceof FileRelation && resource?.plainFile && this.index < KEPT_RESTING) return file?.close();
    // A pipe cannot be opened twice.
    if (resource?.local === false && schemeOf(this.#address.location) === undefined) return;
    idle.add(this);
    if (idle.size > KEPT_OPEN) ([...idle].findLast((member) => member.#isAtHand) ?? this).#close();
  }

  /** Whether it could be opened again with no request. */
  get #isAtHand(): boolean {
    return !this.remote || this.#opening?.resource?.input.ended === true;
  }

  #close(): void {
    const { lifetime, resource } = this.#opening as Opening;
    this.#past = { ...this.transfer, throttled: false };
    if (this.remote && resource?.input.ended === true)
      this.#kept ??= { ...resource, input: this.#shelf.keep(resource.input), transfer: NO_TRANSFER };
    this.#shelf.idle.delete(this);
    this.#opening = undefined;
    lifetime.abort(CLOSED);
  }

  /** Throws, unless the query may go on without the rest of this file. */
  lose(error: unknown): void {
    const { context } = this.#shelf;
    context.signal.throwIfAborted();
    if (!(error instanceof EddylineError) || isMistake(error)) throw error;
    if (!this.#lost) context.lost(error, true);
    this.#lost = true;
  }

  /** Keeps what the open file has shown of its columns beyond its sample. */
  remember(relation: Relation): void {
    if (relation instanceof FileRelation) this.#layout = relation.layout;
  }

  async #open(opening: Omit<Opening, 'ready'>): Promise<Relation> {
    const { name } = this;
    const { signal } = opening.lifetime;
    const report = (transfer: Transfer): void => void (opening.transfer = transfer);
    const { host } = this.#shelf.context;
    const open: Host['open'] = (path) => {
      const file = host.open(path);
      return Symbol.asyncIterator in file ? file : (opening.file = this.#shelf.resting(file));
    };
    const context = { ...this.#shelf.context, host: { ...host, open }, name, signal, report };
    try {
      const file = new SourceFile(this.#address, context, this.#kept);
      const relation = await openFile(file, this.#shelf.reading, context);
      const resource = await file.opened;
      const version = resource?.plainFile?.version ?? resource?.http?.headers.etag;
      if (this.scanned && version !== this.#version) throw fileChanged();
      if (this.#layout !== undefined && version === this.#version) (relation as FileRelation).widen(this.#layout);
      this.#version = version;
      Object.assign(opening, { relation, resource });
      return relation;
    } catch (error) {
      throw blamed(error, name);
    }
  }
}

/** Gives each member in turn, open until the next is asked for, while up to `ahead` of those after it are being opened. */
export async function* inTurn(
  members: readonly Member[],
  ahead: number,
  clock: Clock,
): AsyncGenerator<[Member, Relation]> {
  const openings: Promise<Relation>[] = [];
  let [next, begun] = [0, 0];
  try {
    while (next < members.length) {
      while (begun < Math.min(next + 1 + ahead, members.length)) openings.push(members[begun++].acquire());
      const member = members[next];
      const relation = await openings.shift()?.catch((error: unknown) => member.lose(error));
      if (relation) yield [member, relation];
      members[next++].release();
      // Local files never wait, so nothing else would give a timeout or an interrupt its turn.
      if (next % FILES_PER_BREATH === 0) await clock.breathe();
    }
  } finally {
    for (const member of members.slice(next, begun)) member.release();
  }
}
