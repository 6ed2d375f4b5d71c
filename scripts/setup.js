/** Installs and builds whatever is missing or out of date, so that `npm start` and `npm test` work on a fresh clone. */
import { execSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const modified = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
const run = (command) => execSync(command, { cwd: root, stdio: ['ignore', 2, 2] });

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  run('npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error');
}
const sources = readdirSync(join(root, 'src'), { recursive: true }).map((path) => join('src', path));
if (sources.some((path) => modified(path) > modified('dist/types/node/index.d.ts'))) run('node scripts/build.js');
