import { setFlagsFromString } from 'node:v8';
import { loadParser } from '../sql/parse.ts';

/** V8's default: roughly how many bytes of a Wasm function run before it is optimised. */
const TIERING_BUDGET = 1_800_000;

/**
 * Loads the parser so that V8 will not optimise it. Its two largest functions count as hot after one statement, and
 * compiling them takes a fifth of a second of a processor that the query could use. An instance keeps the budget that
 * it was made with, so the scanning kernels are optimised as usual. Only a program may set such a flag, not a library.
 */
export async function loadParserLightly(): Promise<void> {
  setFlagsFromString(`--wasm-tiering-budget=${2 ** 31 - 1}`);
  await loadParser();
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET}`);
}
