/** The encoding that an XML document declares, by its byte-order mark or in its first line. Nothing is guessed. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';

/** No declaration is longer. */
export const HEAD_BYTES = 1024;

/** Whether a document's first bytes are enough to tell its encoding. */
export function showsEncoding(head: Uint8Array): boolean {
  return head.includes(0x3e);
}

/** The content type's charset counts only where the document says nothing. */
export function declaredEncoding(head: Uint8Array, contentType = ''): string {
  const [a, b, c] = head;
  if ((a === 0xff && b === 0xfe) || (a === 0x3c && b === 0)) return 'utf-16le';
  if ((a === 0xfe && b === 0xff) || (a === 0 && b === 0x3c)) return 'utf-16be';
  if (a === 0xef && b === 0xbb && c === 0xbf) return 'utf-8';
  const start = String.fromCharCode(...head);
  const label =
    /^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"'>]*)["']/.exec(start)?.[1] ??
    /;\s*charset="?([\w.-]+)/i.exec(contentType)?.[1];
  // What could be read as ASCII is not UTF-16, though .NET says so of whatever it has written to a string.
  if (label === undefined || /^utf-?16/i.test(label)) return 'utf-8';
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new EddylineError(SqlState.invalidEncoding, `the document declares the unknown encoding ${excerpt(label)}`, {
      hint: "Name its encoding with an option such as encoding => 'windows-1252'.",
    });
  }
}
