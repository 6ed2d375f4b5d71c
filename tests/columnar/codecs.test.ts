import { crc32 as zlibCrc32 } from 'node:zlib';
import { snappyUncompress } from 'hyparquet';
import { snappyCompress } from 'hyparquet-writer/src/snappy.js';
import { expect, test } from 'vitest';
import { compressSnappy, crc32, QUICK } from '../../src/formats/columnar/quick-codecs.ts';
import { Dice } from '../rig/dice.ts';

/** Noise, and repeats of what came before at every distance. */
function sample(dice: Dice): Buffer {
  const bytes = Buffer.alloc(dice.pick([1, 5, 70, 3000, 150_000]));
  for (let at = 0; at < bytes.length;) {
    const back = dice.chance(0.4) ? Infinity : dice.int(1, dice.pick([20, 3000, 90_000]));
    const end = Math.min(bytes.length, at + dice.int(1, dice.pick([12, 400])));
    for (; at < end; at++) bytes[at] = back > at ? dice.int(0, 255) : bytes[at - back];
  }
  return bytes;
}

test('Snappy agrees with the libraries in both directions, and the checksum with zlib', () => {
  const dice = new Dice(1);
  for (const bytes of dice.list(60, 60, () => sample(dice))) {
    const theirs = Buffer.alloc(bytes.length);
    snappyUncompress(compressSnappy(bytes), theirs);
    expect(theirs.equals(bytes)).toBe(true);
    expect(bytes.equals(QUICK.get('SNAPPY')(snappyCompress(bytes), bytes.length))).toBe(true);
    expect(crc32(bytes) >>> 0).toBe(zlibCrc32(bytes));
  }
});

test('Snappy refuses a short match that reaches before the output or past its end, and a literal that is cut', () => {
  const decode = (size: number, ...elements: number[]): number[] => [
    ...QUICK.get('SNAPPY')(Uint8Array.of(size, 3 << 2, 1, 2, 3, 4, ...elements), size),
  ];
  expect(decode(8, 1, 4)).toEqual([1, 2, 3, 4, 1, 2, 3, 4]);
  expect(decode(8, 1, 3)).toEqual([1, 2, 3, 4, 2, 3, 4, 2]);
  for (const [size, ...elements] of [
    [8, 1, 5],
    [8, 1, 0],
    [7, 1, 4],
    [8, 3 << 2, 9],
    [6, 6, 4],
  ])
    expect(() => decode(size, ...elements)).toThrow('does not give the size');
});
