import { exact } from '../../src/data/exact.ts';
import type { Type } from '../../src/data/types.ts';
import type { Value } from '../../src/data/value.ts';
import { Memory, Pool } from '../../src/storage/pool.ts';
import type { Dice } from '../rig/dice.ts';
import { testHost, type TestHost } from '../rig/host.ts';

export const TYPES = ['bigint', 'numeric', 'double precision', 'text', 'boolean', 'interval', 'text[]'] as const;

/** Its pages are dirty, as they are after another query. */
export function usedMemory(): { pool: Pool; memory: Memory } {
  const pool = new Pool(2 ** 30, false);
  const earlier = new Memory(pool);
  for (let i = 0; i < 64; i++) earlier.page().bytes.fill(0xa5);
  earlier.release();
  return { pool, memory: new Memory(pool) };
}

/** A budget that can spill, to the files of `host`. */
export function spillingMemory(limit: number): { pool: Pool; memory: Memory; host: TestHost } {
  const host = testHost();
  const pool = new Pool(limit, false, () => host.createTempFile());
  return { pool, memory: new Memory(pool), host };
}

/** Values repeat often. The higher the `reach`, from 0 to 3, the more of them leave the fast layouts. */
export function randomValue(type: Type, reach: number, dice: Dice): Value {
  if (reach > 0 && dice.chance(0.1)) return null;
  const small = dice.int(-20, 20);
  const digits =
    BigInt(small) +
    (reach > 1 && dice.chance(0.2) ? dice.pick([2n ** 32n, 2n ** 53n - 21n, ...(reach > 2 ? [2n ** 53n] : [])]) : 0n);
  const text = (): string =>
    'shared prefix'.slice(0, dice.int(0, 5 * reach)) + dice.pick(['', 'a', 'b', '\0', 'é', 'ａ', '😀']);
  if (type === 'bigint') return exact(digits);
  if (type === 'numeric') return exact(digits, dice.int(0, reach));
  if (type === 'double precision')
    return reach > 1 ? dice.pick([small / 8, Number.NaN, Infinity, -Infinity]) : small / 8;
  if (type === 'interval') return { months: 0, days: small, micros: dice.int(0, 1) };
  if (type === 'text[]') return dice.list(0, 2, () => (dice.chance(0.2) ? null : text()));
  return type === 'text' ? text() : small > 0;
}

/** Equal exactly for rows that are not distinct. */
export function keyOf(row: readonly Value[]): string {
  return JSON.stringify(row, (_, part: unknown) =>
    typeof part === 'bigint' || typeof part === 'number' ? `#${part}` : part,
  );
}
