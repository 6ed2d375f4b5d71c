/** Drives a source as the engine does. */
import { SchemaChange, type Relation, type ScanRequest, type Source } from '../../src/catalog/source.ts';
import { Batch } from '../../src/data/batch.ts';
import type { Type } from '../../src/data/types.ts';
import type { Value } from '../../src/data/value.ts';
import type { Budget, Host } from '../../src/host/host.ts';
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
