import {
  COVERED,
  SchemaChange,
  type Coverage,
  type Relation,
  type ScanRequest,
  type SourceFilter,
  type Transfer,
} from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import type { Field } from '../../data/types.ts';
import type { NumberVector } from '../../data/vector.ts';
import { createDecoder, type Layout } from '../../formats/format.ts';
import { decodeStretches } from '../../formats/record-starts.ts';
import { fileChanged } from '../../io/input.ts';
import type { ByteRange, Ranges } from '../../io/ranges.ts';
import { unlessAborted } from '../../io/unless-aborted.ts';
import { Damage } from '../../storage/btree/reader.ts';
import { Memory, type Pool } from '../../storage/pool.ts';
import { blamed } from '../blame.ts';
import { FileRelation } from '../file-relation.ts';
import { splitScan, type SplitScan, type Splittable } from '../split-scan.ts';
import { chooseAccess, describe, type Access } from './access.ts';
import { readEntries, startsOf, type Entries } from './entries.ts';
import type { Index } from './index-file.ts';
import { applies } from './probe.ts';
import { isSameDownload, type Target } from './target.ts';

const STEPS_PER_BREATH = 64;

/**
 * A CSV or JSON file that has indexes. Their manifests say what the whole file holds, so its columns never change,
 * and a remote one is not downloaded unless some scan is better off without them.
 */
export class IndexedRelation implements Relation, Splittable {
  readonly columns: readonly Field[];
  readonly local: boolean;
  readonly estimatedRows: number;
  readonly takesAnyOf = true;
  readonly #target: Target;
  readonly #ranges: Ranges;
  readonly #pool: Pool;
  readonly #layout: Layout;
  readonly #detected: Index['detected'];
  readonly #choices = new WeakMap<ScanRequest, Access | undefined>();
  /** Empty once one has turned out to be damaged. */
  #indexes: readonly Index[];
  #opening: Promise<void> | undefined;
  #file: FileRelation | undefined;
  /** What had been fetched by ranges when the last of them came. */
  #fetched: Transfer;

  private constructor(target: Target, ranges: Ranges, indexes: readonly Index[], pool: Pool) {
    const [{ columns, layout, detected, tree }] = indexes;
    this.columns = columns;
    this.local = ranges.local;
    this.estimatedRows = tree.count;
    this.#target = target;
    this.#ranges = ranges;
    this.#pool = pool;
    this.#layout = { ...layout, timeZone: target.context.timeZone };
    this.#detected = detected;
    this.#indexes = indexes;
    this.#fetched = { bytes: ranges.transfer.bytes, requests: ranges.transfer.requests };
  }

  /** There must be an index, and all must be of the version that `ranges` reads. */
  static async open(target: Target, ranges: Ranges, indexes: readonly Index[], pool: Pool): Promise<Relation> {
    const relation = new IndexedRelation(target, ranges, indexes, pool);
    // Splits are asked for without waiting.
    if (relation.local) await relation.#open();
    return relation;
  }

  /** A URL's ranges and its download are counted together already. */
  get transfer(): Transfer {
    const { transfer, size } = this.#ranges;
    return this.local
      ? { ...transfer, bytes: Math.min(size, transfer.bytes + (this.#file?.transfer.bytes ?? 0)) }
      : transfer;
  }

  get methods(): Relation['methods'] {
    const [all, fetched] = [this.transfer, this.#fetched];
    return [
      { name: 'index', transfer: fetched },
      { name: 'scan', transfer: { bytes: all.bytes - fetched.bytes, requests: all.requests - fetched.requests } },
    ];
  }

  accepts(filter: SourceFilter): boolean {
    return this.#indexes.some(({ key }) => key.some((field) => applies(filter, field)));
  }

  detected(column: string): Index['detected'][number] {
    return this.#detected[this.columns.findIndex(({ name }) => name === column)] ?? { spelling: '', layout: '' };
  }

  splits(request: ScanRequest, signal: AbortSignal): SplitScan | undefined {
    if (this.#file === undefined || this.#choose(request) !== undefined) return undefined;
    return splitScan(this.#file, request, this.#target.context.host.parallelism, signal);
  }

  async *scan(request: ScanRequest, signal: AbortSignal): AsyncGenerator<Batch | Coverage> {
    const { name, fired } = this.#target.context;
    const memory = new Memory(this.#pool);
    try {
      const access = this.#choose(request);
      const entries = access && (await this.#read(access, memory, signal));
      if (access === undefined || entries === undefined) {
        memory.release();
        await unlessAborted(this.#open(), signal);
        return yield* (this.#file as FileRelation).scan(request, signal);
      }
      fired('index', describe(access));
      for (const batch of entries.batches) {
        await this.#pause(signal);
        if (batch.length === 0) continue;
        if (access.covered) yield batch.pick(request.columns.map((column) => entries.names.indexOf(column)));
        else yield* this.#fetch(batch, request, signal);
      }
      if (this.#ranges.plainFile?.changed() === true) throw fileChanged();
      yield COVERED;
    } catch (error) {
      // The layout fitted every record when the index was made.
      throw blamed(error instanceof SchemaChange ? fileChanged() : error, name);
    } finally {
      memory.release();
    }
  }

  #choose(request: ScanRequest): Access | undefined {
    if (!this.#choices.has(request))
      this.#choices.set(
        request,
        this.#unlessDamaged(() => chooseAccess(this.#indexes, request, this.#ranges)),
      );
    return this.#choices.get(request);
  }

  async #read(access: Access, memory: Memory, signal: AbortSignal): Promise<Entries | undefined> {
    const reading = readEntries(access, memory);
    for (let steps = 1; ; steps++) {
      const step = this.#unlessDamaged(() => reading.next());
      if (step?.done !== false) return step?.value;
      if (steps % STEPS_PER_BREATH === 0) await this.#pause(signal);
    }
  }

  async *#fetch(entries: Batch, { columns, limit }: ScanRequest, signal: AbortSignal): AsyncGenerator<Batch> {
    const ranges = this.#ranges;
    const decoder = createDecoder(this.#layout, columns, false);
    for (const { stretches, rows } of portionsOf(entries, this.#target.context.sizes.batchBytes, limit)) {
      const { bytes, requests } = ranges.transfer;
      await unlessAborted(ranges.load(stretches), signal);
      this.#fetched = {
        bytes: this.#fetched.bytes + ranges.transfer.bytes - bytes,
        requests: this.#fetched.requests + ranges.transfer.requests - requests,
      };
      const batch = decodeStretches(this.#layout, decoder, stretches, (into, position) => ranges.read(into, position));
      if (batch?.length !== rows) throw fileChanged();
      yield batch;
    }
  }

  /** Opens the file itself, as if all of it had been sampled. */
  #open(): Promise<void> {
    const { file, context } = this.#target;
    return (this.#opening ??= file.stream().then(async (resource) => {
      const { input } = resource;
      await input.wait(this.#layout.start, context.signal);
      if (input.size < this.#layout.start || !isSameDownload(this.#ranges, resource))
        throw input.failure ?? fileChanged();
      const recordBytes = this.#ranges.size / Math.max(this.estimatedRows, 1);
      const sample = { kind: 'sniffed', layout: this.#layout, examples: [], recordBytes, whole: true } as const;
      this.#file = new FileRelation(resource, sample, context.sizes, context);
    }));
  }

  #unlessDamaged<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
      this.#target.context.fired('index', `scanning, since an index cannot be used: ${error.message}`);
      this.#indexes = [];
      return undefined;
    }
  }

  async #pause(signal: AbortSignal): Promise<void> {
    const { host, signal: ending } = this.#target.context;
    await host.clock.breathe();
    signal.throwIfAborted();
    ending.throwIfAborted();
  }
}

/** Cuts entries into what is fetched at once, with neighbouring records in one stretch. Under a limit the first is small. */
function* portionsOf(
  entries: Batch,
  mostBytes: number,
  limit = Infinity,
): Generator<{ stretches: ByteRange[]; rows: number }> {
  const [starts, lengths] = [startsOf(entries), (entries.column(1) as NumberVector).values];
  for (let i = 0, mostRows = Math.max(limit, 1); i < starts.length; mostRows *= 2) {
    const [first, stretches]: [number, { start: number; end: number }[]] = [i, []];
    for (let bytes = 0; i < starts.length && bytes < mostBytes && i - first < mostRows; bytes += lengths[i++]) {
      const last = stretches.at(-1);
      if (last?.end === starts[i]) last.end += lengths[i];
      else stretches.push({ start: starts[i], end: starts[i] + lengths[i] });
    }
    yield { stretches, rows: i - first };
  }
}
