import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { functionReference, REFERENCE_PATH } from '../../scripts/function-reference.ts';

test('docs/functions.md is what scripts/function-reference.ts writes', async () => {
  expect(await readFile(REFERENCE_PATH, 'utf8')).toBe(await functionReference());
});
