/** What was typed at the prompt, kept between sessions in a file that only its owner can read. */
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { messageOf } from '../../data/errors.ts';

export const HISTORY_SIZE = 1000;

export class History {
  /** Newest first, as readline wants them. */
  entries: readonly string[] = [];
  /** Undefined once the file has failed. */
  #path: string | undefined;
  readonly #warn: (message: string) => void;

  constructor(warn: (message: string) => void) {
    this.#warn = warn;
    this.#path = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'eddyline', 'history');
    this.#withFile((path) => {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];
      const kept = lines.slice(-HISTORY_SIZE);
      this.entries = kept.toReversed();
      if (lines.length > 2 * HISTORY_SIZE) writeFileSync(path, `${kept.join('\n')}\n`);
    });
  }

  /** Readline recalls single lines, so a statement's are joined unless a comment or a quote gives their ends meaning. */
  add(lines: readonly string[]): void {
    const joinable = lines
      .slice(0, -1)
      .every((line) => !/--|['"]|\$\w*\$/.test(line.replace(/'[^'\\]*'|"[^"]*"/g, '')));
    for (const entry of joinable ? [lines.map((line) => line.trim()).join(' ')] : lines) {
      if (entry.trim() === '' || entry === this.entries[0]) continue;
      this.entries = [entry, ...this.entries].slice(0, HISTORY_SIZE);
      // Appending lets several prompts share the file.
      this.#withFile((path) => appendFileSync(path, `${entry}\n`, { mode: 0o600 }));
    }
  }

  #withFile(use: (path: string) => void): void {
    try {
      if (this.#path !== undefined) use(this.#path);
    } catch (error) {
      this.#path = undefined;
      this.#warn(`History will not be saved: ${messageOf(error)}`);
    }
  }
}
