/** Random documents, whole and damaged, against a tree. */
import { expect, test } from 'vitest';
import { Dice } from '../rig/dice.ts';
import { everyArrival, sqlFor } from './support.ts';
import { childrenOf, descendantsOf, textOf, treeOf, type Node } from './xml-tree.ts';

/** The rows are `r`, with `id` and `v`. They lie in `g`, which has `n`, and in the root, which has `m`. */
function documentOf(dice: Dice): string {
  const space = (): string => dice.pick(['', '', ' ', '\r\n', '<!--<r>-->']);
  const piece = (): string => dice.pick(['x', 'é🌲', '&lt;', '<![CDATA[]]&"]]>', 'a\\ b', '&#65;']);
  const text = (): string => piece() + dice.pick(['', '', piece(), `<b>${piece()}</b>`]);
  const element = (name: string, children: string[], attributes = ''): string =>
    `<${name}${attributes}>${dice.shuffled(children).join(space())}${space()}</${name}>`;
  const leaves = (name: string, least: number): string[] => dice.list(least, 2, () => `<${name}>${text()}</${name}>`);
  const row = (least = 0): string => element('r', leaves('v', least), ` id='${dice.int(1, 99)}'`);
  const group = (): string => element('g', [...leaves('n', 0), ...dice.list(0, 2, () => row())]);
  const sure = element('g', [...leaves('n', 1), row(1)]);
  const groups = dice.list(0, 2, () => (dice.chance(0.3) ? element('w', [group()]) : group()));
  return element('d', [sure, ...groups, ...leaves('m', 1)], dice.pick(['', ' xmlns="urn:d"']));
}

function expected(text: string): unknown[][] {
  const [root] = childrenOf(treeOf(text));
  const texts = (node: Node, name: string): string[] => childrenOf(node, name).map(textOf);
  return descendantsOf(root, 'r').map((r) => [
    Number(r.attributes.id),
    texts(r, 'v'),
    texts(r.parent!, 'n'),
    texts(root, 'm'),
  ]);
}

test.each(Array.from({ length: 12 }, (_, seed) => seed))(
  'seed %i gives the same rows however it is cut',
  async (seed) => {
    const text = documentOf(new Dice(seed));
    for (const { db, location } of everyArrival(text, seed === 0 ? Infinity : 3)) {
      const { rows } = await db.query(sqlFor('SELECT id, v, n, m FROM $doc', 'xml', location, '//g/r'));
      expect(rows.map(({ id, v, n, m }) => [id, ...[v, n, m].map((each) => [each ?? []].flat())])).toEqual(
        expected(text),
      );
    }
  },
);

test('a damaged document is refused just when the oracle refuses it', async () => {
  for (let seed = 0; seed < 60; seed++) {
    const dice = new Dice(seed);
    const whole = [...documentOf(dice)];
    const at = dice.int(1, whole.length - 1);
    const text = whole.toSpliced(at, dice.pick([0, 1, Infinity]), dice.pick(['', '<', '&', '>', '/', "'"])).join('');
    let sound = true;
    try {
      treeOf(text);
    } catch {
      sound = false;
    }
    for (const { db, location } of everyArrival(text, 0)) {
      const outcome = await db
        .query(sqlFor('SELECT count(*) FROM $doc', 'xml', location, '//r'))
        .catch((error) => error);
      expect(outcome.code === '22P04', text).toBe(!sound);
    }
  }
});
