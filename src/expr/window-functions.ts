/** The functions that exist only over a window. Every aggregate can be used over one too. */
import { EddylineError, SqlState } from '../data/errors.ts';
import { toDouble, type Exact } from '../data/exact.ts';
import type { Value } from '../data/value.ts';
import type { Parameter, Signature } from './definition.ts';

/** A sorted partition, as seen from one of its rows. Rows count from 0. */
export interface WindowRow {
  readonly row: number;
  readonly size: number;
  /** The rows that sort equal to this one are [peersStart, peersEnd), and `peerGroup` such groups come before. */
  readonly peersStart: number;
  readonly peersEnd: number;
  readonly peerGroup: number;
}

export interface WindowAccess {
  argument(index: number, row: number): Value;
  /** The row at a place in the current row's frame, from 0, or its last for -1; undefined if there is none. */
  inFrame(place: number): number | undefined;
}

export interface WindowFunction extends Signature {
  compute(at: WindowRow, rows: WindowAccess): Value;
}

function count(at: WindowRow, rows: WindowAccess, index: number): number | null {
  const value = rows.argument(index, at.row) as Exact | null;
  return value === null ? null : toDouble(value);
}

function positive(at: WindowRow, rows: WindowAccess, index: number, name: string): number | null {
  const value = count(at, rows, index);
  if (value === null || value > 0) return value;
  throw new EddylineError(SqlState.invalidParameterValue, `argument of ${name} must be greater than zero`);
}

function inFrame(rows: WindowAccess, place: number): Value {
  const row = rows.inFrame(place);
  return row === undefined ? null : rows.argument(0, row);
}

function shifted(name: string, direction: number, doc: string): WindowFunction[] {
  const forms: Parameter[][] = [['T'], ['T', 'bigint'], ['T', 'bigint', 'T']];
  return forms.map((args) => ({
    name,
    args,
    returns: 'T',
    doc,
    compute: (at, rows) => {
      const distance = args.length > 1 ? count(at, rows, 1) : 1;
      if (distance === null) return null;
      const row = at.row + direction * distance;
      if (row >= 0 && row < at.size) return rows.argument(0, row);
      return args.length > 2 ? rows.argument(2, at.row) : null;
    },
  }));
}

function ntile(at: WindowRow, rows: WindowAccess): Value {
  const buckets = positive(at, rows, 0, 'ntile');
  if (buckets === null) return null;
  const [small, larger] = [Math.floor(at.size / buckets), at.size % buckets];
  const inLarger = larger * (small + 1);
  return 1 + (at.row < inLarger ? Math.floor(at.row / (small + 1)) : larger + Math.floor((at.row - inLarger) / small));
}

const whole = { args: [], returns: 'bigint' } as const;
const fraction = { args: [], returns: 'double precision' } as const;

export const WINDOW_FUNCTIONS: readonly WindowFunction[] = [
  { ...whole, name: 'row_number', doc: "The row's place in its partition, from 1.", compute: (at) => at.row + 1 },
  {
    ...whole,
    name: 'rank',
    doc: 'The place of the first row that sorts equal to this one.',
    compute: (at) => at.peersStart + 1,
  },
  { ...whole, name: 'dense_rank', doc: 'The rank, without gaps after ties.', compute: (at) => at.peerGroup + 1 },
  {
    ...fraction,
    name: 'percent_rank',
    doc: 'The share of the other rows that sort before this one.',
    compute: (at) => (at.size > 1 ? at.peersStart / (at.size - 1) : 0),
  },
  {
    ...fraction,
    name: 'cume_dist',
    doc: 'The share of rows that sort no later than this one.',
    compute: (at) => at.peersEnd / at.size,
  },
  { ...whole, name: 'ntile', args: ['bigint'], doc: 'Which of that many even buckets the row is in.', compute: ntile },
  ...shifted('lag', -1, 'The value one row back, or that many, with a default where there is no such row.'),
  ...shifted('lead', 1, 'The value one row ahead, or that many, with a default where there is no such row.'),
  {
    name: 'first_value',
    args: ['T'],
    returns: 'T',
    doc: "The value at the frame's first row.",
    compute: (_, rows) => inFrame(rows, 0),
  },
  {
    name: 'last_value',
    args: ['T'],
    returns: 'T',
    doc: "The value at the frame's last row.",
    compute: (_, rows) => inFrame(rows, -1),
  },
  {
    name: 'nth_value',
    args: ['T', 'bigint'],
    returns: 'T',
    doc: 'The value at that row of the frame, from 1.',
    compute: (at, rows) => {
      const place = positive(at, rows, 1, 'nth_value');
      return place === null ? null : inFrame(rows, place - 1);
    },
  },
];
