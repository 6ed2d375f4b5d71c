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
export const APOSTROPHE = 0x27;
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
export const TIME = 1 << 10;
/** Eight digits that make a date, where the user has said that dates are written so. */
export const COMPACT_DATE = 1 << 11;
/** One of MARKERS. */
export const MARKER = 1 << 12;

// What the spelling of a value in CSV shows about its column. These go with a kind above.
/** 1.5 or 1,234,567. */
export const DECIMAL_POINT = 1 << 13;
/** 1,5 or 1.234.567. */
export const DECIMAL_COMMA = 1 << 14;
/** 1.234, which goes with INTEGER. */
export const POINT_OR_GROUP = 1 << 15;
/** 1,234, likewise. */
export const COMMA_OR_GROUP = 1 << 16;
/** It surely has thousands separators. */
export const GROUPED = 1 << 17;
/** 192.168.100.200. */
export const DOTTED_CODE = 1 << 18;
/** 555 123 456. */
export const SPACED_CODE = 1 << 19;
/** Any date that is not in ISO 8601. */
export const LOCAL_DATE = 1 << 20;
/** 31/01/2024. */
export const DAY_FIRST = 1 << 21;
/** 01/31/2024. */
export const MONTH_FIRST = 1 << 22;
/** 01/02/2024. */
export const EITHER_FIRST = 1 << 23;
/** 01.02.2024, which custom makes the first of February. */
export const DOTTED_DATE = 1 << 24;
/** 12-11-10. */
export const SHORT_YEAR = 1 << 25;
/** No value has this. A column starts with it where 1.234 may well be a whole number. */
export const WARY_OF_POINTS = 1 << 26;

/** What people write for a missing value, as words.ts takes a list. The last two are dashes in UTF-8. */
export const MARKERS = 'na n/a null nan - none #n/a \\n n.a. nil -- ? . .. ... : \xe2\x80\x93 \xe2\x80\x94 ';

// A file's habits, as bits.
export const JSON_SYNTAX = 1;
/** Spaces around a field are no part of it. */
export const PADDED = 2;
export const KEEPS_BLANK_ROWS = 4;
export const NO_MARKERS = 8;
/** Only text is in quotes, so a bare 1.234 has a decimal point. */
export const TYPED_CELLS = 16;
export const COMPACT_DATES = 32;
export const SHORT_YEARS_FIRST = 64;
export const SHORT_YEARS_LAST = 128;
/** JSON that was XML, where a string may spell a number or a boolean. */
export const UNTYPED_STRINGS = 256;

/** In place of a number of fields. */
export const ANY_WIDTH = -1;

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
