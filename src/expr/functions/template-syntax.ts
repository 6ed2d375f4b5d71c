/** What the templates of `to_char`, `to_date`, `to_timestamp` and `to_number` share. */

/** A pattern such as `YYYY`, in upper case and as it was written; or literal text, which has no `keyword`. */
export interface TemplateToken {
  readonly keyword?: string;
  readonly text: string;
}

/** Splits a template. `keywords` is a regular expression's alternatives, longer ones first. */
export function tokenize(template: string, keywords: string): TemplateToken[] {
  const tokens = new RegExp(`(${keywords}|${keywords.toLowerCase()})|"((?:\\\\.|[^"])*)"?|\\\\(")|(.)`, 'gsu');
  return Array.from(template.matchAll(tokens), ([text, keyword, quoted, quote, char]) =>
    keyword === undefined
      ? { text: quoted?.replace(/\\(.)/gs, '$1') ?? quote ?? char }
      : { keyword: keyword.toUpperCase(), text },
  );
}

/** A word in the case of the pattern that asked for it: `MONTH`, `Month` or `month`. */
export function inCaseOf(pattern: string, word: string): string {
  return pattern === pattern.toUpperCase()
    ? word.toUpperCase()
    : pattern === pattern.toLowerCase()
      ? word.toLowerCase()
      : word;
}

export function ordinalSuffix(digits: string): string {
  return (digits.at(-2) === '1' ? undefined : ['th', 'st', 'nd', 'rd'][Number(digits.at(-1))]) ?? 'th';
}

/** For 1 to 3999. */
export function romanNumeral(n: number): string {
  const shapes = ['', '0', '00', '000', '01', '1', '10', '100', '1000', '02'];
  return String(n).replace(/\d/g, (digit, at: number, digits: string) =>
    shapes[Number(digit)].replace(/\d/g, (step) => 'IVXLCDM'[2 * (digits.length - 1 - at) + Number(step)]),
  );
}
