import { SqlState } from '../../data/errors.ts';
import { decodeUtf8 } from '../../data/utf8.ts';
import { faultAt, recordTooLong } from '../faults.ts';
import { kernels, linesBefore, withKeys } from '../kernels/kernels.ts';
import type { Column, Fault, JsonDialect, Window } from '../layout.ts';
import { scanRecords, type Scan, type Scanner } from '../scanner.ts';
import { MAX_COLUMNS } from './levels.ts';
import { describeProblem } from './problems.ts';

/** The column of records that are not objects. */
const BARE_COLUMN = 'value';
/** Takes the values that nobody wants, which spares the kernel a branch. */
const DISCARD_CELL = 0;

const TOO_LONG = recordTooLong(
  "If it wraps an array of records, name that with an option of read_json such as path => '$.data[*]'.",
);

export class JsonScanner implements Scanner {
  readonly cells: readonly number[];
  readonly #array: boolean;
  readonly #watchNewColumns: boolean;
  /** For every known key. */
  readonly #cellsByKey: ReadonlyMap<string, number>;

  constructor({ array }: JsonDialect, all: readonly Column[], wanted: readonly Column[], watchNewColumns: boolean) {
    this.cells = wanted.map((_, index) => 2 * (index + 1));
    this.#array = array;
    this.#watchNewColumns = watchNewColumns;
    this.#cellsByKey = new Map([
      ...all.map(({ name }) => [name, DISCARD_CELL] as const),
      ...wanted.map(({ name }, index) => [name, this.cells[index]] as const),
    ]);
  }

  scan(bytes: Uint8Array, window: Window): Scan | Fault {
    const newKeys = new Map<string, number>();
    const room = Math.max(0, MAX_COLUMNS - this.#cellsByKey.size);
    const cellOfKey = (start: number, end: number): number => {
      const key = start === end ? BARE_COLUMN : (JSON.parse(decodeUtf8(bytes, start, end)) as string);
      const cell = this.#cellsByKey.get(key);
      if (cell === undefined && this.#watchNewColumns && !newKeys.has(key) && newKeys.size <= room)
        newKeys.set(key, start);
      return cell ?? DISCARD_CELL;
    };
    const { walk, first } = window;
    const positions = 2 * (this.cells.length + 1);
    const scan = scanRecords(bytes, window, {
      run: (stop) =>
        withKeys(cellOfKey, () =>
          walk ? walk.run(bytes, stop, positions) : kernels().scanJson(stop, this.#array, first, positions),
        ),
      describe: (problem, position) => describeProblem(problem, bytes, position),
      tooLong: walk ? recordTooLong() : TOO_LONG,
    });
    if (scan.kind === 'fault') return scan;

    // The scan also met the keys of an unfinished record.
    for (const [key, position] of newKeys) if (position >= scan.consumed) newKeys.delete(key);
    if (newKeys.size <= room) return { ...scan, newKeys };
    return faultAt(linesBefore(bytes, Math.max(...newKeys.values())), {
      code: SqlState.limitExceeded,
      message: `the records have more than ${MAX_COLUMNS} different keys`,
      hint: 'Each top-level key is a column. Put keys that are data, such as ids, in a nested object.',
    });
  }
}
