/** What a source threw, as the cause, and which source. */
export class SourceFailure extends Error {
  /** The table's key. */
  readonly table: string;

  constructor(table: string, cause: unknown) {
    super('a source has failed', { cause });
    this.table = table;
  }
}
