/** A table that is all its members together. Of the rows with one key, it has that of the earliest member. */
import type { Relation, SourceFilter } from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { Memory } from '../../storage/pool.ts';
import { blame } from '../blame.ts';
import { Collector, type Order } from './collector.ts';
import { GivenKeys } from './given.ts';
import type { Member } from './member.ts';
import { Reading, type Work } from './reading.ts';
import { Watch } from './watch.ts';

/** Once one member has shown its columns, the others have this long to show theirs before the query is planned. */
const GRACE_MS = 300;

export class Union extends Collector {
  /** All but the fallbacks that have not been called on. */
  readonly #called = new Set(this.members.filter(({ entry }) => entry.fallbackAfterMs === undefined));
  /** Those that have been read to their ends, or have failed. */
  readonly #over = new Set<Member>();
  readonly #lost = new Set<Member>();
  /** The order in which rows have been given. Chance decides that once, and later scans follow. */
  readonly #turns: { readonly member: Member; rows: number }[] = [];

  async open(): Promise<void> {
    const { clock } = this.context.host;
    let deadline = Infinity;
    await this.#each(this.#opening, this.context.signal, () => {
      if (this.members.some(({ relation }) => relation !== undefined))
        deadline = Math.min(deadline, clock.now() + GRACE_MS);
      return clock.now() >= deadline;
    });
  }

  readonly #opening = (member: Member): Promise<Relation> => this.require(member, this.collection.key);

  get mayGrow(): boolean {
    const mayShowMore = ({ relation, failure }: Member): boolean =>
      failure === undefined && (relation === undefined || relation.mayGrow === true);
    return this.members.some(
      (member) => mayShowMore(member) && (this.#called.has(member) || this.#mayBeCalled(member)),
    );
  }

  get estimatedRows(): number | undefined {
    const sizes = this.awaited.map(({ relation }) => relation?.estimatedRows);
    return sizes.includes(undefined) ? undefined : sizes.reduce((sum = 0, size = 0) => sum + size, 0);
  }

  protected get serving(): readonly Member[] {
    return this.members;
  }

  protected get awaited(): readonly Member[] {
    return this.members.filter((member) => this.#called.has(member) && member.failure === undefined);
  }

  protected admits(): boolean {
    return true;
  }

  /** Only a filter on the key treats all rows with one key alike. Another could remove the winner, and not the loser. */
  accepts(filter: SourceFilter): boolean {
    if (this.key !== undefined && !this.key.includes(filter.column)) return false;
    return this.members.some(({ relation }) => relation?.accepts?.(filter));
  }

  survey(wait: boolean): Promise<boolean> {
    const look = async (member: Member): Promise<unknown> =>
      (wait ? await member.open() : member.relation)?.survey?.(wait);
    return this.changedBy(() => this.#each(look, this.context.signal));
  }

  protected async *collect(order: Order, watch: Watch): AsyncGenerator<Batch> {
    // A column cannot be added to rows that have been delivered. But a fallback is there so as not to wait.
    const fellBack = (): boolean =>
      this.members.some(({ entry, relation }) => entry.fallbackAfterMs !== undefined && relation);
    if (order.request.watchNewColumns)
      await this.#each(async (member) => (await this.#opening(member)).survey?.(false), watch.signal, fellBack);
    order.check();
    const readings = new Map<Member, Reading>();
    try {
      yield* this.key === undefined ? this.#mixed(order, readings, watch) : this.#merged(order, readings, watch);
    } finally {
      for (const reading of readings.values()) reading.close();
    }
  }

  /** Rows are given as they come. */
  async *#mixed({ read }: Order, readings: Map<Member, Reading>, watch: Watch): AsyncGenerator<Batch> {
    const turns = this.#turns;
    for (const { member, rows } of turns.map((turn) => ({ ...turn }))) {
      this.#review(readings, read, watch);
      const reading = readings.get(member) as Reading;
      for (const end = reading.rows + rows; reading.rows < end && reading.state === 'running';) {
        const batch = reading.take(end - reading.rows);
        if (batch === undefined) await watch.pause();
        else yield batch;
      }
    }
    while (this.#review(readings, read, watch)) {
      let idle = true;
      for (const [member, reading] of readings) {
        const batch = reading.take();
        if (batch === undefined) continue;
        idle = false;
        if (turns.at(-1)?.member !== member) turns.push({ member, rows: 0 });
        turns[turns.length - 1].rows += batch.length;
        yield batch;
      }
      if (idle) await watch.pause();
    }
    for (const member of readings.keys()) this.#over.add(member);
  }

  /** A row is certain only once the members before its own have ended. So they take turns, while the later ones fetch. */
  async *#merged(order: Order, readings: Map<Member, Reading>, watch: Watch): AsyncGenerator<Batch> {
    const memory = new Memory(this.collection.pool);
    const types = order.columns.map(({ type }) => type);
    const given = new GivenKeys(types, order.key, memory);
    // Under a limit, the later members may never be needed.
    const ahead = order.request.limit === undefined ? order.prefetch : this.#opening;
    const opening = this.#opening;
    async function* read(member: Member, signal: AbortSignal): AsyncGenerator<Batch> {
      await opening(member);
      yield* order.read(member, signal);
    }
    try {
      for (const member of this.members) {
        if (!this.#called.has(member)) continue;
        readings.get(member)?.close();
        const reading = new Reading(member, read, watch);
        readings.set(member, reading);
        for (this.#review(readings, ahead, watch); reading.state === 'running'; this.#review(readings, ahead, watch)) {
          for (const other of readings.values()) if (other !== reading) other.discard();
          const batch = reading.take();
          if (batch === undefined) await watch.pause();
          else yield given.firsts(batch);
        }
        this.#over.add(member);
      }
    } finally {
      memory.release();
    }
  }

  /** Has every member that is called on do something, until they all have, or until that is `enough`. */
  async #each(work: Work, signal: AbortSignal, enough?: () => boolean): Promise<void> {
    const watch = new Watch(this.context.host.clock, signal);
    const readings = new Map<Member, Reading>();
    try {
      while (this.#review(readings, work, watch) && enough?.() !== true) {
        for (const reading of readings.values()) reading.discard();
        await watch.pause();
      }
    } finally {
      for (const reading of readings.values()) reading.close();
    }
  }

  /** Reports failures, calls on fallbacks, and sets to work whoever is not yet. Returns whether any is still at it. */
  #review(readings: Map<Member, Reading>, work: Work, watch: Watch): boolean {
    for (const member of this.members) {
      if (member.failure !== undefined && !this.#lost.has(member)) this.#lose(member);
      if (this.#mayBeCalled(member) || this.#above(member).some(({ failure }) => failure))
        this.#fallBack(member, readings);
      if (this.#called.has(member) && !readings.has(member)) readings.set(member, new Reading(member, work, watch));
    }
    return [...readings.values()].some(({ state }) => state === 'running');
  }

  #above(member: Member): readonly Member[] {
    return this.members.slice(0, this.members.indexOf(member));
  }

  #mayBeCalled(member: Member): boolean {
    return this.#above(member).some((each) => this.#called.has(each) && !this.#over.has(each));
  }

  #fallBack(member: Member, readings: ReadonlyMap<Member, Reading>): void {
    const { fallbackAfterMs } = member.entry;
    if (fallbackAfterMs === undefined || this.#called.has(member)) return;
    const troubleOf = (each: Member): string | undefined => {
      const silenceMs = readings.get(each)?.gauge.silenceMs ?? 0;
      if (each.failure !== undefined) return `${each.name} failed`;
      return silenceMs >= fallbackAfterMs ? `${each.name} was silent for ${Math.round(silenceMs)} ms` : undefined;
    };
    // The nearest fallback above is the remedy for all above that, and this one is for it in turn.
    const above = this.#above(member);
    const nearest = above.findLastIndex(({ entry }) => entry.fallbackAfterMs !== undefined);
    const trouble = above.slice(Math.max(0, nearest)).map(troubleOf).find(Boolean);
    if (trouble === undefined) return;
    this.#called.add(member);
    this.context.fired('fallback', `${trouble}, so ${member.name} was started`);
  }

  #lose(member: Member): void {
    const { name, lost, fired } = this.context;
    const failure = member.failure as NonNullable<Member['failure']>;
    lost(blame(failure, name), member.entry.optional !== true);
    this.#lost.add(member);
    fired('entry lost', failure.message);
  }
}
