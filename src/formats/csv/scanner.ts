import { SqlState } from '../../data/errors.ts';
import { recordTooLong, type Problem } from '../faults.ts';
import { TEXT_AFTER_QUOTE, UNCLOSED_QUOTE } from '../kernels/abi.ts';
import { kernels } from '../kernels/kernels.ts';
import type { Column, CsvDialect, Fault, Window } from '../layout.ts';
import { scanRecords, type Grammar, type Scan, type Scanner } from '../scanner.ts';

const QUOTING_HINT = 'A field that starts with a quote must end with one, and each quote inside it must be doubled.';

export class CsvScanner implements Scanner {
  readonly cells: readonly number[];
  readonly #grammar: Grammar;

  constructor({ delimiter }: CsvDialect, all: readonly Column[], wanted: readonly Column[]) {
    const cells = new Map(all.map(({ name }, cell) => [name, cell]));
    this.cells = wanted.map(({ name }) => cells.get(name) as number);
    this.#grammar = csvGrammar(delimiter, all.length);
  }

  scan(bytes: Uint8Array, window: Window): Scan | Fault {
    return scanRecords(bytes, window, this.#grammar);
  }
}

/** With `columns` 0, the first line that is not blank sets the number of fields. */
export function csvGrammar(delimiter: number, columns: number): Grammar {
  return {
    run: (stop) => kernels().scanCsv(stop, delimiter, columns),
    describe: (problem) => describe(problem, columns),
    tooLong: recordTooLong('Look for a quote that is never closed.'),
  };
}

function describe(problem: number, columns: number): Problem {
  const code = SqlState.badFileFormat;
  if (problem === UNCLOSED_QUOTE) return { code, message: 'a quote is never closed', hint: QUOTING_HINT };
  if (problem === TEXT_AFTER_QUOTE) return { code, message: 'text follows a closing quote', hint: QUOTING_HINT };
  return {
    code,
    message: `expected ${columns} ${columns === 1 ? 'field' : 'fields'} but found ${kernels().raggedWidth.value}`,
    hint: "Quote any field that holds the delimiter. The option skip => n passes over lines above the header, and delimiter => ';' sets the delimiter.",
  };
}
