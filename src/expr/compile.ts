/**
 * Compiles expressions to loops over batches.
 *
 * A loop is specialised to its vectors' layouts, scales and nullability, so one is generated for each combination that
 * turns up. It computes exact numbers in doubles; if one overflows, the batch is run again through the boxed loop.
 */
import type { Batch } from '../data/batch.ts';
import { newBytes, newDoubles, newInts } from '../data/scratch.ts';
import { TextBuilder } from '../data/text-builder.ts';
import { numberVector, vectorOf, type Vector } from '../data/vector.ts';
import { columnsIn, type Column, type Expr } from './expression.ts';
import { Generator } from './generate.ts';
import { unlessNull, type LoopWriter } from './loop-writer.ts';
import { span, type Operand } from './operand.ts';
import type { Environment } from './registry.ts';

/** The columns of a batch, in order. */
export type Layout = readonly Column[];

export type Projection = (batch: Batch) => Vector[];

/** Gives the rows for which the test is true. */
export type Predicate = (batch: Batch) => Int32Array;

export function positionsIn(layout: Layout, columns: readonly Column[]): number[] {
  const positions = new Map(layout.map((column, index) => [column.id, index]));
  return columns.map(({ id, name }) => {
    const position = positions.get(id);
    if (position === undefined) throw new Error(`column ${name} (#${id}) is not in its operator's input`);
    return position;
  });
}

export function compileProjection(exprs: readonly Expr[], layout: Layout, environment: Environment): Projection {
  return specializing(exprs, layout, environment, (generator) => {
    const vectors = exprs.map((expr) => store(generator.operand(expr), generator.writer));
    return `[${vectors.join(', ')}]`;
  });
}

export function compilePredicate(test: Expr, layout: Layout, environment: Environment): Predicate {
  return specializing([test], layout, environment, (generator) => {
    const { writer } = generator;
    const [rows, count] = [writer.hoist(`${writer.pass(newInts)}(n)`), writer.variable('0')];
    // Without a branch: the outcome is often too random to predict.
    writer.statement(`${rows}[${count}] = i; ${count} += +(${generator.test(test)});`);
    return `${rows}.subarray(0, ${count})`;
  });
}

/** Writes the statements that collect an operand, and returns source for the finished vector. */
function store(operand: Operand, writer: LoopWriter): string {
  if (operand.form === 'boxed') {
    const values = writer.hoist('[]');
    writer.statement(`${values}.push(${unlessNull(operand, 'null', operand.code)});`);
    return `${writer.pass(vectorOf)}(${writer.pass(operand.type)}, ${values})`;
  }
  let nulls = 'null';
  if (operand.isNull !== 'false') {
    const [flags, any] = [writer.hoist(`${writer.pass(newBytes)}(n)`), writer.variable('0')];
    writer.statement(`${any} |= ${flags}[i] = +${operand.isNull};`);
    nulls = `${any} === 0 ? null : ${flags}`;
  }
  if (operand.form === 'bytes') {
    const text = writer.hoist(`new ${writer.pass(TextBuilder)}(n)`);
    writer.statement(`if (${operand.isNull}) ${text}.skip(); else ${text}.append(${span(operand)});`);
    return `${text}.finish(${nulls})`;
  }
  const values = writer.hoist(`${writer.pass(newDoubles)}(n)`);
  writer.statement(`${values}[i] = ${unlessNull(operand, '0', `+${operand.code}`)};`);
  return `${writer.pass(numberVector)}(${values}, ${nulls}, ${operand.scale})`;
}

type Loop<T> = (length: number, vectors: readonly Vector[], passed: readonly unknown[]) => T | null;

function specializing<T>(
  exprs: readonly Expr[],
  layout: Layout,
  environment: Environment,
  write: (generator: Generator) => string,
): (batch: Batch) => T {
  const columns = columnsIn(exprs);
  const positions = positionsIn(layout, columns);
  const variants = new Map<string, { loop: Loop<T>; passed: readonly unknown[] }>();
  const run = (length: number, vectors: readonly Vector[], boxed: boolean): T | null => {
    let shape = boxed ? 'boxed' : '';
    for (const vector of vectors)
      shape += (vector.layout === 'number' ? vector.scale : vector.layout) + (vector.nulls ? '?' : '!');
    let variant = variants.get(shape);
    if (variant === undefined) {
      const generator = new Generator(columns, vectors, environment, boxed);
      variant = { loop: loopFor(generator.writer.source(write(generator))), passed: generator.writer.passed };
      remember(variants, shape, variant, MAX_VARIANTS);
    }
    return variant.loop(length, vectors, variant.passed);
  };
  return (batch) => {
    const vectors = positions.map((position) => batch.column(position));
    return run(batch.length, vectors, false) ?? (run(batch.length, vectors, true) as T);
  };
}

const MAX_VARIANTS = 64;
const MAX_LOOPS = 1024;

/** Constants are passed, not written in, so queries of one shape share a loop that V8 has already optimised. */
const loops = new Map<string, Loop<unknown>>();

function loopFor<T>(source: string): Loop<T> {
  // oxlint-disable-next-line no-implied-eval -- the source is ours alone: users' text reaches it only through `k`.
  const loop = loops.get(source) ?? (new Function('n', 'v', 'k', source) as Loop<unknown>);
  remember(loops, source, loop, MAX_LOOPS);
  return loop as Loop<T>;
}

/** A Map iterates in order of insertion, so its first key is the least recently remembered. */
function remember<V>(cache: Map<string, V>, key: string, value: V, capacity: number): void {
  cache.delete(key);
  cache.set(key, value);
  if (cache.size > capacity) cache.delete(cache.keys().next().value as string);
}
