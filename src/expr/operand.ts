/** Values as generated code sees them. Every string here is JavaScript source, and never holds a user's text. */
import type { Type } from '../data/types.ts';
import type { Value } from '../data/value.ts';
import { wordsOf } from '../data/words.ts';

/** A JavaScript number (a boolean for SQL booleans). For exact types it is the value times 10^scale. */
export interface NumberForm {
  readonly form: 'number';
  readonly code: string;
  readonly scale: number;
}

/** A span of UTF-8. */
export interface BytesForm {
  readonly form: 'bytes';
  readonly bytes: string;
  readonly start: string;
  readonly end: string;
}

/** A Value. */
export interface BoxedForm {
  readonly form: 'boxed';
  readonly code: string;
}

export type Form = NumberForm | BytesForm | BoxedForm;

export type Operand = Form & {
  readonly type: Type;
  /** Source for "is NULL": exactly `false` where it cannot be. The form holds junk, of the right kind, when it is. */
  readonly isNull: string;
  /** Set for constants. */
  readonly constant?: Value;
};

export interface Emitter {
  /** Passes a value to the loop as an argument, and returns its name there. */
  pass(value: unknown): string;
  /** Evaluates `code` once for the batch of `n` rows, and returns the name of the result. */
  hoist(code: string): string;
  /** Declares a variable that lasts from row to row. */
  variable(initial: string): string;
  /** Evaluates `code` once for the row, and returns the name of the result. */
  let(code: string): string;
  /** The same for an integer that must stay safe. If it does not, the batch is run again with boxed numbers. */
  checked(code: string): string;
  /** Adds a statement. It also runs for rows with NULL arguments. */
  statement(code: string): void;
}

/**
 * Generates the result of a function that gives NULL for NULL, or returns undefined to leave it to the function's
 * `call`. The code runs for NULL arguments too, on junk, and then must not throw.
 */
export type Inline = (args: readonly Operand[], emit: Emitter) => Form | undefined;

export function numberForm(code: string, scale = 0): NumberForm {
  return { form: 'number', code, scale };
}

export function allNumbers(args: readonly Operand[]): args is readonly (Operand & NumberForm)[] {
  return args.every((arg) => arg.form === 'number');
}

export function allBytes(args: readonly Operand[]): args is readonly (Operand & BytesForm)[] {
  return args.every((arg) => arg.form === 'bytes');
}

/** The three arguments that stand for a span. */
export function span({ bytes, start, end }: BytesForm): string {
  return `${bytes}, ${start}, ${end}`;
}

/** A view that reads a span's bytes four at a time. It is made again only when they are another array's. */
export function wordsFor({ bytes }: BytesForm, emit: Emitter): string {
  const view = emit.pass(wordsOf);
  const none = emit.pass(new Uint8Array(0));
  const [last, words] = [emit.variable(none), emit.variable(`${view}(${none})`)];
  emit.statement(`if (${last} !== ${bytes}) ${words} = ${view}((${last} = ${bytes}));`);
  return words;
}

/** Source for an exact number at a scale at least its own. */
export function atScale(operand: NumberForm, scale: number, emit: Emitter): string {
  return scale === operand.scale ? operand.code : emit.checked(`${operand.code} * 1e${scale - operand.scale}`);
}

/** Source for "any of these is NULL". */
export function anyNull(args: readonly Operand[]): string {
  const tests = [...new Set(args.map((arg) => arg.isNull))].filter((test) => test !== 'false');
  return tests.length === 0 ? 'false' : `(${tests.join(' || ')})`;
}
