/** Builds dist/: the kernels, the three entry points, and the type declarations. */
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildKernels } from './build-kernels.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const common = {
  absWorkingDir: root,
  outdir: 'dist',
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20',
};

rmSync(join(root, 'dist'), { recursive: true, force: true });
await buildKernels();
await Promise.all([
  // Each file loaded costs start-up time, so the library and the worker are one file each.
  build({ ...common, entryPoints: { index: 'src/node/index.ts', worker: 'src/node/worker.ts' } }),
  build({ ...common, entryPoints: { cli: 'src/cli/main.ts' }, splitting: true, chunkNames: 'cli-[name]-[hash]' }),
]);
chmodSync(join(root, 'dist/cli.js'), 0o755);
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin/tsc');
execFileSync(process.execPath, [tsc, '--project', 'tsconfig.build.json'], { cwd: root, stdio: 'inherit' });
