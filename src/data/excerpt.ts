const MAX_LENGTH = 80;

/** A value as an error message quotes it: cut short, and with control characters escaped. */
export function excerpt(text: string): string {
  return JSON.stringify(text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}...` : text);
}
