import { SPACE } from '../abi';
import { isLetter, lower } from './ascii';
import { byteAt } from './input';

/**
 * Which word of a list the bytes spell in either case, from 0; -1 if none. The list is in lower case, a byte to a
 * character, with a space after each word. With `abbreviated`, the start of a word will do.
 */
export function indexOfWord(list: string, start: i32, end: i32, abbreviated: bool): i32 {
  for (let index = 0, word = 0; word < list.length; index++, word++) {
    let at = start;
    for (; list.charCodeAt(word) !== SPACE; word++) {
      const byte = byteAt(at);
      at = at < end && list.charCodeAt(word) === (isLetter(byte) ? lower(byte) : byte) ? at + 1 : end + 1;
      if (abbreviated && at === end) return index;
    }
    if (at === end) return index;
  }
  return -1;
}
