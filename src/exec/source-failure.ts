import { Restart, SchemaChange } from '../catalog/source.ts';

/** What a source threw, as the cause, and which source. */
export class SourceFailure extends Error {
  /** The table's key. */
  readonly table: string;

  constructor(table: string, cause: unknown) {
    super('a source has failed', { cause });
    this.table = table;
  }
}

/** Whether what a source has thrown is no failure, but a surprise. */
export function callsForNewPlan(thrown: unknown): boolean {
  return thrown instanceof SchemaChange || thrown instanceof Restart;
}
