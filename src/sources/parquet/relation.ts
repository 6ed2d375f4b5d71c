import {
  COVERED,
  type Coverage,
  type Relation,
  type ScanRequest,
  type SourceContext,
  type SourceFilter,
  type Transfer,
} from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { EddylineError } from '../../data/errors.ts';
import type { Field } from '../../data/types.ts';
import { withUniqueNames } from '../../data/unique-names.ts';
import { loadCodecs, type Codecs } from '../../formats/columnar/codecs.ts';
import { inColumn, Starved, TooFine } from '../../formats/columnar/damage.ts';
import type { Nanoseconds } from '../../formats/columnar/scalar.ts';
import type { Footer, SchemaNode } from '../../formats/parquet/footer.ts';
import type { ReadBytes } from '../../formats/parquet/pages.ts';
import { GroupReader, type Column, type GroupPart } from '../../formats/parquet/row-group.ts';
import { leavesOf, shapeOf, typeOf, type Shape } from '../../formats/parquet/schema.ts';
import { canPrune, rejects, showsNanoseconds } from '../../formats/parquet/statistics.ts';
import { fileChanged } from '../../io/input.ts';
import type { Ranges } from '../../io/ranges.ts';
import { unlessAborted } from '../../io/unless-aborted.ts';
import { blamed } from '../blame.ts';
import { FineTimes } from '../fine-times.ts';
import type { SplitScan, Splittable } from '../split-scan.ts';
import { Prefetcher, rangesOf, runsOf, type Run } from './runs.ts';
import { codecsIn, reusing, type GroupReceipt, type GroupSplit } from './split.ts';

/** A split's rows are held until it is done, so a larger row group is streamed on the main thread instead. */
const MAX_SPLIT_ROWS = 1.2e6;
const MAX_SPLIT_BYTES = 256 << 20;
/** About as much work as a split of a CSV file. */
const SPLIT_VALUES = 500_000;
/** How much of each column a query with a limit fetches first. */
const FIRST_BYTES = 64 << 10;

export class ParquetRelation implements Relation, Splittable {
  readonly local: boolean;
  readonly transfer: Transfer;
  readonly estimatedRows: number;
  readonly #file: Ranges;
  readonly #footer: Footer;
  readonly #context: SourceContext;
  readonly #nodes: ReadonlyMap<string, SchemaNode>;
  readonly #fine: FineTimes;
  #columns: readonly Field[];

  constructor(file: Ranges, footer: Footer, nanoseconds: Nanoseconds | undefined, context: SourceContext) {
    this.local = file.local;
    this.transfer = file.transfer;
    this.estimatedRows = footer.groups.reduce((sum, { rows }) => sum + rows, 0);
    this.#file = file;
    this.#footer = footer;
    this.#context = context;
    this.#nodes = new Map(withUniqueNames(footer.columns).map(({ name }, i) => [name, footer.columns[i]]));
    this.#fine = new FineTimes(context.name, nanoseconds);
    for (const [name, node] of nanoseconds === undefined ? this.#nodes : [])
      if (showsNanoseconds(node, footer)) this.#fine.note(name, 1);
    this.#columns = this.#fields();
  }

  get columns(): readonly Field[] {
    return this.#columns;
  }

  accepts({ column, type }: SourceFilter): boolean {
    const shape = this.#nodes.has(column) ? this.#shape(column) : undefined;
    return shape?.kind === 'scalar' && canPrune(shape.node, shape.scalar, type);
  }

  scan(request: ScanRequest, signal: AbortSignal): AsyncIterable<Batch | Coverage> {
    // Not in the generator, which starts only when it is first read: a column may have widened by then.
    return this.#scan(this.#select(request), request.limit !== undefined, signal);
  }

  async *#scan({ columns, parts }: Selection, limited: boolean, signal: AbortSignal): AsyncGenerator<Batch | Coverage> {
    const runs = limited ? parts.map((part) => [part]) : runsOf(parts, this.local);
    const prefetcher = new Prefetcher(this.#file, runs, limited);
    const read = reusing(this.#file);
    let rows = 0;
    try {
      const codecs = await loadCodecs(codecsIn(parts));
      for (const [index, run] of runs.entries()) {
        const sparing = limited && index === 0 && !this.local;
        if (!sparing) await unlessAborted(prefetcher.pending(index), signal);
        for (const part of run) {
          const batches = sparing
            ? this.#sparingly(columns, part, read, codecs)
            : new GroupReader(columns, part, read, codecs);
          for await (const batch of batches) {
            rows += batch.length;
            yield batch;
            signal.throwIfAborted();
            this.#context.signal.throwIfAborted();
          }
        }
      }
    } catch (error) {
      this.#fail(error, rows);
    }
    this.#checkUnchanged();
    yield COVERED;
  }

  /** Fetches only the start of each chunk. When that runs out it fetches four times as much, and begins again. */
  async *#sparingly(
    columns: readonly Column[],
    part: GroupPart,
    read: ReadBytes,
    codecs: Codecs,
  ): AsyncGenerator<Batch> {
    for (let [size, given] = [FIRST_BYTES, 0]; ; size *= 4) {
      const heads = rangesOf([part]).map(({ start, end }) => ({ start, end: Math.min(end, start + size) }));
      await this.#file.load(heads);
      const readHead: ReadBytes = (position, length) => {
        if (heads.some(({ start, end }) => position >= start && position + length <= end))
          return read(position, length);
        throw new Starved();
      };
      let seen = 0;
      try {
        for (const batch of new GroupReader(columns, part, readHead, codecs)) {
          if (++seen <= given) continue;
          given++;
          yield batch;
        }
        return;
      } catch (error) {
        if (!(error instanceof Starved)) throw error;
      }
    }
  }

  splits(request: ScanRequest, signal: AbortSignal): SplitScan | undefined {
    const { columns, parts } = this.#select(request);
    const runs = runsOf(parts, this.local);
    const chunks = parts.flatMap((part) => [...part.chunks.values()]);
    const work = chunks.reduce((sum, { values }) => sum + values, 0) / SPLIT_VALUES;
    if (request.limit !== undefined || runs.length < 2 || work < 1 || parts.some(isTooLarge)) return undefined;
    const prefetcher = new Prefetcher(this.#file, runs, false);
    let rows = 0;
    return {
      count: runs.length,
      work,
      pending: (index) => {
        const load = prefetcher.pending(index);
        const waiting = load && unlessAborted(load, signal).catch((error: unknown) => this.#fail(error, rows));
        waiting?.catch(() => {});
        return waiting;
      },
      split: (index) => ({ format: 'parquet', index, columns, run: runs[index], from: this.#origin(runs[index]) }),
      accept: (receipt) => {
        const { index, tooFine, error } = receipt as GroupReceipt;
        rows += receipt.rows;
        if (tooFine !== undefined) this.#fail(Object.assign(new TooFine(), { column: tooFine }), rows);
        if (error !== undefined) this.#fail(new EddylineError(error.code, error.message, error), rows);
        if (index === runs.length - 1) this.#checkUnchanged();
        return undefined;
      },
    };
  }

  /** Another thread can open a plain file for itself. Any other bytes are sent to it. */
  #origin(run: Run): GroupSplit['from'] {
    const { plainFile, size } = this.#file;
    if (plainFile !== undefined) return { path: plainFile.path, size };
    return rangesOf(run).map(({ start, end }) => {
      const bytes = new Uint8Array(end - start);
      this.#file.read(bytes, start);
      return { start, bytes };
    });
  }

  #select({ columns: names, filters = [] }: ScanRequest): Selection {
    const columns = names.map((name) => this.#column(name));
    const leaves = columns.flatMap(({ node }) => leavesOf(node)).map(({ leaf }) => leaf as number);
    let { groups } = this.#footer;
    for (const filter of filters.filter((each) => this.accepts(each))) {
      const { node, scalar } = this.#shape(filter.column) as Shape & { kind: 'scalar' };
      groups = groups.filter((group) => !rejects(filter, node, scalar, group, this.#footer));
    }
    const parts = groups.map(({ rows, chunks }) => ({
      rows,
      chunks: new Map(leaves.map((leaf) => [leaf, chunks[leaf]])),
    }));
    return { columns, parts };
  }

  #column(name: string): Column {
    return { name, node: this.#nodes.get(name) as SchemaNode, nanoseconds: this.#fine.modeOf(name) };
  }

  #shape(name: string): Shape {
    const { node, nanoseconds } = this.#column(name);
    return inColumn(name, () => shapeOf(node, nanoseconds));
  }

  #fields(): Field[] {
    return [...this.#nodes.keys()].map((name) => this.#fine.explained({ name, ...typeOf(this.#shape(name)) }));
  }

  /** Throws for what stopped a scan after this many rows. */
  #fail(error: unknown, rows: number): never {
    this.#checkUnchanged();
    if (!(error instanceof TooFine)) throw blamed(error, this.#context.name);
    this.#fine.note(error.column, rows + 1);
    this.#columns = this.#fields();
    throw this.#fine.change(error.column, this.#columns);
  }

  #checkUnchanged(): void {
    this.#context.signal.throwIfAborted();
    if (this.#file.plainFile?.changed() === true) throw blamed(fileChanged(), this.#context.name);
  }
}

/** The columns that a scan wants, and the row groups that its filters leave. */
interface Selection {
  readonly columns: readonly Column[];
  readonly parts: readonly GroupPart[];
}

function isTooLarge({ rows, chunks }: GroupPart): boolean {
  const bytes = [...chunks.values()].reduce((sum, { inflatedBytes }) => sum + inflatedBytes, 0);
  return rows > MAX_SPLIT_ROWS || bytes > MAX_SPLIT_BYTES;
}
