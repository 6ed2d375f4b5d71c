/** Paths such as `/catalog/book`, `//book` and `/*\/dc:item`, as state machines. */
import { EddylineError, SqlState } from '../../data/errors.ts';
import { excerpt } from '../../data/excerpt.ts';
import type { Name } from './names.ts';

const STEP = /(\/\/?)(?:([\p{L}_][\p{L}\p{N}\p{M}_.-]*):)?(\*|[\p{L}_][\p{L}\p{N}\p{M}_.·-]*)/guy;
/** A set of states is the bits of a small integer. */
const MAX_STEPS = 29;

interface Step {
  /** It may lie at any depth below the step before. */
  readonly descendant: boolean;
  readonly prefix: string | undefined;
  readonly local: string;
}

/** State n is that of an element which ends a match of the first n steps, or is on the way down from one. */
export const START = 1;

export class XmlPath {
  readonly text: string;
  readonly steps: readonly Step[];

  /** A path that does not begin at the root may begin anywhere. */
  constructor(text: string) {
    const whole = text
      .trim()
      .replace(/^(?:\.\/+|(?!\/))/, '//')
      .replace(/(?<=[^/])\/$/, '');
    const matches = [...whole.matchAll(STEP)];
    if (matches.map(([all]) => all).join('') !== whole || matches.length > MAX_STEPS) {
      throw new EddylineError(SqlState.invalidParameterValue, `the path ${excerpt(text)} is not valid`, {
        hint: "Use element names, * and //, as in '/catalog/book'. Attributes are columns, and WHERE filters.",
      });
    }
    this.text = text;
    this.steps = matches.map(([, slashes, prefix, local]) => ({ descendant: slashes === '//', prefix, local }));
  }

  /** The states of an element, from its parent's. A step with no prefix takes the name in any namespace. */
  advance(states: number, name: Name, namespaces: { namespaceOf(prefix: string): string | undefined }): number {
    const { steps } = this;
    let next = 0;
    for (let i = 0; i < steps.length && states >> i !== 0; i++) {
      if (((states >> i) & 1) === 0) continue;
      const { descendant, prefix, local } = steps[i];
      if (descendant) next |= 1 << i;
      if (local !== '*' && local !== name.local) continue;
      if (prefix === undefined || namespaces.namespaceOf(prefix) === name.namespace) next |= 2 << i;
    }
    return next;
  }

  accepts(states: number): boolean {
    return states >> this.steps.length !== 0;
  }
}
