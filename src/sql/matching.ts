import type { Name } from './ast.ts';

/** Something that SQL can name. */
export interface Named {
  readonly name: string;
  /** It was declared without quotes, so PostgreSQL knows it by its lower case, which a quoted name may spell. */
  readonly folded?: boolean;
}

export function declared({ text, quoted }: Name): Named {
  return { name: text, folded: !quoted };
}

/** The candidates that a name means. Unquoted, it matches without regard to case, but an exact match wins. */
export function matching<T extends Named>({ text, quoted }: Name, candidates: readonly T[]): T[] {
  const lower = quoted ? text : text.toLowerCase();
  const alike = candidates.filter(
    ({ name, folded }) => name === text || ((!quoted || folded) && name.toLowerCase() === lower),
  );
  if (alike.length < 2 || alike.every((candidate) => candidate.folded)) return alike;
  const exact = alike.filter(({ name }) => name === text);
  return exact.length > 0 ? exact : alike;
}
