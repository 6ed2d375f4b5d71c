/** Constants that the kernels and their callers agree on. This file is both AssemblyScript and TypeScript. */

/** Where the input stands in the kernels' memory. Every position is an offset from here. */
export const INPUT = 0x80000;

/** The deepest that JSON may nest inside a record. */
export const MAX_DEPTH = 1000;

export const TAB = 0x09;
export const LF = 0x0a;
export const CR = 0x0d;
export const SPACE = 0x20;
export const QUOTE = 0x22;
export const COMMA = 0x2c;
export const COLON = 0x3a;
export const OPEN_BRACKET = 0x5b;
export const BACKSLASH = 0x5c;
export const CLOSE_BRACKET = 0x5d;
export const OPEN_BRACE = 0x7b;
export const CLOSE_BRACE = 0x7d;

// Kinds of value, as bits. NULL has none.
export const BOOLEAN = 1;
export const INTEGER = 2;
export const DECIMAL = 4;
/** Written as doubles are: with an exponent, or with a long fraction of 16 or 17 significant digits. */
export const FLOAT = 8;
/** Goes with one of the three above, on a number that no double stands for. */
export const PRECISE = 16;
export const DATE = 32;
export const TIMESTAMP = 64;
export const TIMESTAMPTZ = 128;
export const TEXT = 256;
/** A JSON object or array. */
export const NESTED = 512;

// What can stop a scan.
export const BAD_UTF8 = 1;
export const UNCLOSED_QUOTE = 2;
export const TEXT_AFTER_QUOTE = 3;
export const RAGGED_ROW = 4;
export const EXPECTED_VALUE = 5;
export const EXPECTED_KEY = 6;
export const EXPECTED_COLON = 7;
export const EXPECTED_MEMBER_END = 8;
export const EXPECTED_ELEMENT_END = 9;
export const EXPECTED_DIGIT = 10;
export const EXPECTED_NUMBER_END = 11;
export const EXPECTED_SPACE = 12;
export const EXPECTED_ESCAPE = 13;
export const CONTROL_CHARACTER = 14;
export const TOO_DEEP = 15;
export const UNFINISHED_RECORD = 16;
export const UNFINISHED_ARRAY = 17;
export const TEXT_AFTER_ARRAY = 18;
export const UNFINISHED_DOCUMENT = 19;
