/** What a JSON path means for a document that is still arriving. */
import { EVERY, parseJsonPath, type Step } from '../../catalog/json-path.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import { didYouMean } from '../../data/suggest.ts';
import { Level, type PathField } from './levels.ts';
import { listed, type Naming, type PathDocument } from './path-document.ts';

const ROOT = 'root';

export class JsonPath implements PathDocument {
  readonly format = 'json';
  readonly root: Level;
  /** One for each step, and one for where the last leads. */
  readonly levels: readonly Level[];
  /** The document is several pages of one list. Their envelopes are no more part of `*` than one would be. */
  paged = false;
  readonly #text: string;
  readonly #steps: readonly Step[];

  /** With `lines`, the document is known to be many values, to each of which the path applies. */
  constructor(text: string, lines: boolean) {
    const steps = stepsOf(text);
    const levels: Level[] = [];
    for (let depth = steps.length; depth >= 0; depth--) {
      const [passed, step, next] = [steps.slice(0, depth), steps[depth], levels[0]];
      const name = passed.findLast((each) => typeof each === 'string') ?? ROOT;
      const rule = { name, depth, repeats: lines || passed.includes(EVERY) };
      if (step === EVERY) levels.unshift(new Level({ ...rule, every: next }));
      else if (step !== undefined)
        levels.unshift(new Level({ ...rule, follow: (each) => (each === step ? next : undefined) }));
      else {
        const row = new Level({ ...rule, holds: 'row' });
        levels.unshift(passed.at(-1) === EVERY ? row : new Level({ ...rule, holds: 'rows', every: row }));
      }
    }
    [this.root, this.levels, this.#text, this.#steps] = [levels[0], levels, text, steps];
  }

  naming({ key }: PathField): Naming {
    return { short: key, long: key, rank: 0 };
  }

  shows({ level }: PathField): boolean {
    return this.paged ? this.#steps.slice(0, level.depth + 1).includes(EVERY) : level.repeats;
  }

  checkEmpty(): void {
    const depth = this.levels.findLastIndex(({ first }) => first >= 0);
    if (depth < 0 || this.levels[depth].wasEmpty) return;
    const keys = [...this.levels[depth].fields.keys()];
    const [place, step] = [spelt(this.#steps.slice(0, depth)), this.#steps[depth]];
    const found =
      keys.length > 0 && step !== EVERY
        ? `${place} has the keys ${listed(keys.map(excerpt))}`
        : typeof step === 'string'
          ? `${place} is not an object with keys`
          : `${place} is not ${step === EVERY ? 'an array' : 'an array that long'}`;
    const hint =
      typeof step !== 'string'
        ? undefined
        : keys.length > 0
          ? didYouMean(step, keys)
          : `If it is an array, write ${spelt(this.#steps.toSpliced(depth, 0, EVERY))}.`;
    const message = `the path ${excerpt(this.#text)} matches nothing: ${found}`;
    throw new EddylineError(SqlState.invalidParameterValue, message, { hint });
  }
}

function stepsOf(text: string): Step[] {
  const refuse = (why: string, hint: string): never => {
    throw new EddylineError(SqlState.invalidParameterValue, `the path ${excerpt(text)} ${why}`, { hint });
  };
  const steps =
    parseJsonPath(text) ??
    refuse('is not valid', "Use keys, indexes and [*], as in '$.data[*].items[*]'. Filter with WHERE.");
  if (steps.some((step) => typeof step === 'number' && step < 0))
    refuse('counts from the end of an array', 'An array is read as it arrives, so use an index from 0, or [*].');
  return steps;
}

function spelt(steps: readonly Step[]): string {
  const parts = steps.map((step) => {
    if (typeof step !== 'string') return `[${step === EVERY ? '*' : step}]`;
    return /^\w+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return `$${parts.join('')}`;
}
