import type { Batch } from '../data/batch.ts';
import type { Field } from '../data/types.ts';
import type { Program } from '../plan/plan.ts';
import { columnsOf, nodesOf, programNodes } from '../plan/tree.ts';
import { hashKeys } from '../storage/hash.ts';

/**
 * A digest of the rows that have been delivered, in whatever order: their count, and a checksum of each column.
 * After a re-plan, the new plan runs over the same input into a new ledger, and may go on only if the two agree.
 */
export class Ledger {
  rows = 0;
  readonly #columns: readonly Field[];
  readonly #sums: Int32Array;

  constructor(columns: readonly Field[]) {
    this.#columns = columns;
    this.#sums = new Int32Array(columns.length);
  }

  record(batch: Batch): void {
    this.rows += batch.length;
    for (let index = 0; index < batch.width; index++) {
      const { hashes } = hashKeys([batch.column(index)], batch.length);
      let sum = this.#sums[index];
      // The hash of a small number is linear in it, and without the shift, errors in opposite directions would cancel.
      for (let i = 0; i < hashes.length; i++) sum = (sum + (hashes[i] ^ (hashes[i] >>> 15))) | 0;
      this.#sums[index] = sum;
    }
  }

  /** Unless `exactly`, a column that only passes a source's values on may have widened: each is still the source's. */
  confirms(delivered: Ledger, program: Program, exactly: boolean): boolean {
    const passed = exactly ? [] : passedThrough(program);
    return (
      this.rows === delivered.rows &&
      delivered.#columns.every(({ name, type }, old) => {
        const index = this.#columns.findIndex((column) => column.name === name);
        return (
          index >= 0 &&
          (this.#sums[index] === delivered.#sums[old] || (passed[index] && this.#columns[index].type !== type))
        );
      })
    );
  }
}

/** For each of the root's columns, whether it is a scanned column under another name. */
function passedThrough(program: Program): boolean[] {
  const nodes = programNodes(program).flatMap((plan) => (plan.kind === 'lookup' ? nodesOf(plan.table) : [plan]));
  const scanned = new Set(nodes.flatMap((plan) => (plan.kind === 'scan' ? plan.columns.map(({ id }) => id) : [])));
  const copies = nodes.flatMap((plan) =>
    plan.kind === 'project' ? plan.exprs.map((expr, i) => ({ expr, id: plan.columns[i].id })) : [],
  );
  for (let size = -1; size < scanned.size;) {
    size = scanned.size;
    for (const { expr, id } of copies) if (expr.kind === 'column' && scanned.has(expr.id)) scanned.add(id);
  }
  return columnsOf(program.root).map(({ id }) => scanned.has(id));
}
