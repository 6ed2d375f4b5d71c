import { expect, test } from 'vitest';
import { UsageError } from '../../src/cli/exit.ts';
import { parseOptions } from '../../src/cli/options.ts';

test.each([
  [['--param', '-5', 'SELECT $1, $2', '--param=a=b'], { sql: 'SELECT $1, $2', params: ['-5', 'a=b'], format: 'csv' }],
  [['--param', ''], { params: [''] }],
  [['-- a = comment\nSELECT 1'], { sql: '-- a = comment\nSELECT 1' }],
  [['-f', 'q.sql', '--format', 'json', '--timeout', '3s'], { file: 'q.sql', format: 'json', timeout: '3s' }],
  [['--threads=2', '--memory', '1GB', '--temp-dir', 'd'], { session: { threads: 2, memory: '1GB', tempDir: 'd' } }],
  [['--set', 'seed=1', '--set', 'x=a=b'], { session: { settings: { seed: '1', x: 'a=b' } } }],
  [['-h'], { about: 'help' }],
])('%j', (args, expected) => {
  expect(parseOptions(args, false)).toMatchObject(expected);
});

test('a terminal gets a table', () => {
  expect(parseOptions([], true).format).toBe('table');
});

test.each([
  [['SELECT', '1'], 'one argument'],
  [['-f', 'q.sql', 'SELECT 1'], 'one argument'],
  [['--fromat', 'csv'], 'unknown option --fromat'],
  [['--format', 'xml'], 'unknown format'],
  [['--format'], 'needs a value'],
  [['--help=yes'], 'takes no value'],
  [['--threads', '0'], 'whole number'],
  [['--set', 'seed'], 'NAME=VALUE'],
])('%j is wrong usage', (args, message) => {
  expect(() => parseOptions(args, false)).toThrow(UsageError);
  expect(() => parseOptions(args, false)).toThrow(message);
});
