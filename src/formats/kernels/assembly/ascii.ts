export const PLUS = 0x2b;
export const MINUS = 0x2d;
export const DOT = 0x2e;
export const SLASH = 0x2f;
export const ZERO = 0x30;
export const LOWER_E = 0x65;
export const LOWER_T = 0x74;
export const LOWER_U = 0x75;
export const LOWER_Z = 0x7a;

// Four letters each, as little-endian integers.
export const TRUE = 0x65757274;
export const FALS = 0x736c6166;
export const NULL = 0x6c6c756e;

export function isDigit(byte: i32): bool {
  return u32(byte - ZERO) < 10;
}

export function isLetter(byte: i32): bool {
  return u32(lower(byte) - 0x61) < 26;
}

/** Good only for comparing with a lower-case letter. */
export function lower(byte: i32): i32 {
  return byte | 0x20;
}

/** The digit's value, or -1. */
export function hexDigit(byte: i32): i32 {
  if (isDigit(byte)) return byte - ZERO;
  const letter = lower(byte) - 0x61;
  return u32(letter) < 6 ? letter + 10 : -1;
}
