/** The paths by which a catalog points into JSON: `data.items`, `$.edges[*].node`, `data[-1].id`, `['@next']`. */

export const EVERY = Symbol('every');

/** A key, an index (negative from the end), or every child. */
export type Step = string | number | typeof EVERY;

const STEP = /\.?\[(?:(-?\d+)|\*|'([^']*)'|"([^"]*)")\]|\.([^.[\]]+)/gy;

/** Undefined if it is not a path. */
export function parseJsonPath(text: string): Step[] | undefined {
  const rest = /^\$(?:$|[.[])/.test(text) ? text.slice(1) : `.${text}`;
  const matches = [...rest.matchAll(STEP)];
  if (matches.map(([all]) => all).join('') !== rest) return undefined;
  return matches.map(([, index, single, double, bare]) =>
    index === undefined ? (single ?? double ?? (bare === undefined || bare === '*' ? EVERY : bare)) : Number(index),
  );
}
