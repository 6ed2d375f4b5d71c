/** Many files as one table, their columns matched by name. */
import type { COMBINING_OPTIONS } from '../../catalog/formats/formats.ts';
import { COLUMNS, type Parsed } from '../../catalog/formats/option.ts';
import {
  type Coverage,
  type Relation,
  type ScanRequest,
  type SourceFilter,
  type Transfer,
} from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import type { Field, Type } from '../../data/types.ts';
import type { FileAddress } from '../../io/source-file.ts';
import { totalOf } from '../../io/transfers.ts';
import { blame } from '../blame.ts';
import type { Reading } from '../open-file.ts';
import type { ReadContext } from '../readers/reader.ts';
import { Siblings } from '../readers/siblings.ts';
import type { SplitScan } from '../split-scan.ts';
import { SetColumns } from './columns.ts';
import { inTurn, KEPT_OPEN, Member, Shelf } from './member.ts';
import { partitionColumns, type PathColumn } from './path-columns.ts';
import { SetScan, surveyAll, type Files } from './set-scan.ts';

/** A file's sample and splits are smaller than if it stood alone, since there are others to learn from and to share out. */
const SAMPLE_BYTES = 128 << 10;
const SPLIT_BYTES = 1 << 20;

/** How many files are opened ahead. Local ones gain only from inflating side by side. */
const AHEAD = { local: 2, remote: 16 };

type Detected = ReturnType<Required<Relation>['detected']>;

interface SetOptions extends Parsed<typeof COMBINING_OPTIONS> {
  readonly reading: Reading;
  /** What it took to find the files. */
  readonly listing: Transfer;
}

export class FileSet implements Relation, Files {
  readonly local: boolean;
  readonly schema: SetColumns;
  readonly siblings = new Siblings();
  readonly #context: ReadContext;
  readonly #members: readonly Member[];
  readonly #listing: Transfer;
  readonly #total = totalOf(() => [this.#listing, ...this.#members.map(({ transfer }) => transfer)]);
  readonly #declared: ReadonlyMap<string, Type>;
  /** The name that was asked for the column of file names. */
  readonly #filename: string | undefined;
  readonly #partitioned: boolean;
  /** Those that may have a column which is not yet known. */
  readonly #unsettled: Set<Member>;
  /** Those that some scan's filters have let through. */
  readonly #wanted = new Set<Member>();
  readonly #detected = new Map<string, Detected>();
  readonly #samples = { files: 0, blank: 0, estimated: 0, rows: 0 };
  /** Some file can use a filter to skip rows. */
  #filtersRows = false;

  /** Where a filter might rule files out, or there are too many downloads to hold, the scan opens them and not this. */
  static async open(...given: ConstructorParameters<typeof FileSet>): Promise<FileSet> {
    const set = new FileSet(...given);
    given[2].report?.(set.#total);
    if (!set.#partitioned) await set.sample(set.local ? set.#members : set.#members.slice(0, KEPT_OPEN));
    set.schema.publish();
    return set;
  }

  constructor(
    files: readonly { readonly address: FileAddress; readonly name: string }[],
    { reading, listing, filename, hivePartitioning }: SetOptions,
    context: ReadContext,
  ) {
    const { sizes, timeZone } = context;
    const names = files.map(({ name }) => name);
    this.#declared = COLUMNS.parse(reading.options.columns) ?? new Map();
    const partitions = hivePartitioning === true ? partitionColumns(names, this.#declared, timeZone) : [];
    this.#partitioned = partitions.length > 0;
    this.#filename = filename === true ? 'filename' : filename || undefined;
    const ofNames: PathColumn = { name: this.#filename ?? 'filename', type: 'text', hidden: !filename, values: names };
    const clash = partitions.some(({ name }) => name === ofNames.name);
    if (clash && filename) throw nameTaken(ofNames.name);
    this.schema = new SetColumns(filename === false || clash ? partitions : [ofNames, ...partitions], timeZone);

    const own = [...this.#declared].filter(([column]) => !partitions.some(({ name }) => name === column));
    // Parquet and Arrow have no such option, but their partitions may be declared.
    const { columns: _, ...others } = reading.options;
    const lessened = own.length === 0 ? others : { ...others, columns: Object.fromEntries(own) };
    const options = own.length < this.#declared.size ? lessened : reading.options;
    const smaller = {
      ...sizes,
      sampleBytes: Math.min(sizes.sampleBytes, SAMPLE_BYTES),
      splitBytes: Math.min(sizes.splitBytes, SPLIT_BYTES),
    };
    const shelf = new Shelf(
      { format: reading.format, options, partial: true },
      { ...context, sizes: smaller, siblings: this.siblings },
    );
    if (reading.partial === true) this.#declared = new Map();
    this.#members = files.map(({ name, address }, index) => new Member(index, name, address, shelf));
    this.#unsettled = new Set(this.#members);
    this.#listing = listing;
    this.#context = context;
    this.local = !this.#members.some(({ remote }) => remote);
  }

  get columns(): readonly Field[] {
    return this.schema.published;
  }

  get mayGrow(): boolean {
    return this.#unsettled.size > 0 || !this.schema.isPublished;
  }

  get blank(): boolean {
    return this.#samples.blank === this.#members.length;
  }

  get estimatedRows(): number | undefined {
    const { estimated, rows } = this.#samples;
    return estimated === 0 ? undefined : Math.round((rows / estimated) * (this.#wanted.size || this.#members.length));
  }

  get transfer(): Transfer {
    const wanted = this.#wanted.size > 0 ? [...this.#wanted] : this.#members;
    const size = wanted.reduce((sum, { transfer }) => sum + (transfer.totalBytes ?? NaN), this.#listing.bytes);
    return { ...this.#total, totalBytes: Number.isNaN(size) ? undefined : size };
  }

  get work(): number {
    return this.local ? (this.transfer.totalBytes ?? 0) / this.#context.sizes.splitBytes : 0;
  }

  /** As for the first file that has the column. */
  detected(column: string): Detected {
    return this.#detected.get(column) ?? { spelling: '', layout: '' };
  }

  /** One on a path's column rules files out. Any other is passed on to the files that can use it. */
  accepts({ column }: SourceFilter): boolean {
    return this.schema.isOfPath(column) || this.#filtersRows;
  }

  scan(request: ScanRequest, signal: AbortSignal): AsyncIterable<Batch | Coverage> {
    return this.parts(request, undefined, signal) as AsyncIterable<Batch | Coverage>;
  }

  /** As `scan`, but given a count of threads, large files come as splits, which must be read before the next part. */
  parts(
    request: ScanRequest,
    threads: number | undefined,
    signal: AbortSignal,
  ): AsyncIterable<Batch | Coverage | SplitScan> {
    const members = this.#members.filter(({ index }) => this.schema.admits(index, request.filters ?? []));
    for (const member of members) this.#wanted.add(member);
    return new SetScan(this, request, signal).parts(members, threads);
  }

  /** It may stop at the first change, even if told to wait: that is often all that the plan lacked. */
  async survey(wait: boolean): Promise<boolean> {
    const members = wait || this.#wanted.size === 0 ? this.#members : [...this.#wanted];
    for (const some of [members.slice(0, 1), members]) {
      await this.sample(some);
      if (wait && this.schema.publish()) return true;
    }
    const surveyed = wait || this.local ? members : [];
    for await (const [member, relation] of this.inTurn(surveyed)) {
      await (wait ? surveyAll(relation) : relation.survey?.(false));
      member.remember(relation);
      this.learn(member, relation);
    }
    return this.schema.publish();
  }

  /** With no file to sample, the first stands in, so that an empty answer has its columns. */
  async sample(members: readonly Member[], signal = this.#context.signal): Promise<void> {
    const some = members.length === 0 && this.#samples.files === 0 ? this.#members.slice(0, 1) : members;
    for await (const [member, relation] of this.inTurn(some.filter(({ sampled }) => !sampled))) {
      signal.throwIfAborted();
      this.learn(member, relation);
    }
  }

  /** Adds what an open file has shown so far. */
  learn(member: Member, relation: Relation): void {
    const { columns, estimatedRows } = relation;
    if (columns.some(({ name }) => name === this.#filename))
      throw blame(nameTaken(this.#filename as string), member.name);
    this.schema.learn(relation);
    if (relation.detected !== undefined)
      for (const { name } of columns) if (!this.#detected.has(name)) this.#detected.set(name, relation.detected(name));
    if (!member.sampled) {
      const samples = this.#samples;
      samples.files++;
      samples.blank += Number(relation.blank === true);
      samples.estimated += Number(estimatedRows !== undefined);
      samples.rows += estimatedRows ?? 0;
      this.#filtersRows ||= relation.accepts !== undefined;
    }
    member.sampled = true;
    if (relation.mayGrow !== true && this.#unsettled.delete(member) && this.#unsettled.size === 0)
      this.schema.requireAll(this.#declared.keys());
  }

  inTurn(members: readonly Member[], ahead = this.local ? AHEAD.local : AHEAD.remote): ReturnType<typeof inTurn> {
    return inTurn(members, ahead, this.#context.host.clock);
  }
}

function nameTaken(name: string): EddylineError {
  return new EddylineError(SqlState.duplicateColumn, `there is already a column "${name}"`, {
    hint: "Give the column of file names another name, as in filename => 'source_file'.",
  });
}
