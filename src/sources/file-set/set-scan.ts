import { COVERED, SchemaChange, type Coverage, type Relation, type ScanRequest } from '../../catalog/source.ts';
import { Batch } from '../../data/batch.ts';
import type { Field } from '../../data/types.ts';
import { blamed, naming } from '../blame.ts';
import { keepSpelling } from '../combine.ts';
import type { Siblings } from '../readers/siblings.ts';
import { splitScan, type SplitScan } from '../split-scan.ts';
import { chained, type Link } from './chain.ts';
import type { SetColumns } from './columns.ts';
import { KEPT_OPEN, type Member } from './member.ts';
import { shaped, type Shape } from './shape.ts';

/** What a scan needs of its set. */
export interface Files {
  readonly local: boolean;
  readonly schema: SetColumns;
  readonly siblings: Siblings;
  /** The size of the set, in the splits of a text file that stands alone. */
  readonly work: number;
  sample(members: readonly Member[], signal: AbortSignal): Promise<void>;
  learn(member: Member, relation: Relation): void;
  inTurn(members: readonly Member[], ahead?: number): AsyncIterable<[Member, Relation]>;
}

const DECLARE = 'Declare it with the columns option.';
/** How many files are opened ahead for a query that may stop early. */
const AHEAD_OF_LIMIT = 2;

/** One pass over some of a set's files, in order. A file's surprise is the plan's only if it changes the set's columns. */
export class SetScan {
  readonly #files: Files;
  readonly #request: ScanRequest;
  readonly #signal: AbortSignal;
  readonly #planned: readonly Field[];
  readonly #to: readonly Field[];

  constructor(files: Files, request: ScanRequest, signal: AbortSignal) {
    this.#files = files;
    this.#request = request;
    this.#signal = signal;
    this.#planned = files.schema.published;
    const byName = new Map(this.#planned.map((field) => [field.name, field]));
    this.#to = request.columns.map((name) => byName.get(name) as Field);
  }

  async *parts(members: readonly Member[], threads: number | undefined): AsyncGenerator<Batch | Coverage | SplitScan> {
    const files = this.#files;
    await this.#sampleAhead(members);
    const chain: (Link & { readonly member: Member })[] = [];
    const release = (): void => chain.splice(0).forEach(({ member }) => member.release());
    try {
      const ahead = this.#request.limit === undefined ? undefined : AHEAD_OF_LIMIT;
      for await (const [member, relation] of files.inTurn(members, ahead)) {
        if (this.#mayHide(relation)) await surveyAll(relation);
        const { shape, request } = this.#prepare(member, relation);
        files.schema.ordered = member.scanned = true;
        const scan = threads === undefined ? undefined : splitScan(relation, request, threads, this.#signal);
        if (scan !== undefined) {
          void member.acquire();
          chain.push({ member, scan, shape, failed: (error) => this.#failed(member, relation, error) });
          if (files.local && chain.length < KEPT_OPEN) continue;
        }
        if (chain.length > 0) yield chained([...chain], files.work);
        release();
        if (scan === undefined) yield* this.#batches(member, relation);
      }
      if (chain.length > 0) yield chained([...chain], files.work);
    } finally {
      release();
    }
    files.siblings.confirm();
    yield COVERED;
  }

  /** Columns that are learnt before the first row cost a new plan and nothing else. Later, `*` may have been printed. */
  async #sampleAhead(members: readonly Member[]): Promise<void> {
    const { watchNewColumns, limit } = this.#request;
    const files = this.#files;
    if (members.length === 0 && !watchNewColumns) return;
    await files.sample(files.local ? members : members.slice(0, KEPT_OPEN), this.#signal);
    // A query that only names its columns may now know them all, and watch no longer.
    this.#check(1, DECLARE);
    if (!watchNewColumns || limit !== undefined) return;
    await files.sample(members, this.#signal);
    this.#check(1, DECLARE);
  }

  /** A scan does not watch for a hidden column, such as a field of the rows' ancestor that comes after them. */
  #mayHide({ mayGrow, columns }: Relation): boolean {
    const lacks = ({ name }: Field): boolean =>
      !this.#files.schema.isOfPath(name) && !columns.some((own) => own.name === name);
    return mayGrow === true && this.#to.some((field) => field.hidden === true && lacks(field));
  }

  /** `line` is where the file showed what it now does. */
  #prepare(member: Member, relation: Relation, line = 1): { shape: Shape; request: ScanRequest } {
    this.#signal.throwIfAborted();
    this.#files.learn(member, relation);
    this.#check(line, `That is in ${member.name}. ${DECLARE}`);
    this.#files.schema.doubts.settle(relation);
    keepSpelling(relation, this.#to);
    const shape = this.#files.schema.shape(member.index, relation.columns, this.#to);
    const { from, constants, to } = shape;
    const isOwn = (column: string): boolean =>
      from.some(({ name, type }) => name === column && to.some((field) => field.name === name && field.type === type));
    const request = {
      columns: from.map(({ name }) => name),
      // A column that only other files have shown may yet turn up in this one.
      watchNewColumns: this.#request.watchNewColumns || from.length + constants.length < to.length,
      filters: this.#request.filters?.filter((filter) => isOwn(filter.column) && relation.accepts?.(filter)),
      limit: this.#request.limit,
    };
    return { shape, request };
  }

  #check(line: number, hint: string): void {
    const { schema } = this.#files;
    const column = schema.surprise(this.#planned, this.#request.columns, this.#request.watchNewColumns);
    if (column === undefined) return;
    schema.publish();
    throw new SchemaChange(column, line, hint);
  }

  /** After a surprise that the set's columns already allow for, the file is read again past the rows that were given. */
  async *#batches(member: Member, relation: Relation): AsyncGenerator<Batch> {
    let given = 0;
    for (let [surprises, line] = [0, 1]; ; surprises++) {
      const { shape, request } = this.#prepare(member, relation, line);
      let read = 0;
      try {
        for await (const item of relation.scan?.(request, this.#signal) ?? []) {
          if (!(item instanceof Batch)) return this.#files.learn(member, relation);
          const seen = Math.max(given - read, 0);
          given = Math.max(given, (read += item.length));
          if (seen < item.length) yield naming(member.name, () => shaped(item.slice(seen, item.length), shape));
        }
      } catch (error) {
        this.#signal.throwIfAborted();
        if (!(error instanceof SchemaChange)) return member.lose(blamed(error, member.name));
        ({ line } = error);
      }
      // A sparse file could surprise once for each column.
      if (surprises > 0) await relation.survey?.(false);
      member.remember(relation);
    }
  }

  /** Splits cannot be begun again in mid-scan, so any surprise in one calls for a new plan. */
  #failed(member: Member, relation: Relation, error: unknown): unknown {
    if (!(error instanceof SchemaChange)) return error;
    member.remember(relation);
    this.#files.learn(member, relation);
    this.#files.schema.publish();
    return new SchemaChange(error.column, error.line, `That is in ${member.name}. ${DECLARE}`);
  }
}

/** A relation may end its survey at the first change. */
export async function surveyAll(relation: Relation): Promise<void> {
  while ((await relation.survey?.(true)) === true);
}
