import type { Option } from './option.ts';

/** One of some words, in any case. */
export function oneOf<const Word extends string>(...words: readonly Word[]): Option<Word> {
  return {
    shape: 'text',
    expects: words.map((word) => `'${word}'`).join(' or '),
    parse: (value) => words.find((word) => typeof value === 'string' && word === value.toLowerCase()),
  };
}
