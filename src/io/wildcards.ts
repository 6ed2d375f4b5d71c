/** Glob patterns: `*`, `?` and `[a-z]` within a name, and `**` for any number of folders. */

export const ANY_FOLDERS = '**';

export function hasWildcard(text: string): boolean {
  return /[*?]|\[.+\]/s.test(text);
}

/** The names between a pattern's slashes. `**` last means every file below, and `**.csv` every such file. */
export function stepsOf(pattern: string): string[] {
  const steps = pattern.split('/');
  const last = steps.pop() as string;
  return [...steps, ...(last.startsWith(ANY_FOLDERS) ? [ANY_FOLDERS, last.replace(/^\*+/, '*')] : [last])];
}

/** Such files lie among data, and are not data: a wildcard passes over them. */
export function isHidden(name: string): boolean {
  return /^(?:\.|_(?:SUCCESS|temporary|(?:common_)?metadata|(?:started|committed)_\d+)$)/.test(name);
}

export function nameMatcher(step: string): (name: string) => boolean {
  const parts = step.match(/\*+|\[[!^]?\]?[^\]]*\]|./gsu) ?? [];
  const runs = [''];
  for (const part of parts) {
    if (part.startsWith('*')) runs.push('');
    else runs[runs.length - 1] += sourceOf(part);
  }
  // The first place where a run fits is as good as any, so it is never given back, and no pattern is slow.
  const source = runs.map((run, i) =>
    i === 0 ? run : i === runs.length - 1 ? `.*${run}` : `(?=(.*?${run}))(?:\\${i})`,
  );
  const pattern = new RegExp(`^${source.join('')}$`, 'su');
  return (name) => name === step || (pattern.test(name) && (isHidden(step) || !isHidden(name)));
}

function sourceOf(part: string): string {
  if (part === '?') return '.';
  const [, negated, members] = /^\[([!^]?)(.+)\]$/su.exec(part) ?? [];
  if (members === undefined) return literal(part);
  const ranges = Array.from(members.matchAll(/(.)(?:-(.))?/gsu), ([, low, high = low]) =>
    (low.codePointAt(0) as number) <= (high.codePointAt(0) as number) ? `${literal(low)}-${literal(high)}` : '',
  );
  return `[${negated && '^'}${ranges.join('')}]`;
}

function literal(text: string): string {
  return text.replace(/./gsu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

export function pathMatcher(pattern: string): (path: string) => boolean {
  const steps = stepsOf(pattern).map((step) => (step === ANY_FOLDERS ? undefined : nameMatcher(step)));
  return (path) => {
    const names = path.split('/');
    /** For each count of names, whether the steps so far can use up that many. */
    const reached = [true, ...names.map(() => false)];
    for (const matches of steps) {
      if (matches === undefined)
        for (const [i, name] of names.entries()) reached[i + 1] ||= reached[i] && !isHidden(name);
      else for (let i = names.length; i >= 0; i--) reached[i] = i > 0 && reached[i - 1] && matches(names[i - 1]);
    }
    return reached[names.length];
  };
}
