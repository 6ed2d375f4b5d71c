/** Builds dist/: the kernels, the library, the two programs, and the type declarations. */
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { buildKernels } from './build-kernels.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const { resolve } = createRequire(import.meta.url);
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

/** Every query loads these packages. In a bundle they share its cache, and Node need not find or analyse them. */
const INLINED = { 'libpg-query': 'wasm/index.js', 'http-link-header': 'lib/link.js' };

/** Makes the parser's loader an ES module. It looks in `__dirname` for its Wasm. */
const LOADER_SCOPE = `export { PgQueryModule as default };
  const module = {};
  const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);
  const __dirname = require('node:path').dirname(require.resolve('libpg-query'));`;

const inlinePackages = {
  name: 'inline-packages',
  setup(builder) {
    const prefixed = (prefix, path) => ({ contents: prefix + readFileSync(path, 'utf8') });
    builder.onResolve({ filter: new RegExp(`^(${Object.keys(INLINED).join('|')})$`) }, ({ path: name }) => {
      const folder = dirname(resolve(`${name}/package.json`));
      const licence = readdirSync(folder).find((file) => file.startsWith('LICENSE'));
      return { path: join(folder, INLINED[name]), pluginData: readFileSync(join(folder, licence), 'utf8') };
    });
    builder.onLoad({ filter: /libpg-query\.js$/ }, ({ path }) => prefixed(LOADER_SCOPE, path));
    builder.onLoad({ filter: /\.js$/ }, ({ path, pluginData }) => pluginData && prefixed(`/*! ${pluginData} */`, path));
    // It holds only types.
    builder.onResolve({ filter: /^@pgsql\/types$/ }, ({ path }) => ({ path, namespace: 'empty' }));
    builder.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: 'export {};' }));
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
    plugins: [requireModules, inlinePackages],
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
  return bundle;
}

/** Caches every function of a bundle. */
function cacheAll(bundle) {
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(`${bundle}.js`, 'latin1'), { filename: `${bundle}.js` });
  setFlagsFromString('--lazy');
  writeFileSync(`${bundle}.cache`, script.createCachedData());
}

function run(args, stdout) {
  execFileSync(process.execPath, args, { cwd: root, stdio: ['ignore', stdout, 'inherit'] });
}

rmSync(join(root, 'dist'), { recursive: true, force: true });
await buildKernels();
// In one file, the libraries that a lazily loaded module imports would be loaded at start-up.
await build({
  ...common,
  entryPoints: ['src/node/index.ts'],
  outdir: 'dist',
  format: 'esm',
  splitting: true,
  plugins: [inlinePackages],
});
cacheAll(await buildProgram('worker', 'src/node/worker.ts'));
run(['scripts/rehearse.js', await buildProgram('cli', 'src/cli/main.ts')], 'ignore');
run([join(dirname(resolve('typescript/package.json')), 'bin/tsc'), '--project', 'tsconfig.build.json'], 'inherit');
