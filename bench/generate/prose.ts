/** Comments: random cuts from one long text, which a small grammar writes as TPC-H's does. */
import { Random } from './random.ts';

const POOL_LENGTH = 8 << 20;

/** Repeats each of the `|`-separated choices by its weight, so that a uniform pick is a weighted one. */
function weighted(...groups: [weight: number, choices: string][]): string[] {
  return groups.flatMap(([weight, choices]) => choices.split('|').flatMap((each) => Array<string>(weight).fill(each)));
}

/** A capital letter stands for one of its expansions. */
const grammar: Record<string, string[]> = {
  S: weighted([3, 'N VT|N V PT|N V NT'], [1, 'N P V NT|N P V PT']),
  N: weighted([1, 'O|J, J O'], [2, 'J O'], [5, 'D J O']),
  V: weighted([30, 'B'], [40, 'B D'], [1, 'X B|X B D']),
  P: ['R the N'],
  T: weighted([50, '.'], [1, ';|:|?|!|--']),
  O: weighted(
    [40, 'packages|requests|accounts|deposits'],
    [20, 'foxes|ideas|theodolites|pinto beans|instructions'],
    [10, 'dependencies|excuses|platelets|asymptotes'],
    [5, 'courts|dolphins'],
    [
      1,
      'anchors|barges|beacons|channels|currents|deltas|eddies|estuaries|ferries|fords|harbours|herons|inlets|jetties',
    ],
    [1, 'lagoons|locks|marshes|meanders|otters|paddles|pebbles|rapids|reeds|ripples|sluices|tides|weirs|willows'],
  ),
  B: weighted(
    [20, 'sleep|wake|are|cajole|haggle'],
    [10, 'nag|use|boost'],
    [5, 'affix|detect|integrate'],
    [1, 'bob|cascade|churn|dive|drift|ebb|float|flow|glide|gurgle|linger|moor|plunge|pour|ramble|rise|row|rush'],
    [1, 'sail|seep|settle|shimmer|sink|splash|surge|swirl|trickle|tumble|wade'],
  ),
  J: weighted(
    [50, 'regular'],
    [40, 'final|ironic'],
    [30, 'even'],
    [20, 'special|pending|unusual|express|bold'],
    [10, 'silent'],
    [1, 'brackish|brisk|calm|choppy|clear|cold|distant|gentle|hidden|lazy|misty|muddy|narrow|placid|shallow|swift'],
  ),
  D: weighted(
    [50, 'slyly|carefully|furiously'],
    [40, 'blithely'],
    [30, 'quickly'],
    [20, 'fluffily'],
    [1, 'briskly|calmly|clearly|coldly|deeply|gently|lazily|loudly|narrowly|often|placidly|rarely|restlessly'],
    [1, 'seldom|smoothly|softly|steadily|suddenly|swiftly|wildly'],
  ),
  R: weighted(
    [50, 'about|above|according to|across|after'],
    [40, 'against|along'],
    [30, 'alongside of|among'],
    [20, 'around'],
    [10, 'at'],
    [1, 'before|behind|below|beside|between|beyond|by|during|for|from|inside|into|near|on|over|past|under|with'],
  ),
  X: 'can|could|may|might|must|should|will|would|have to|ought to|need to|try to'.split('|'),
};

let pool: string | undefined;

function writePool(): string {
  const random = new Random(0);
  const bytes = new Uint8Array(POOL_LENGTH);
  let length = 0;
  const expand = (symbols: string): void => {
    for (const symbol of symbols) {
      if (symbol >= 'A' && symbol <= 'Z') expand(random.pick(grammar[symbol]));
      else if (length < POOL_LENGTH) bytes[length++] = symbol.charCodeAt(0);
    }
  };
  while (length < POOL_LENGTH) expand('S ');
  return new TextDecoder().decode(bytes);
}

export function prose(random: Random, minLength: number, maxLength: number): string {
  pool ??= writePool();
  const start = random.between(0, POOL_LENGTH - maxLength);
  return pool.slice(start, start + random.between(minLength, maxLength));
}
