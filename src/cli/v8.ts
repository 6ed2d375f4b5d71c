/**
 * V8's flags, as suit one short process. Only a program may set them, not a library. While any differs from its
 * default, V8 refuses cached code, Node's own included. So each is set as late and as briefly as it can be.
 */
import { setFlagsFromString } from 'node:v8';
import { loadParser } from '../sql/parse.ts';

/** V8's default: roughly how many bytes of a Wasm function run before it is optimised. */
const TIERING_BUDGET = 1_800_000;

/** Wait three times as long before optimising a function, and compile a loop's body once. */
const SPARING = '--interrupt-budget=200000 --no-turbo-loop-peeling';

/**
 * Loads the parser so that V8 will neither optimise it nor check the functions that never run. Its two largest count
 * as hot after one statement, and compiling them takes a fifth of a second of a processor that the query could use.
 * An instance keeps the budget that it was made with, so the scanning kernels are optimised as usual.
 */
export async function loadParserLightly(): Promise<void> {
  setFlagsFromString(`--wasm-tiering-budget=${2 ** 31 - 1} --wasm-lazy-validation`);
  await loadParser();
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET} --no-wasm-lazy-validation`);
}

/**
 * V8 optimises as if a processor were spare for it. With workers none is, and each thread compiles for itself: a third
 * of a short query's work. A worker's first message says that it has loaded its code.
 */
export function optimiseSparinglyWithWorkers(): void {
  // Other versions have other flags, and a cheaper compiler to try first.
  if (!process.versions.v8.startsWith('11.3.')) return;
  let starting = 0;
  process.on('worker', (worker) => {
    starting++;
    worker.once('message', () => {
      if (--starting === 0) setFlagsFromString(SPARING);
    });
  });
}
