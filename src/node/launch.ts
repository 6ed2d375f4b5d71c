/**
 * Runs the bundle that stands beside this file, from V8's compiled form of it. Compiling the engine afresh would take
 * longer than many queries. V8 ignores a cache made by another version of itself, and compiles the source instead.
 */
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';

const stem = __filename.replace(/\.cjs$/, '.bundle');
const script = new Script(readFileSync(`${stem}.js`, 'latin1'), {
  filename: `${stem}.js`,
  cachedData: readFileSync(`${stem}.cache`),
});
(script.runInThisContext() as (load: NodeJS.Require, filename: string) => void)(require, __filename);
