import { expect, test } from 'vitest';
import { Batch } from '../../src/data/batch.ts';
import { TreeReader } from '../../src/storage/btree/reader.ts';
import { TreeWriter } from '../../src/storage/btree/writer.ts';
import { ASCENDING, encodeKeys } from '../../src/storage/sort/keys.ts';
import { decodeRecords, encodeRecords, recordsIn, type Block } from '../../src/storage/sort/records.ts';
import { Dice } from '../rig/dice.ts';
import { spillingMemory } from './support.ts';

function recordsOf(texts: readonly string[]): Block {
  const rows = Batch.fromRows(
    ['text'],
    texts.map((text) => [text]),
  );
  return encodeRecords(encodeKeys([{ ...ASCENDING, type: 'text', vector: rows.column(0) }], rows.length), rows, [
    'text',
  ]);
}

test('a tree of any height ranks, finds and lists its records as a sorted array does', () => {
  const dice = new Dice(1);
  const heights = new Set<number>();
  for (let run = 0; run < 40; run++) {
    const [padding, range] = [dice.pick([0, 900, 20_000]), dice.pick([3, 100_000])];
    const text = (): string => 'x'.repeat(padding) + String(dice.int(0, range));
    const texts = dice.list(0, dice.pick([2, padding > 1000 ? 30 : 1500]), text).toSorted();
    const file = spillingMemory(500).memory.tempFile();
    const writer = new TreeWriter((bytes) => file.write(bytes, file.size));
    writer.add(recordsOf(texts));
    const tree = writer.finish();
    const reader = new TreeReader(file, tree);
    heights.add(tree.height);
    for (const sought of dice.list(10, 10, () => (dice.chance(0.5) ? text() : (dice.pick(texts) ?? '')))) {
      const from = reader.rank(recordsOf([sought]), 0);
      const to = dice.int(from, Math.min(from + 400, texts.length));
      const listed = Array.from(reader.blocks(from, to), (block) => decodeRecords(block, recordsIn(block), ['text']));
      expect(from).toBe(texts.filter((each) => each < sought).length);
      expect(reader.has(recordsOf([sought]), 0)).toBe(texts.includes(sought));
      expect(listed.flatMap((batch) => batch.toRows(['text'])).join()).toBe(texts.slice(from, to).join());
    }
  }
  expect([...heights]).toEqual(expect.arrayContaining([0, 1, 2, 3]));
});
