import type { Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { vectorOf, type Vector } from '../../data/vector.ts';

/** Computes one call for each row in turn. */
export interface Evaluator {
  /** Works out the current row's result. */
  step(): void;
  /** The results since it was last asked. */
  take(): Vector;
}

export function evaluatorOf(type: Type, compute: () => Value): Evaluator {
  const results: Value[] = [];
  return { step: () => void results.push(compute()), take: () => vectorOf(type, results.splice(0)) };
}
