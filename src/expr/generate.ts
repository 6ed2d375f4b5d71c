/** Turns expressions into the statements that compute them for row i, specialised to the vectors at hand. */
import { TextSet } from '../data/byte-search.ts';
import { digitsAt, formatExact, MAX_SAFE, POWERS_OF_TEN, scaleOf, type Exact } from '../data/exact.ts';
import { isArrayType, isExactType, isTextual, type Type } from '../data/types.ts';
import { encodeUtf8 } from '../data/utf8.ts';
import type { Value } from '../data/value.ts';
import { valuesOf, type Vector } from '../data/vector.ts';
import {
  fingerprint,
  isCheap,
  isVolatile,
  type Call,
  type Column,
  type Constant,
  type Control,
  type Expr,
  type InSet,
} from './expression.ts';
import { LoopWriter, unlessNull } from './loop-writer.ts';
import { anyNull, atScale, numberForm, span, type Form, type Operand } from './operand.ts';
import { definitionOf, implementationOf, USER_KEY, type Environment } from './registry.ts';

const NO_BYTES = new Uint8Array(0);

export class Generator {
  readonly writer = new LoopWriter();
  readonly #environment: Environment;
  /** Exact numbers are Values, and every function goes through its `call`: slow, and right at any size. */
  readonly #boxed: boolean;
  readonly #columns: readonly Column[];
  readonly #vectors: readonly Vector[];
  /** The subexpressions already computed on the way to the current statement. */
  #known = new Map<string, Operand>();
  /** By column id, the arrays of Values that are made once for the batch. */
  readonly #decoded = new Map<number, string>();
  /** The values of the enclosing `let`s. */
  readonly #held: Operand[] = [];

  constructor(columns: readonly Column[], vectors: readonly Vector[], environment: Environment, boxed: boolean) {
    this.#columns = columns;
    this.#vectors = vectors;
    this.#environment = environment;
    this.#boxed = boxed;
  }

  /** Where it is wanted as a Value, text is computed on strings, which is cheaper than decoding the result row by row. */
  operand(expr: Expr, asValue = false): Operand {
    const print = fingerprint(expr);
    const operand = this.#known.get(print) ?? this.#compute(expr, asValue);
    if (!isVolatile(expr)) this.#known.set(print, operand);
    return operand;
  }

  /** Source for "is true", as WHERE understands it. */
  test(expr: Expr): string {
    const operand = this.operand(expr);
    return unlessNull(operand, 'false', this.writer.box(operand));
  }

  #compute(expr: Expr, asValue: boolean): Operand {
    switch (expr.kind) {
      case 'column':
        return this.#column(expr, this.#boxed && isExactType(expr.type));
      case 'constant':
        return this.#constant(expr);
      case 'call':
        return this.#call(expr, !(asValue && isTextual(expr.type)));
      case 'and':
      case 'or':
        return this.#connective(expr);
      case 'case':
      case 'coalesce':
        return this.#choice(expr);
      case 'isNull':
        return truth(this.writer.let(this.operand(expr.args[0]).isNull));
      case 'lenient':
        return this.#lenient(expr.args[0]);
      case 'let':
        return this.#let(expr);
      case 'it':
        return this.#held[this.#held.length - 1];
      case 'in':
        return this.#in(expr);
    }
  }

  #column({ id, type }: Column, boxed: boolean): Operand {
    const { writer } = this;
    const index = this.#columns.findIndex((column) => column.id === id);
    const vector = this.#vectors[index];
    const read = (array: string): string => `${writer.hoist(array)}[i]`;
    const isNull = vector.nulls === null ? 'false' : writer.let(`${read(`v[${index}].nulls`)} !== 0`);
    if (boxed || vector.layout === 'object') {
      if (!this.#decoded.has(id))
        this.#decoded.set(id, writer.hoist(`${writer.pass(valuesOf)}(${writer.pass(type)}, v[${index}])`));
      return { form: 'boxed', code: writer.let(`${this.#decoded.get(id)}[i]`), type, isNull };
    }
    if (vector.layout === 'text') {
      const [start, end] = [writer.let(read(`v[${index}].starts`)), writer.let(read(`v[${index}].ends`))];
      return { form: 'bytes', bytes: writer.hoist(`v[${index}].bytes`), start, end, type, isNull };
    }
    const code = writer.let(read(`v[${index}].values`) + (type === 'boolean' ? ' !== 0' : ''));
    return { ...numberForm(code, vector.scale), type, isNull };
  }

  #constant({ type, value }: Constant): Operand {
    const { writer } = this;
    const known = { type, constant: value, isNull: String(value === null) };
    if (isTextual(type)) {
      const bytes = writer.pass(value === null ? NO_BYTES : encodeUtf8(value as string));
      return { ...known, form: 'bytes', bytes, start: '0', end: writer.hoist(`${bytes}.length`) };
    }
    if (type === 'boolean') return { ...known, ...numberForm(String(value === true)) };
    if (isExactType(type)) {
      const scale = scaleOf((value ?? 0) as Exact);
      const units = this.#boxed ? undefined : unitsAt((value ?? 0) as Exact, scale);
      if (units !== undefined) return { ...known, ...numberForm(writer.pass(units), scale) };
    } else if (!isObjectType(type)) return { ...known, ...numberForm(writer.pass(value ?? 0)) };
    return { ...known, form: 'boxed', code: writer.pass(value) };
  }

  #call(call: Call, mayInline: boolean): Operand {
    const { writer } = this;
    const { type, strict } = call;
    const inline = mayInline && strict && !this.#boxed ? definitionOf(call, this.#environment).inline : undefined;
    const args = call.args.map((arg) => this.operand(arg, inline === undefined));
    const inlined = inline?.(args, writer);
    if (inlined !== undefined) return { ...plainForm(inlined), type, isNull: anyNull(args) };

    // Decoding a whole column at once is much cheaper than decoding each of its rows.
    const values = call.args.map((arg, i) =>
      arg.kind === 'column' && args[i].form === 'bytes' ? this.#column(arg, true) : args[i],
    );
    const boxes = values.map((value) => (strict ? writer.box(value) : unlessNull(value, 'null', writer.box(value))));
    // Naming the function keeps loops that call different ones apart in the cache, and so each call monomorphic.
    if (call.key !== USER_KEY) writer.statement(`// ${call.key}`);
    const implementation = writer.pass(implementationOf(call, this.#environment));
    const readsDocument =
      !call.volatile &&
      call.args.some((arg) => arg.kind !== 'constant' && (isTextual(arg.type) || isArrayType(arg.type)));
    const invocation = readsDocument
      ? writer.remembering(implementation, boxes)
      : `${implementation}(${boxes.join(', ')})`;
    const result = writer.let(strict ? unlessNull({ isNull: anyNull(args) }, 'null', invocation) : invocation);
    const isNull = writer.let(`${result} === null`);
    if (isTextual(type) || isObjectType(type) || type === 'numeric' || (this.#boxed && isExactType(type))) {
      return { form: 'boxed', code: result, type, isNull };
    }
    if (isExactType(type)) writer.abandonIf(`!${isNull} && typeof ${result} !== 'number'`);
    return { ...numberForm(writer.let(`${isNull} ? ${type === 'boolean' ? 'false' : '0'} : ${result}`)), type, isNull };
  }

  /** Writes code that may not run for every row, so that what it computes is not known afterwards. */
  #conditionally<T>(write: () => T): T {
    const known = new Map(this.#known);
    const result = write();
    this.#known = known;
    return result;
  }

  #connective({ kind, args }: Control): Operand {
    const { writer } = this;
    const [value, isNull, done] = [writer.name('t'), writer.name('t'), writer.name('done')];
    const decisive = kind === 'or';
    // A mispredicted branch costs more than comparing numbers that did not need it.
    const cheap = args.every(isCheap) ? args.map((arg) => this.operand(arg)) : undefined;
    if (cheap?.every((operand) => operand.isNull === 'false')) {
      return truth(
        writer.let(`(${cheap.map((operand) => `+${writer.box(operand)}`).join(decisive ? ' | ' : ' & ')}) === 1`),
      );
    }
    let nullable = false;
    writer.statement(`let ${value} = ${!decisive}, ${isNull} = false; ${done}: {`);
    this.#conditionally(() => {
      for (const arg of args) {
        const operand = this.operand(arg);
        nullable ||= operand.isNull !== 'false';
        if (operand.isNull !== 'false') writer.statement(`if (${operand.isNull}) ${isNull} = true; else`);
        writer.statement(
          `if (${writer.box(operand)} === ${decisive}) { ${value} = ${decisive}; ${isNull} = false; break ${done}; }`,
        );
      }
    });
    writer.statement('}');
    return { ...truth(value), isNull: nullable ? isNull : 'false' };
  }

  /** CASE and COALESCE. The result's form is known only once every branch is written, so they assign it afterwards. */
  #choice({ kind, args, type }: Control): Operand {
    const { writer } = this;
    const [result, done] = [writer.name('t'), writer.name('done')];
    const branches: { operand: Operand; fill: (write: () => void) => void }[] = [];
    const branch = (guard: string, expr: Expr): void => {
      writer.statement(`if (${guard}) {`);
      branches.push({ operand: this.#conditionally(() => this.operand(expr)), fill: writer.placeholder() });
      writer.statement(`break ${done}; }`);
    };
    const declare = writer.placeholder();
    writer.statement(`${done}: {`);
    this.#conditionally(() => {
      for (let i = 0; i < args.length - 1; i++) {
        if (kind === 'case') branch(this.test(args[i]), args[++i]);
        else {
          const operand = this.operand(args[i]);
          this.#known.set(fingerprint(args[i]), operand);
          branch(`!${operand.isNull}`, args[i]);
        }
      }
      branch('true', args.at(-1) as Expr);
    });
    writer.statement('}');

    const operands = branches.map(({ operand }) => operand);
    const form = operands.every((each) => each.form === operands[0].form) ? operands[0].form : 'boxed';
    const scale = Math.max(...operands.map((each) => (each.form === 'number' ? each.scale : 0)));
    const nullable = (kind === 'case' ? operands : operands.slice(-1)).some((each) => each.isNull !== 'false');
    declare(() => writer.statement(`let ${result}, ${result}Start = 0, ${result}End = 0, ${result}Null = false;`));
    for (const { operand, fill } of branches) {
      fill(() => {
        writer.statement(`${result}Null = ${operand.isNull};`);
        if (form === 'boxed') writer.statement(`${result} = ${unlessNull(operand, 'null', writer.box(operand))};`);
        else if (operand.form === 'number') writer.statement(`${result} = ${atScale(operand, scale, writer)};`);
        else if (operand.form === 'bytes') {
          writer.statement(
            `${result} = ${operand.bytes}; ${result}Start = ${operand.start}; ${result}End = ${operand.end};`,
          );
        }
      });
    }
    const typed = { type, isNull: nullable ? `${result}Null` : 'false' };
    if (form === 'bytes') return { ...typed, form, bytes: result, start: `${result}Start`, end: `${result}End` };
    return { ...typed, form, code: result, scale };
  }

  #let({ args: [value, body] }: Control): Operand {
    this.#held.push(this.operand(value));
    const result = this.operand(body);
    this.#held.pop();
    return result;
  }

  #lenient(test: Expr): Operand {
    const result = this.writer.name('t');
    this.writer.statement(`let ${result} = true; try {`);
    this.writer.statement(`${result} = ${this.#conditionally(() => this.test(test))}; } catch {}`);
    return truth(result);
  }

  #in({ args: [arg], values }: InSet): Operand {
    const { writer } = this;
    const operand = this.operand(arg);
    if (operand.form === 'bytes') {
      const set = writer.pass(new TextSet(values as readonly string[]));
      return { ...truth(writer.let(`${set}.has(${span(operand)})`)), isNull: operand.isNull };
    }
    let members: unknown[] = [...values];
    let key: string;
    if (operand.form === 'number') {
      members = values.map((value) => unitsAt(value as Exact, operand.scale));
      key = operand.code;
    } else if (isExactType(arg.type)) {
      members = values.map((value) => formatExact(value as Exact));
      key = `${writer.pass(formatExact)}(${writer.box(operand)})`;
    } else key = writer.box(operand);
    const found = writer.let(unlessNull(operand, 'false', `${writer.pass(new Set(members))}.has(${key})`));
    return { ...truth(found), isNull: operand.isNull };
  }
}

function truth(code: string): Operand {
  return { ...numberForm(code), type: 'boolean', isNull: 'false' };
}

/** An inline route may hand back one of its operands, whose `constant` is not the result's. */
function plainForm(form: Form): Form & { readonly constant?: Value } {
  return { ...form, constant: undefined };
}

function isObjectType(type: Type): boolean {
  return type === 'interval' || isArrayType(type);
}

/** value * 10^scale, if that is a safe integer. */
function unitsAt(value: Exact, scale: number): number | undefined {
  if (scaleOf(value) > scale || scale >= POWERS_OF_TEN.length) return undefined;
  const units = Number(digitsAt(value, scale));
  return Math.abs(units) <= MAX_SAFE ? units : undefined;
}
