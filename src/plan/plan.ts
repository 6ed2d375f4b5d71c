/**
 * Plans: immutable plain data. Only filters, projections, join conditions and table functions hold expressions;
 * every other operator names columns that a projection below it has computed.
 */
import type { SourceFilter } from '../catalog/source.ts';
import type { Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import type { Column, Expr } from '../expr/expression.ts';
import type { Frame } from '../sql/ast.ts';

export type Plan =
  | Scan
  | Values
  | Shared
  | Input
  | Filter
  | Project
  | Expand
  | Join
  | Eddy
  | Lookup
  | Keys
  | Competition
  | Reducer
  | Aggregate
  | Window
  | Sort
  | Limit
  | Union
  | Recursive
  | Reevaluate;

export interface Program {
  readonly root: Plan;
  /** Subplans that run once for several readers. */
  readonly shared: ReadonlyMap<number, Plan>;
}

/** One mention of a table. Its columns bear the source's names for them. */
export interface Scan {
  readonly kind: 'scan';
  /** Tells the mentions in a query apart, and is the same when the query is planned again. */
  readonly ordinal: number;
  /** The key of the opened relation. */
  readonly table: string;
  readonly name: string;
  readonly columns: readonly Column[];
  readonly estimatedRows: number;
  /** Offered to the source: see ScanRequest. */
  readonly filters?: readonly SourceFilter[];
  readonly anyOf?: readonly (readonly SourceFilter[])[];
  readonly limit?: number;
  /** Offered too, each on one column, once its keys are all known. */
  readonly keyFilters?: readonly KeyFilter[];
}

export interface Values {
  readonly kind: 'values';
  readonly columns: readonly Column[];
  readonly rows: readonly (readonly Value[])[];
}

/** Some of the columns of one of the program's shared subplans. */
export interface Shared {
  readonly kind: 'shared';
  readonly id: number;
  readonly columns: readonly Column[];
}

/** Rows that an enclosing Recursive or Reevaluate supplies. */
export interface Input {
  readonly kind: 'input';
  readonly id: number;
  readonly columns: readonly Column[];
}

export interface Filter {
  readonly kind: 'filter';
  readonly input: Plan;
  readonly tests: readonly Expr[];
  /** They only save work, and so are applied only once their keys are all known, and while they pay. */
  readonly keyFilters?: readonly KeyFilter[];
}

/** exprs[i] gives columns[i]. A column that is passed through keeps its id. */
export interface Project {
  readonly kind: 'project';
  readonly input: Plan;
  readonly columns: readonly Column[];
  readonly exprs: readonly Expr[];
}

/** Pairs each row with the rows that table functions give for it. Several run side by side, padded with NULLs. */
export interface Expand {
  readonly kind: 'expand';
  readonly input: Plan;
  readonly calls: readonly TableCall[];
  readonly ordinality?: Column;
}

export interface TableCall {
  readonly name: string;
  readonly key: string;
  readonly args: readonly Expr[];
  readonly columns: readonly Column[];
}

/**
 * Until decorrelation, `right` may read the columns of `left`. Inner joins are gathered into eddies, so only the
 * other types are run, outside a Lookup. A mark join gives every left row, with whether it has a match.
 */
export interface Join {
  readonly kind: 'join';
  readonly type: 'inner' | 'left' | 'full' | 'semi' | 'anti' | 'mark';
  readonly left: Plan;
  readonly right: Plan;
  /** Each has a column of `left` and then one of `right`. */
  readonly keys: readonly JoinKey[];
  readonly tests: readonly Expr[];
  readonly mark?: Column;
}

/** Columns of different inputs that must all be equal. */
export interface JoinKey {
  readonly columns: readonly Column[];
  readonly nullsMatch: boolean;
}

/** An inner join of any number of inputs, in no set order. None of its tests can throw. */
export interface Eddy {
  readonly kind: 'eddy';
  readonly inputs: readonly Plan[];
  readonly keys: readonly JoinKey[];
  readonly tests: readonly Expr[];
}

/**
 * Asks a table for the rows with each key in its input, and joins the two as a Join of that type would. The type
 * `table` gives just the rows fetched, and `input` just the input's, each once its key is covered.
 */
export interface Lookup extends Pick<Join, 'keys' | 'tests' | 'mark'> {
  readonly kind: 'lookup';
  readonly type: Join['type'] | 'table' | 'input';
  readonly input: Plan;
  readonly scan: Scan;
  /** Which of the relation's look-ups, and the input's columns that hold what it needs. */
  readonly method: number;
  readonly key: readonly Column[];
  /** The scan, under any filters and projections. It is no input: this node runs it on each reply. */
  readonly table: Plan;
}

/** Passes its input on to a join, and collects the values of a key for the scans on the join's other side. */
export interface Keys {
  readonly kind: 'keys';
  readonly id: number;
  readonly input: Plan;
  readonly key: readonly Column[];
  /** Up to this many distinct keys are kept as values, for sources. Hashes are enough for a Filter. */
  readonly listed: number;
}

/** A row matters only if its values in `columns` are among those that a Keys node collects. */
export interface KeyFilter {
  readonly keys: number;
  readonly columns: readonly Column[];
}

/** A table that has both a scan and a look-up. Gives all its rows that have the wanted keys, and perhaps others. */
export interface Competition {
  readonly kind: 'competition';
  readonly input: Scan;
  readonly method: number;
  /** The scan's columns that the look-up needs, and the types that the wanted keys have. */
  readonly key: readonly Column[];
  readonly types: readonly Type[];
  /** The Keys node, unless the keys are all constants. */
  readonly keys?: number;
  /** For each column of the key, its place in that node's, or else constants. */
  readonly values: readonly (number | readonly Value[])[];
  /** How many keys to expect, if they will all come at the end. */
  readonly lateKeys: number;
  /** No two rows have the same key. */
  readonly unique: boolean;
}

/** A semi-join reducer. It tries the look-ups above it in the order that proves best, and passes the rows that all keep. */
export interface Reducer {
  readonly kind: 'reducer';
  readonly input: Plan;
  readonly steps: readonly Lookup[];
}

/** With no calls it is DISTINCT. With no keys it gives exactly one row. */
export interface Aggregate {
  readonly kind: 'aggregate';
  readonly input: Plan;
  readonly keys: readonly Column[];
  readonly calls: readonly AggregateCall[];
}

export interface AggregateCall {
  readonly column: Column;
  readonly name: string;
  readonly key: string;
  readonly args: readonly Column[];
  readonly distinct?: boolean;
  readonly filter?: Column;
  readonly order: readonly SortKey[];
}

export interface Window {
  readonly kind: 'window';
  readonly input: Plan;
  readonly partition: readonly Column[];
  readonly order: readonly SortKey[];
  readonly calls: readonly WindowCall[];
}

export interface WindowCall {
  readonly column: Column;
  readonly name: string;
  readonly key: string;
  readonly args: readonly Column[];
  readonly filter?: Column;
  readonly frame: Frame<number | RangeEdge>;
}

/** Where a RANGE frame stops: the sort key, and that key moved by the offset, in one type. */
export interface RangeEdge {
  readonly key: Column;
  readonly edge: Column;
}

export interface SortKey {
  readonly column: Column;
  readonly descending: boolean;
  readonly nullsFirst: boolean;
}

export interface RowRange {
  readonly offset: number;
  /** Infinity for all the rest. */
  readonly count: number;
}

export const ALL_ROWS: RowRange = { offset: 0, count: Infinity };

/** With a finite count it is a top-k. */
export interface Sort extends RowRange {
  readonly kind: 'sort';
  readonly input: Plan;
  readonly keys: readonly SortKey[];
}

export interface Limit extends RowRange {
  readonly kind: 'limit';
  readonly input: Plan;
}

/** UNION ALL. Every input has the union's columns, under the same ids. */
export interface Union {
  readonly kind: 'union';
  readonly inputs: readonly Plan[];
  readonly columns: readonly Column[];
}

/**
 * Runs `step` on the rows of inputs[0], then on the rows that this gives, and so on until there are none. The step
 * reads those rows as the Input ids[0], and the other inputs, which are the same every time, as ids[1] and so on.
 */
export interface Recursive {
  readonly kind: 'recursive';
  readonly name: string;
  readonly inputs: readonly Plan[];
  readonly ids: readonly number[];
  readonly step: Plan;
  readonly columns: readonly Column[];
  readonly distinct: boolean;
}

/** Keeps its inputs, and for each snapshot runs `body` afresh, which reads inputs[i] as the Input ids[i]. */
export interface Reevaluate {
  readonly kind: 'reevaluate';
  readonly inputs: readonly Plan[];
  readonly ids: readonly number[];
  readonly body: Program;
}
