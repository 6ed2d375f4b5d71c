/** Builds dist/: the kernels, the library, the two programs, and the type declarations. */
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { buildKernels } from './build-kernels.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const common = { absWorkingDir: root, bundle: true, packages: 'external', platform: 'node', target: 'node20' };

/** These packages are ES modules. Imported straight from ours, esbuild would take each for its own default export. */
const requireModules = {
  name: 'require-modules',
  setup(builder) {
    builder.onResolve({ filter: /^(log-update|string-width)$/, namespace: 'file' }, ({ path }) => ({
      path,
      namespace: 'module',
    }));
    builder.onLoad({ filter: /./, namespace: 'module' }, ({ path }) => ({
      contents: `export * from '${path}'; export { default } from '${path}';`,
      resolveDir: root,
    }));
  },
};

/** A program is a launcher, a bundle in the form of one function, and V8's cache of that: see src/node/launch.ts. */
async function buildProgram(name, entry) {
  const [launcher, bundle] = [join(root, `dist/${name}.cjs`), join(root, `dist/${name}.bundle`)];
  await build({
    ...common,
    entryPoints: ['src/node/launch.ts'],
    outfile: launcher,
    banner: { js: '#!/usr/bin/env node' },
  });
  chmodSync(launcher, 0o755);
  await build({
    ...common,
    entryPoints: [entry],
    outfile: `${bundle}.js`,
    format: 'cjs',
    plugins: [requireModules],
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'moduleUrl' },
    banner: {
      js: "(function (require, __filename) { 'use strict'; const moduleUrl = require('node:url').pathToFileURL(__filename).href;",
    },
    footer: { js: '})' },
    minifyWhitespace: true,
    lineLimit: 200,
  });
  const source = readFileSync(`${bundle}.js`, 'utf8');
  // The launcher reads it as Latin-1, which is quicker.
  const ascii = source.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  writeFileSync(`${bundle}.js`, ascii);
  setFlagsFromString('--no-lazy');
  const script = new Script(ascii, { filename: `${name}.bundle.js` });
  setFlagsFromString('--lazy');
  writeFileSync(`${bundle}.cache`, script.createCachedData());
}

rmSync(join(root, 'dist'), { recursive: true, force: true });
await buildKernels();
// In one file, the libraries that a lazily loaded module imports would be loaded at start-up.
await build({ ...common, entryPoints: ['src/node/index.ts'], outdir: 'dist', format: 'esm', splitting: true });
await buildProgram('cli', 'src/cli/main.ts');
await buildProgram('worker', 'src/node/worker.ts');
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
execFileSync(process.execPath, [tsc, '--project', 'tsconfig.build.json'], { cwd: root, stdio: 'inherit' });
