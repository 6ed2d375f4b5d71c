/** The named options of xlsx. */
import { TABLE_OPTIONS } from './csv.ts';
import { FLAG, type Option } from './option.ts';

/** Columns by their letters, and rows from 1. What is not given is open. */
export interface Range {
  readonly left: string;
  readonly top?: number;
  readonly right?: string;
  readonly bottom?: number;
}

const range: Option<Range> = {
  shape: 'text',
  expects: "cells such as 'B3:F20', 'B3:F' or 'B3'",
  parse: (value) => {
    const match =
      typeof value === 'string'
        ? /^([A-Z]{1,3})([1-9]\d*)?(?::([A-Z]{1,3})([1-9]\d*)?)?$/.exec(value.toUpperCase())
        : null;
    if (match === null) return undefined;
    const [, left, top, right, bottom] = match;
    const [first, last] = [top, bottom].map((row) => (row === undefined ? undefined : Number(row)));
    const backwards =
      (last ?? Infinity) < (first ?? 1) || (right !== undefined && right.padStart(3) < left.padStart(3));
    return backwards ? undefined : { left, top: first, right, bottom: last };
  },
};

const sheet: Option<string | number> = {
  shape: 'any',
  expects: 'a name, or a number from 1',
  parse: (value) =>
    typeof value === 'string' || (typeof value === 'number' && Number.isInteger(value)) ? value : undefined,
};

const sheetName: Option<string> = {
  shape: 'text',
  expects: "a name of 1 to 31 characters, without \\ / ? * [ ] or :, that neither starts nor ends with '",
  parse: (value) => (typeof value === 'string' && /^(?!')[^\\/?*[\]:]{1,31}(?<!')$/.test(value) ? value : undefined),
};

export const XLSX_OPTIONS = {
  read: { sheet, range, ...TABLE_OPTIONS, nullErrors: FLAG },
  write: { sheet: sheetName, header: FLAG },
};
