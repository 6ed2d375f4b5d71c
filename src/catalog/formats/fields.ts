import type { z as Zod } from 'zod';
import { COMBINING_OPTIONS, FORMAT_NAMES, FORMATS } from './formats.ts';
import { byWrittenName, type Option } from './option.ts';

/** Every format's options, as fields of a catalog's file entry. Whether they suit its format shows when it is opened. */
export function fileOptionFields(z: typeof Zod): object {
  const schemas = { text: z.string(), boolean: z.boolean(), count: z.int().nonnegative(), any: z.unknown() };
  const shapes = new Map<string, Option<unknown>['shape']>();
  for (const table of [...FORMAT_NAMES.map((format) => FORMATS[format].read), COMBINING_OPTIONS]) {
    for (const [name, { option }] of byWrittenName(table))
      shapes.set(name, (shapes.get(name) ?? option.shape) === option.shape ? option.shape : 'any');
  }
  return Object.fromEntries(Array.from(shapes, ([name, shape]) => [name, schemas[shape].optional()]));
}
