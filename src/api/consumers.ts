/** Two of the three ways to take a query's rows: all at the end, or each as soon as it is certain. */
import { Batch } from '../data/batch.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { nullVector } from '../data/vector.ts';
import { QUIET } from '../exec/execution.ts';
import type { Mark } from '../exec/feed.ts';
import { Ledger } from './ledger.ts';
import type { Query, Surprise } from './query.ts';
import type { Delivery, ResultColumn } from './results.ts';

export interface Collected<T> {
  readonly columns: readonly ResultColumn[];
  readonly parts: readonly T[];
}

/** The final answer, each batch converted as it comes. Nothing has left the engine before the end, so a re-plan is free. */
export async function collect<T>(
  query: Query,
  convert: (batch: Batch, columns: readonly ResultColumn[]) => T,
): Promise<Collected<T>> {
  // oxlint-disable-next-line require-yield -- it has nothing to give before its result.
  const attempts = query.attempts(false, async function* ({ execution, columns }) {
    const parts: T[] = [];
    for await (const event of execution.run()) if (event !== QUIET) parts.push(convert(event, columns));
    return { columns, parts };
  });
  return (await attempts.next()).value as Collected<T>;
}

/**
 * Without snapshots nothing is retracted, so every row that reaches the root is certain. After a re-plan, the new run
 * first goes silently as far as the old one had, and the rows that it makes must be those that were delivered.
 */
export function deliver(query: Query): AsyncGenerator<Delivery, void> {
  let delivered: { readonly ledger: Ledger; readonly marks: ReadonlyMap<number, Mark> } | undefined;
  let redefined = false;
  return query.attempts(false, async function* (attempt) {
    const { execution, columns, program, awaited, watched, surprise } = attempt;
    const ledger = new Ledger(columns);
    let replaying = delivered;
    redefined ||= surprise?.change.redefines === true;
    execution.stopAt(replaying?.marks);
    const caughtUp = (): void => {
      if (replaying !== undefined && !ledger.confirms(replaying.ledger, program, redefined)) throw overtaken(surprise);
      redefined = false;
      replaying = undefined;
      execution.stopAt(undefined);
    };
    // Until a table that is read by key has given a record, `*` does not know its columns, and unmatched rows wait.
    const shaped = (): boolean =>
      [...watched].every((key) => execution.inbox.recordsOf(key) !== 0 || execution.recordsOf(key) > 0);
    const held: Batch[] = [];
    function* release(): Generator<Delivery> {
      for (const batch of held.splice(0)) {
        ledger.record(batch);
        query.tables.delivered ||= batch.length > 0;
        if (replaying === undefined) yield { columns, batch };
      }
    }
    try {
      for await (const event of execution.run()) {
        const ready = replaying !== undefined || shaped();
        if (event !== QUIET && awaited === undefined) held.push(ready ? event : Batch.fromData(event.toData()));
        if (ready) yield* release();
        if (event === QUIET && replaying !== undefined && execution.idle) caughtUp();
      }
      await query.confirmColumns(attempt);
      yield* release();
    } finally {
      if (replaying === undefined && ledger.rows > 0) delivered = { ledger, marks: execution.marks() };
    }
    caughtUp();
    if (ledger.rows === 0 && awaited === undefined)
      yield { columns, batch: new Batch(0, columns.length, (index) => nullVector(columns[index].type, 0)) };
  });
}

function overtaken(surprise: Surprise | undefined): EddylineError {
  const { source, change } = surprise as Surprise;
  return new EddylineError(
    SqlState.datatypeMismatch,
    `${source}: ${change.message}, which changes rows that were already delivered`,
    {
      source,
      line: change.line,
      hint: change.hint,
    },
  );
}
