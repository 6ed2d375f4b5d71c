/** What is measured at one node, for EXPLAIN ANALYZE. It is plain data, so that a copy on another thread can send its own. */

export interface Profile {
  /** The time spent in the operator. */
  ms: number;
  /** By a name that stands for the same step on every thread. */
  readonly flows: Map<string, Flow>;
}

/** The rows that a router has sent through one step. */
export interface Flow {
  /** What the rows had been through: the inputs of an eddy that they spanned. */
  readonly from: readonly number[];
  /** The step: an input of an eddy, or some of a filter's conditions, or a look-up. */
  readonly to: readonly number[];
  rowsIn: number;
  rowsOut: number;
}

export function newProfile(): Profile {
  return { ms: 0, flows: new Map() };
}

export function flowOf(profile: Profile | undefined, from: readonly number[], to: readonly number[]): Flow {
  const { flows } = profile ?? newProfile();
  const name = `${from.join()}>${to.join()}`;
  if (!flows.has(name)) flows.set(name, { from, to, rowsIn: 0, rowsOut: 0 });
  return flows.get(name) as Flow;
}

/** Adds the counts of `source` to `target`, and leaves it empty. */
export function moveProfile(source: Profile, target = newProfile()): Profile {
  target.ms += source.ms;
  source.ms = 0;
  for (const flow of source.flows.values()) {
    const sum = flowOf(target, flow.from, flow.to);
    sum.rowsIn += flow.rowsIn;
    sum.rowsOut += flow.rowsOut;
    flow.rowsIn = flow.rowsOut = 0;
  }
  return target;
}
