/** A hint naming the candidates nearest to a misspelt name, if any is near. */
export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  const tolerance = Math.max(2, Math.floor(wanted.length / 3));
  const near = [...new Set(candidates)]
    .map((candidate) => {
      const lower = candidate.toLowerCase();
      const contains = wanted.length >= 3 && lower.includes(wanted);
      return { candidate, distance: Math.min(editDistance(wanted, lower, tolerance), contains ? tolerance : Infinity) };
    })
    .filter(({ distance }) => distance <= tolerance && distance < wanted.length)
    .toSorted((a, b) => a.distance - b.distance);
  const best = near.filter(({ distance }) => distance === near[0].distance).slice(0, 3);
  return best.length === 0 ? undefined : `Did you mean ${best.map(({ candidate }) => `"${candidate}"`).join(' or ')}?`;
}

/** Edits (insert, delete, replace, swap of neighbours) from a to b; Infinity where lengths alone put it past `limit`. */
function editDistance(a: string, b: string, limit: number): number {
  if (Math.abs(a.length - b.length) > limit) return Infinity;
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length];
}
