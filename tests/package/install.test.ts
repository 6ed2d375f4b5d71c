/** The package as its users get it, outside the checkout. Both routes start from the last commit. */
import { execSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { afterAll, expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const folder = mkdtempSync(join(tmpdir(), 'eddyline-'));
afterAll(() => rmSync(folder, { recursive: true }));

// Settings that `npm run` passes down would tie the inner npm to this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_(local_)?prefix$/i.test(name)),
);
const run = (command, cwd) => execSync(command, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'pipe'] });

function packed() {
  const clone = join(folder, 'clone');
  run(`git clone --quiet "${root}" "${clone}"`, folder);
  symlinkSync(join(root, 'node_modules'), join(clone, 'node_modules'));
  return join(clone, run('npm pack --silent', clone).trim().split('\n').at(-1));
}

test.each([
  ['npm pack', packed],
  ['a git URL', () => `git+${pathToFileURL(root).href}`],
])('installed from %s, the command, the library and its types work', (name, specifier) => {
  const project = join(folder, name.replaceAll(' ', '-'));
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{ "type": "module" }');
  cpSync(join(root, 'examples/orders.csv'), join(project, 'orders.csv'));
  run(`npm install --no-audit --no-fund "${specifier()}"`, project);

  const sql = "SELECT sum(total) AS total FROM 'orders.csv'";
  expect(run(`npx --no eddyline "${sql}"`, project)).toBe('total\n79.5\n');

  const program = `import { connect, type Result } from 'eddyline';
    const db = await connect();
    const { rows }: Result<{ total: number }> = await db.query("${sql}");
    console.log(rows[0].total);
    // @ts-expect-error
    () => db.query(1);`;
  writeFileSync(join(project, 'main.ts'), program);
  run(`"${join(root, 'node_modules/.bin/tsc')}" --strict --module nodenext --target es2022 main.ts`, project);
  expect(run('node main.js', project)).toBe('79.5\n');
});
