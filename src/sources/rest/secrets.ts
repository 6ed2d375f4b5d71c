import { EddylineError } from '../../data/errors.ts';

/** Anything shorter would match by chance, and hides nothing. */
const MIN_LENGTH = 4;
const MAX_MESSAGE_LENGTH = 500;

/** The values that must not be shown, though a server may well quote them back. */
export class Secrets {
  readonly #spellings = new Set<string>();

  add(secret: string): void {
    if (secret.length < MIN_LENGTH) return;
    const quoted = JSON.stringify(secret).slice(1, -1);
    const form = new URLSearchParams([['', secret]]).toString().slice(1);
    for (const spelling of [secret, encodeURIComponent(secret), form, quoted, quoted.replaceAll('/', '\\/')])
      this.#spellings.add(spelling);
  }

  /** It is cut short only afterwards, so that no half of one is left. */
  hide(text: string): string {
    const longestFirst = [...this.#spellings].toSorted((a, b) => b.length - a.length);
    return longestFirst.reduce((rest, secret) => without(rest, secret), text).slice(0, MAX_MESSAGE_LENGTH);
  }

  /** A copy without them, and without its cause. */
  hiddenIn({ code, message, hint, line }: EddylineError): EddylineError {
    return new EddylineError(code, this.hide(message), { hint: hint && this.hide(hint), line });
  }
}

/** An excerpt may have cut the secret short, and then ends in dots. */
function without(text: string, secret: string): string {
  let rest = text.replaceAll(secret, '***');
  for (let length = secret.length - 1; length >= MIN_LENGTH; length--)
    rest = rest.replaceAll(`${secret.slice(0, length)}...`, '***...');
  return rest;
}
