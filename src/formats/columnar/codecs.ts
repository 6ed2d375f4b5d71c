/** Block compression, by the names that Parquet and Arrow give it. */
import { unsupported } from '../../data/errors.ts';
import { check } from './damage.ts';
import { QUICK, WRONG_SIZE, type Decompressor } from './quick-codecs.ts';

export type Codecs = (name: string) => Decompressor;

/** Loads a library if any of these names needs it. An unknown one fails only if it is used. */
export async function loadCodecs(names: Iterable<string>): Promise<Codecs> {
  const dense = [...names].every((name) => QUICK.has(name)) ? undefined : (await import('./dense-codecs.ts')).DENSE;
  return (name) => (input, size) => {
    const decompress = QUICK.get(name) ?? dense?.get(name);
    if (decompress === undefined) throw unsupported(`compression with ${name}`);
    const output = size === 0 ? new Uint8Array() : decompress(input, size);
    check(output.length === size, WRONG_SIZE);
    return output;
  };
}
