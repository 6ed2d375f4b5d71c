import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { Dice } from '../rig/dice.ts';

/** Gives paths in a folder that is removed after the file's tests. */
export function temporaryPaths(): (name: string) => string {
  const folder = mkdtempSync(join(tmpdir(), 'eddyline-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (name) => join(folder, name);
}

/** Copies of a file, each with a few bytes changed. */
export function* damagedCopies(bytes: Uint8Array, count: number): Generator<Uint8Array> {
  const dice = new Dice(7);
  for (let i = 0; i < count; i++) {
    const copy = Uint8Array.from(bytes);
    dice.list(1, 3, () => (copy[dice.int(0, bytes.length - 1)] = dice.pick([0, 0x7f, 0x80, 0xff, dice.int(0, 255)])));
    yield copy;
  }
}
