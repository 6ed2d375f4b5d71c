/** Runs the manual's examples in examples/. A `csv` or `text` block straight after one is what it must print. */
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';

const root = fileURLToPath(new URL('../..', import.meta.url));
const cli = join(root, 'dist/cli.cjs');
const pages = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

const COMMANDS = {
  sql: (code) => [process.execPath, [cli, '--', code]],
  js: (code) => [process.execPath, ['--input-type=module', '--eval', code]],
  sh: (code) => ['bash', ['-ec', `eddyline() { "${process.execPath}" "${cli}" "$@"; }\n${code}`]],
};

function examplesIn(text) {
  const blocks = text.matchAll(/^```(sql|js|sh)\n([^]*?)^```\n(?:\n?```(?:csv|text)\n([^]*?)^```)?/gm);
  // The npm commands are what runs this test, or are run by the package's own.
  return [...blocks]
    .map(([, language, code, output]) => ({ language, code, output }))
    .filter(({ code }) => !code.startsWith('npm '));
}

describe.each(pages)('%s', (page) => {
  const text = readFileSync(join(root, page), 'utf8');

  test('names only files that exist', () => {
    const paths = [...text.matchAll(/`((?:src|tests|bench|examples|scripts)\/[\w./-]*)`/g)].map(([, path]) =>
      join(root, path),
    );
    const links = [...text.matchAll(/\]\(([\w./-]+)(?:#[\w-]+)?\)/g)].map(([, path]) =>
      join(root, dirname(page), path),
    );
    expect([...paths, ...links].filter((path) => !existsSync(path))).toEqual([]);
  });

  for (const { language, code, output } of examplesIn(text)) {
    test(code.replace(/\s+/g, ' ').slice(0, 70), async () => {
      const { stdout, stderr } = await promisify(execFile)(...COMMANDS[language](code), {
        cwd: join(root, 'examples'),
      });
      expect(stderr).toBe('');
      if (output !== undefined) expect(stdout).toBe(output);
    });
  }
});

test('the README has examples to run', () => {
  expect(examplesIn(readFileSync(join(root, 'README.md'), 'utf8')).length).toBeGreaterThan(1);
});
