/** The contract between operators and the dataflow that drives them. */
import type { Fired } from '../catalog/source.ts';
import type { Batch } from '../data/batch.ts';
import type { Environment } from '../expr/registry.ts';
import type { Plan } from '../plan/plan.ts';
import type { Memory } from '../storage/pool.ts';
import type { Standings } from './access/standings.ts';
import type { KeySet } from './keys/key-set.ts';
import type { Profile } from './profile.ts';
import type { ProvisionalErrors } from './provisional-errors.ts';
import type { Inbox } from './requests/inbox.ts';
import type { Reply } from './requests/requests.ts';

/**
 * Work that can be put down and taken up again. Each step does a bounded amount and may give a batch, which is dealt
 * with completely before the next step runs.
 */
export type Task = IterableIterator<Batch | undefined>;

export type Output = Batch | Task | undefined;

export function taskOf(output: Output): Task {
  return output !== undefined && Symbol.iterator in output ? output : [output].values();
}

/** Batches are pushed into an operator. It never pulls or waits, and copies whatever it keeps past a call or task. */
export interface Operator {
  push(batch: Batch, port: number): Output;
  /** The input at `port` is covered, and all its rows have been dealt with. */
  end?(port: number): Output;
  /** Gives what has changed since the last flush. It is called at quiet points: for snapshots, and once as `final`. */
  flush?(final: boolean): Output;
  /** True once no further input can matter. */
  readonly satisfied?: boolean;
  /** True while it has spilled rows whose results it would otherwise have given by now. A flush gives those too. */
  readonly behind?: boolean;
  /** Gives them, at a quiet point. */
  catchUp?(): Output;

  /** At every quiet point, acts on what it has learnt other than from its inputs. Undefined if that comes to nothing. */
  poll?(): Output;
  /** When it must be polled again, though nothing arrive. */
  readonly deadline?: number;
  /** For an operator straight above a scan. The default is `needs`. */
  readonly appetite?: Appetite;
  /** Its scan has failed, at a time when it did not need it. */
  starve?(error: unknown): void;
  /** How many requests it has yet to make for the rows that it holds. */
  readonly backlog?: number;

  /** How another thread could do this operator's work for rows that come in at `port`, as things stand now. */
  detach?(port: number): Detached | undefined;
  /** Takes on the `state` of `detach`. */
  attach?(port: number, state: unknown): void;
  /** Takes the output of a `partial` copy. Without this, it is pushed like any other input. */
  absorb?(partial: Batch): Output;
}

/** The scan is not read while its readers all rest, and its failure counts only once one of them needs it. */
export type Appetite = 'needs' | 'wants' | 'rests';

export interface Detached {
  /** What the copy runs, if not this operator's own plan. */
  readonly plan?: Plan;
  /** Plain data, in shared memory where it is large. */
  readonly state?: unknown;
  /** The copy only condenses a split's rows, and this operator still has to absorb the result. */
  readonly partial?: boolean;
  /** It may give many more rows than it takes. */
  readonly multiplies?: boolean;
}

export type Routing = 'adaptive' | 'lottery' | 'fixed';

/** The settings that operators go by. Plain data. */
export interface Tuning {
  readonly routing: Routing;
  readonly seed: number;
  /** The most rows in a batch that an operator makes. */
  readonly batchRows: number;
  readonly maxRecursionDepth: number;
  readonly maxRecursionRows: number;
}

export interface Context extends Tuning {
  readonly environment: Environment;
  /** The operator's own. It is released when the operator ends. */
  readonly memory: Memory;
  /** The operator's own. */
  readonly profile?: Profile;
  /** Present only for an operator whose input may be retracted. */
  readonly errors?: ProvisionalErrors;
  /** Absent in a fragment, which makes no requests. */
  readonly inbox?: Inbox;
  /** By the id of their Keys node. Absent in a fragment. */
  readonly keySets?: ReadonlyMap<number, KeySet>;
  /** They are the query's, and outlast its plans. Absent in a fragment. */
  readonly standingsOf?: (mention: string) => Standings;
  /** Has `resume` called at a quiet point, once the reply has been admitted. The operator does not end before that. */
  readonly wait: (reply: Reply, resume: () => Output) => void;
  /** The dataflow ends without the rows that are waiting, as one that is run afresh for each snapshot must. */
  readonly hasty?: boolean;
  /** Absent in a fragment. */
  readonly fired?: Fired;
  /** About how many rows a plan will give. Absent in a fragment. */
  readonly rowsOf?: (plan: Plan) => number;
  /** Seeded, in [0, 1). */
  readonly random: () => number;
  readonly now: () => number;
}

/** Marsaglia's xorshift. */
export function seeded(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}
