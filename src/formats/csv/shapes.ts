/** What a cell looks like at a glance. This is looser than typing: £5 and 12% are no names, though they are text. */
import { MONTH_NAMES } from '../../data/calendar.ts';
import { MARKERS } from '../kernels/abi.ts';

/** `digits` are dates, times, ranges, bounds, percentages and the like. */
export type Shape = 'blank' | 'text' | 'boolean' | 'year' | 'number' | 'digits';

const LONGEST_VALUE = 60;
const MISSING = new Set(MARKERS.split(' '));
const NUMBER = /^[^\d<>]{0,3}\d[\d.,'\s]*[^\d%+]{0,3}$/;
const WORDS_IN_VALUES = new RegExp(
  `(?<=\\d)(?:e[+-]?\\d+$|t(?=\\d)|z$)|\\b(?:${MONTH_NAMES.map((name) => `${name}|${name.slice(0, 3)}`).join('|')}|am|pm|utc)\\b`,
  'gi',
);

export function shapeOf(cell: string): Shape {
  if (cell.length > LONGEST_VALUE) return 'text';
  if (MISSING.has(cell.toLowerCase())) return 'blank';
  if (/^(?:true|false)$/i.test(cell)) return 'boolean';
  if (!/\d/.test(cell)) return 'text';
  if (/^(?:19|20)\d\d$/.test(cell)) return 'year';
  const bare = cell.replace(WORDS_IN_VALUES, (word) => (/\d/.test(word) ? '' : '////'));
  if (/\p{L}/u.test(bare)) return 'text';
  return NUMBER.test(bare) ? 'number' : 'digits';
}
