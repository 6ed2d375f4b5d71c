/** The interactive prompt. */
import { createInterface } from 'node:readline';
import { stdin } from '../../node/streams.ts';
import { isComplete } from '../../sql/parse.ts';
import { History, HISTORY_SIZE } from './history.ts';
import { paletteOf } from './palette.ts';

const PROMPT = 'eddyline> ';
const CONTINUATION = '     ...> ';
const QUIT = /^\s*(?:\\q|\.?quit|\.?exit)\s*;?\s*$/i;
const ASK_HELP = /^\s*(?:\\?\?|\\h|\.?help)\s*;?\s*$/i;

const HELP = `End each statement with a semicolon. It may run over several lines.

  SELECT * FROM 'file.csv' LIMIT 10;   query a file or a URL
  DESCRIBE 'file.csv';                 list its columns and their types
  CREATE VIEW name AS SELECT ...;      name a query; SHOW TABLES; lists the names
  EXPLAIN ANALYZE SELECT ...;          run a query and show its plan
  SHOW ALL;                            list the settings that SET changes

Ctrl-C cancels a query, or what you have typed. Ctrl-D or quit leaves.
`;

/** Runs each complete input until the user leaves. `run` reports its own errors, and hears Ctrl-C as a signal. */
export async function repl(title: string, run: (sql: string) => Promise<unknown>): Promise<void> {
  const output = process.stdout.isTTY ? process.stdout : process.stderr;
  const { bold, dim } = paletteOf(output);
  output.write(`${bold(title)}  ${dim('End statements with a semicolon. Type help, or quit.')}\n`);
  // The prompt is standard input's one reader, so that no query can take it, and then close it.
  stdin();
  const history = new History((message) => output.write(`${dim(message)}\n`));
  const prompt = new Prompt(output, history.entries);
  let lines: string[] = [];
  for (;;) {
    const input = await prompt.read(lines.length === 0 ? PROMPT : CONTINUATION);
    if (input === END || (lines.length === 0 && input !== CANCEL && QUIT.test(input))) break;
    if (input === CANCEL) {
      lines = [];
    } else if (lines.length === 0 && ASK_HELP.test(input)) {
      output.write(HELP);
    } else {
      lines.push(input);
      const sql = lines.join('\n');
      if (!(await isComplete(sql))) continue;
      history.add(lines);
      prompt.recall(history.entries);
      lines = [];
      if (sql.trim() !== '') await prompt.standAside(() => run(sql));
    }
  }
  prompt.close();
}

const CANCEL = Symbol('Ctrl-C');
const END = Symbol('Ctrl-D');

type Input = string | typeof CANCEL | typeof END;

/** Readline, one input at a time. Pasted lines arrive together and wait their turn. */
class Prompt {
  readonly #output: NodeJS.WriteStream;
  readonly #readline: ReturnType<typeof createInterface>;
  /** Readline keeps its history in this very array. */
  readonly #recalled: string[];
  readonly #inputs: Input[] = [];
  #wake: (() => void) | undefined;

  constructor(output: NodeJS.WriteStream, history: readonly string[]) {
    this.#output = output;
    this.#recalled = [...history];
    this.#readline = createInterface({
      input: process.stdin,
      output,
      history: this.#recalled,
      historySize: HISTORY_SIZE,
    })
      .on('line', (line) => this.#receive(line))
      .on('close', () => this.#receive(END))
      .on('SIGINT', () => this.#cancel())
      .on('SIGCONT', () => this.#readline.prompt(true));
  }

  async read(prompt: string): Promise<Input> {
    if (this.#inputs.length === 0) {
      this.#readline.setPrompt(prompt);
      this.#readline.prompt(true);
      await new Promise<void>((resolve) => (this.#wake = resolve));
    }
    const input = this.#inputs.shift() ?? END;
    if (input === END) this.#output.write('\n');
    return input;
  }

  recall(history: readonly string[]): void {
    this.#recalled.splice(0, Infinity, ...history);
  }

  /** Gives the terminal back for a while, so that Ctrl-C is a signal again and keys wait in its buffer. */
  async standAside(work: () => Promise<unknown>): Promise<void> {
    const { isRaw } = process.stdin;
    this.#readline.pause();
    // A paste may have left part of a line here. It comes back with the next prompt.
    this.#output.cursorTo(0);
    this.#output.clearLine(0);
    process.stdin.setRawMode(false);
    await work();
    process.stdin.setRawMode(isRaw);
  }

  close(): void {
    this.#readline.close();
  }

  #receive(input: Input): void {
    this.#inputs.push(input);
    this.#wake?.();
  }

  /** Leaves the abandoned line on the screen, as a shell does, and empties the editor. */
  #cancel(): void {
    this.#readline.write('', { ctrl: true, name: 'e' });
    const { rows } = this.#readline.getCursorPos();
    // Readline moves up over the rows that the line took before it redraws.
    this.#output.write(`^C${'\n'.repeat(rows + 1)}`);
    this.#readline.write('', { ctrl: true, name: 'u' });
    this.#receive(CANCEL);
  }
}
