/** Drives a source as the engine does. */
import { expect } from 'vitest';
import { SchemaChange, type Relation, type ScanRequest, type Source } from '../../src/catalog/source.ts';
import { Batch } from '../../src/data/batch.ts';
import type { Type } from '../../src/data/types.ts';
import type { Value } from '../../src/data/value.ts';
import type { Budget, Host } from '../../src/host/host.ts';
import { readSplit, splitScan, type Receipt, type Split, type SplitScan } from '../../src/sources/splits.ts';
import { testBudget } from '../rig/host.ts';

export const NEVER = new AbortController().signal;

export function open(source: Source, host: Host, budget: Budget = testBudget(), signal = NEVER): Promise<Relation> {
  return source.open({ name: 't', host, budget, signal, fired() {}, lost() {} });
}

export function everything(relation: Relation): ScanRequest {
  return { columns: relation.columns.map(({ name }) => name), watchNewColumns: true };
}

export function typesOf(relation: Relation, { columns } = everything(relation)): Type[] {
  return columns.map((wanted) => relation.columns.find(({ name }) => name === wanted)?.type ?? 'unknown');
}

/** The rows, batch by batch. `batches` keeps what came before a failure. */
export async function scanBatches(
  relation: Relation,
  request = everything(relation),
  batches: Value[][][] = [],
): Promise<Value[][][]> {
  const types = typesOf(relation, request);
  for await (const item of relation.scan(request, NEVER)) {
    if (!(item instanceof Batch)) return batches;
    batches.push(item.toRows(types));
  }
  throw new Error('the scan ended without coverage');
}

/** Every row, scanning again after each SchemaChange. */
export async function scanRows(relation: Relation): Promise<Value[][]> {
  for (;;) {
    try {
      return (await scanBatches(relation)).flat();
    } catch (error) {
      if (!(error instanceof SchemaChange)) throw error;
    }
  }
}

export async function readRows(source: Source, host: Host, budget?: Budget): Promise<Value[][]> {
  const relation = await open(source, host, budget);
  try {
    return await scanRows(relation);
  } finally {
    relation.close?.();
  }
}

/** Reads every split before accepting any, as enough threads would. */
export function readBySplits(relation: Relation, host: Host): { batches: Value[][][]; corrections: number } {
  const scan = splitScan(relation, everything(relation)) as SplitScan;
  const types = typesOf(relation);
  const read = (split: Split): { receipt: Receipt; batches: Value[][][] } => {
    const batches: Value[][][] = [];
    const receipt = structuredClone(
      readSplit(structuredClone(split), host, (batch) => batches.push(batch.toRows(types))),
    );
    return { receipt, batches };
  };
  let corrections = 0;
  const guesses = Array.from({ length: scan.count }, (_, index) => read(scan.split(index)));
  const batches = guesses.flatMap((guess) => {
    const corrected = scan.accept(guess.receipt);
    const result = corrected === undefined ? guess : read(corrected);
    if (corrected !== undefined) {
      corrections++;
      expect(scan.accept(result.receipt)).toBeUndefined();
    }
    expect(result.receipt.rows).toBe(result.batches.flat().length);
    return result.batches;
  });
  return { batches, corrections };
}
