import { expect, test } from 'vitest';
import { displayName } from '../../src/io/redact.ts';

test.each([
  ['data/a@b?x=1.csv', 'data/a@b?x=1.csv'],
  ['file:///home/a@b/x.csv', 'file:///home/a@b/x.csv'],
  ['HTTPS://Example.test/@scope/é.csv', 'HTTPS://Example.test/@scope/é.csv'],
  ['https://user:p@ss@example.test/a@b.csv', 'https://example.test/a@b.csv'],
  ['https://example.test/a?format=csv&key=abc&sig=d==', 'https://example.test/a?format=csv&key=***&sig=***'],
  ['https://example.test/a?abc&def==#token', 'https://example.test/a?***&***'],
  ['https://user:pa/ss@example.test/a', 'https://***'],
  ['https://user:pa#ss@example.test/a', 'https://***'],
])('%s is shown as %s', (location, shown) => {
  expect(displayName(location)).toBe(shown);
});
