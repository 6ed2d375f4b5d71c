/**
 * Passes key filters to a source, as a list of keys or else as their range.
 *
 * They are best known before the scan begins, and a remote one waits a moment for them. Later, the scan is begun again
 * with them, if that looks shorter than going on and the rows already delivered can be told from the rest.
 */
import type { Relation, ScanRequest, SourceFilter } from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { rowsIn } from '../../data/concatenate.ts';
import { counted } from '../../data/counted.ts';
import type { Type } from '../../data/types.ts';
import { comparatorOf } from '../../data/value.ts';
import { rowRange, valuesOf } from '../../data/vector.ts';
import type { Column } from '../../expr/expression.ts';
import type { Scan } from '../../plan/plan.ts';
import { NO_ROW } from '../../storage/hash-index.ts';
import { KeyTable } from '../../storage/key-table.ts';
import type { Context } from '../operator.ts';
import type { KeySet } from './key-set.ts';

/** Long enough for a small input that has already arrived to be taken in. */
const GRACE_MS = 100;
/** A scan that has delivered more than this is not begun again. */
const MAX_DELIVERED_ROWS = 100_000;

/** When a scan was narrowed, and by which of its key filters. */
export interface Narrowed {
  readonly records: number;
  readonly by: readonly number[];
}

interface Offer {
  readonly set: KeySet;
  readonly column: Column;
  considered: boolean;
}

export class Narrowing {
  /** With the table's key among its columns. */
  request: ScanRequest;
  /** It happens once at most. */
  narrowed: Narrowed | undefined;
  readonly #scan: Scan;
  readonly #relation: Relation;
  readonly #context: Context;
  readonly #offers: readonly Offer[];
  /** Where the table's key stands in a batch. Empty if it has none. */
  readonly #identity: readonly number[];
  readonly #identityTypes: readonly Type[];
  readonly #graceEnd: number;
  /** The first records, while the scan may yet be begun again. It cannot be once any have gone in without being kept. */
  #delivered: Batch[] = [];
  #kept = 0;
  /** The keys of the rows that matter, among those delivered before the scan was begun again. */
  #repeats: KeyTable | undefined;

  constructor(scan: Scan, request: ScanRequest, relation: Relation, context: Context) {
    this.#scan = scan;
    this.#relation = relation;
    this.#context = context;
    this.#offers = (scan.keyFilters ?? []).map(({ keys, columns: [column] }) => ({
      set: context.keySets?.get(keys) as KeySet,
      column,
      considered: false,
    }));
    const known = relation.columns.filter(({ name }) => relation.key?.includes(name));
    const key = relation.local !== true && known.length === relation.key?.length ? known : [];
    const columns = [...new Set([...request.columns, ...key.map(({ name }) => name)])];
    this.request = { ...request, columns };
    this.#identity = key.map(({ name }) => columns.indexOf(name));
    this.#identityTypes = key.map(({ type }) => type);
    this.#graceEnd = relation.local === true ? -Infinity : context.now() + GRACE_MS;
  }

  /** The time before which the scan should not go on. A replay must be narrowed just where its original was. */
  heldUntil(records: number, replay: { readonly narrowed?: Narrowed } | undefined): number {
    if (this.narrowed !== undefined) return -Infinity;
    const waits = ({ set }: Offer): boolean => !set.complete && set.values !== undefined;
    if (replay === undefined) return records === 0 && this.#offers.some(waits) ? this.#graceEnd : -Infinity;
    return this.#replayed(records, replay.narrowed).some(waits) ? Infinity : -Infinity;
  }

  /** Changes `request` if now is the time, and returns whether it has. */
  narrow(records: number, replay: { readonly narrowed?: Narrowed } | undefined): boolean {
    if (this.narrowed !== undefined || records !== this.#kept) return false;
    const due = replay === undefined ? this.#offers : this.#replayed(records, replay.narrowed);
    const ready = due.filter(({ set, considered }) => set.complete && set.values !== undefined && !considered);
    for (const offer of ready) offer.considered = true;
    const usable = ready
      .map((offer) => ({ offer, filters: this.#filtersOf(offer) }))
      .filter(({ filters }) => filters.length > 0);
    const listed = usable.find(({ filters }) => filters[0].operator === '=');
    if (usable.length === 0) return false;
    if (records > 0 && (listed === undefined || !this.#prepareRestart(listed.offer, records, replay !== undefined)))
      return false;

    const filters = usable.flatMap((each) => each.filters);
    this.request = { ...this.request, filters: [...(this.request.filters ?? []), ...filters] };
    this.narrowed = { records, by: usable.map(({ offer }) => this.#offers.indexOf(offer)) };
    this.#delivered = [];
    const what = usable.map(({ filters: [{ operator, values, column }] }) =>
      operator === '=' ? `${counted(values.length, 'value')} of ${column}` : `a range of ${column}`,
    );
    const again = records === 0 ? '' : ` again, after ${counted(records, 'record')},`;
    this.#context.fired?.('key filter', `${this.#scan.name} is asked${again} for only ${what.join(' and ')}`);
    return true;
  }

  /** True if no row can match, so that there is nothing to ask for. */
  get isEmpty(): boolean {
    return this.request.filters?.some(({ values }) => values.length === 0) ?? false;
  }

  /** Takes each batch on its way in, and leaves out the rows that have gone in before. */
  fresh(batch: Batch): Batch {
    const open = this.narrowed === undefined && this.#offers.some(({ considered }) => !considered);
    if (open && this.#relation.local !== true && this.#kept < MAX_DELIVERED_ROWS) {
      this.#delivered.push(batch);
      this.#kept += batch.length;
    } else this.#delivered = [];
    const ids = this.#repeats?.find(batch.pick(this.#identity));
    return ids === undefined ? batch : batch.take(rowRange(0, batch.length).filter((row) => ids[row] === NO_ROW));
  }

  #replayed(records: number, narrowed: Narrowed | undefined): Offer[] {
    return this.#offers.filter(
      (_, i) => narrowed !== undefined && records >= narrowed.records && narrowed.by.includes(i),
    );
  }

  #filtersOf({ set, column: { name: column } }: Offer): SourceFilter[] {
    const [{ type }] = set.plan.key;
    const { rows } = set.values as KeyTable;
    const values = valuesOf(type, rows.read(rowRange(0, rows.size)).column(0)).filter((value) => value !== null);
    const accepted = (filter: SourceFilter): boolean => this.#relation.accepts?.(filter) === true;
    const list: SourceFilter = { column, operator: '=', type, values, derived: true };
    if (values.length === 0 || accepted(list)) return [list];
    // A server need not order text as we do.
    if (type === 'text') return [];
    const sorted = values.toSorted(comparatorOf(type));
    const bounds: SourceFilter[] = [
      { ...list, operator: '>=', values: sorted.slice(0, 1) },
      { ...list, operator: '<=', values: sorted.slice(-1) },
    ];
    return bounds.filter(accepted);
  }

  /** Returns false if it is not worth it, or if rows could come twice. Rows that match no key may: they do not matter. */
  #prepareRestart({ set, column }: Offer, records: number, forced: boolean): boolean {
    const position = this.request.columns.indexOf(column.name);
    const matching = (column.type === 'unknown' ? [] : this.#delivered).map((batch) => {
      const ids = (set.values as KeyTable).find(batch.pick([position]));
      return batch.take(rowRange(0, batch.length).filter((row) => ids[row] !== NO_ROW));
    });
    const matches = rowsIn(matching);
    const total = Math.max(this.#relation.estimatedRows ?? 2 * records, records);
    if (!forced && (matches / records) * total > (total - records) / 2) return false;
    if (matches === 0) return true;
    if (this.#identity.length === 0) return false;
    const keys = matching.map((batch) => batch.pick(this.#identity));
    if (keys.some((batch) => batch.columns().some(({ nulls }) => nulls?.includes(1)))) return false;
    this.#repeats = new KeyTable(this.#identityTypes, this.#context.memory);
    for (const batch of keys) this.#repeats.add(batch);
    return true;
  }
}
