/** The text of one generated loop over a batch: `(n, v, k)` for its length, its vectors and the values passed to it. */
import { fromScaled } from '../data/exact.ts';
import { decodeUtf8 } from '../data/utf8.ts';
import { span, type Emitter, type Operand } from './operand.ts';

export class LoopWriter implements Emitter {
  /** Constants and functions, which reach the loop as `k`. */
  readonly passed: unknown[] = [];
  readonly #prologue: string[] = [];
  #lines: string[] = [];
  #names = 0;

  name(prefix: string): string {
    return `${prefix}${this.#names++}`;
  }

  hoist(code: string): string {
    const name = this.name('h');
    this.#prologue.push(`const ${name} = ${code};`);
    return name;
  }

  variable(initial: string): string {
    const name = this.name('s');
    this.#prologue.push(`let ${name} = ${initial};`);
    return name;
  }

  pass(value: unknown): string {
    // The unary plus tells V8 that it need not check the type in the loop.
    return this.hoist(`${typeof value === 'number' ? '+' : ''}k[${this.passed.push(value) - 1}]`);
  }

  let(code: string): string {
    const name = this.name('t');
    this.statement(`const ${name} = ${code};`);
    return name;
  }

  checked(code: string): string {
    const name = this.let(code);
    this.abandonIf(`Math.abs(${name}) > ${Number.MAX_SAFE_INTEGER}`);
    return name;
  }

  /** Gives up on unboxed numbers for this batch. */
  abandonIf(test: string): void {
    this.statement(`if (${test}) return null;`);
  }

  statement(code: string): void {
    this.#lines.push(code);
  }

  /** Adds a block whose contents can still be added to, and returns the function that does so. */
  placeholder(): (write: () => void) => void {
    const [lines, index] = [this.#lines, this.#lines.push('') - 1];
    return (write) => {
      const outer = this.#lines;
      this.#lines = [];
      write();
      lines[index] += this.#lines.join('\n');
      this.#lines = outer;
    };
  }

  /** Source for a call that is made only if its arguments differ from last time. A join may repeat a long one for every row. */
  remembering(implementation: string, args: readonly string[]): string {
    const [result, ...last] = [this.variable('undefined'), ...args.map(() => this.variable('undefined'))];
    const changed = args.map((arg, i) => `(${last[i]} !== (${last[i]} = ${arg}))`).join(' | ');
    // The result is cleared first, since the call may throw and the loop go on.
    return `((${changed}) || ${result} === undefined ? (${result} = undefined, ${result} = ${implementation}(${last.join(', ')})) : ${result})`;
  }

  /** Source for an operand as a Value, which is junk if it is NULL. */
  box(operand: Operand): string {
    if (operand.constant !== undefined) return this.pass(operand.constant);
    if (operand.form === 'bytes') return `${this.pass(decodeUtf8)}(${span(operand)})`;
    if (operand.form === 'boxed' || operand.scale === 0) return operand.code;
    return `${this.pass(fromScaled)}(${operand.code}, ${operand.scale})`;
  }

  source(result: string): string {
    return [
      `'use strict';`,
      ...this.#prologue,
      'for (let i = 0; i < n; i++) {',
      ...this.#lines,
      '}',
      `return ${result};`,
    ].join('\n');
  }
}

/** Source for a choice that may be settled already. */
export function unlessNull(operand: Pick<Operand, 'isNull'>, otherwise: string, code: string): string {
  return operand.isNull === 'false' ? code : `(${operand.isNull} ? ${otherwise} : ${code})`;
}
