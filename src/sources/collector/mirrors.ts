/** A table of which any one member is the whole. One leads at a time, and the next goes on from the rows it gave. */
import { Restart, type SourceContext, type SourceFilter } from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { Memory } from '../../storage/pool.ts';
import { Collector, type Collection, type Order } from './collector.ts';
import { GivenKeys, GivenPrefix, type Given } from './given.ts';
import type { Member } from './member.ts';
import { Race, type Standings } from './race.ts';
import { Reading, type Rows, type Work } from './reading.ts';
import { Watch } from './watch.ts';

/** A member's time as the leader. A new plan goes through the same legs, so that it meets the rows in the same order. */
interface Leg {
  readonly member: Member;
  /** How many of its rows were read before the next took over. */
  readonly rows: number;
}

export class Mirrors extends Collector {
  readonly #standings: Standings;
  readonly #filterAlike: boolean;
  #legs: Leg[] = [];
  #leader: Member;
  /** The one whose columns are the table's. */
  #model: Member | undefined;
  /** All that have led since then. */
  #serving = new Set<Member>();

  /** `filterAlike` says that a filter takes the same rows out of every mirror. */
  constructor(collection: Collection, filterAlike: boolean, context: SourceContext) {
    super(collection, context);
    this.#standings = { members: this.members, paces: new Map(), fired: context.fired };
    this.#filterAlike = filterAlike;
    [this.#leader] = this.members;
  }

  async open(): Promise<void> {
    const { key, lookups } = this.collection;
    const needs = [...key, ...(lookups?.lookups ?? []).flatMap((lookup) => lookup.needs)];
    await this.#firstTo(async (member) => {
      const relation = await this.require(member, needs);
      const empty = relation.columns.length === 0 && relation.api === undefined && !(await relation.survey?.(true));
      // More likely a failed upload than an empty table, unless no mirror says otherwise.
      if (empty && this.members.some((other) => other !== member && other.failure === undefined))
        throw new EddylineError(SqlState.badFileFormat, 'it is empty');
    });
    this.#model = this.#leader;
  }

  get mayGrow(): boolean {
    return this.#model?.relation?.mayGrow === true && this.#leader.relation?.mayGrow === true;
  }

  get estimatedRows(): number | undefined {
    return this.#leader.relation?.estimatedRows;
  }

  get api(): string | undefined {
    return this.#leader.relation?.api;
  }

  protected get serving(): readonly Member[] {
    return [...this.#serving];
  }

  protected get awaited(): readonly Member[] {
    return [this.#leader];
  }

  protected admits(column: string): boolean {
    const model = this.#model;
    return model?.relation?.mayGrow === true || (model?.columns ?? []).some(({ name }) => name === column);
  }

  /** Without a key, a mirror that left out other rows than the leader could not go on from it. */
  accepts(filter: SourceFilter): boolean {
    return (this.key !== undefined || this.#filterAlike) && this.#leader.relation?.accepts?.(filter) === true;
  }

  survey(wait: boolean): Promise<boolean> {
    const look = async (member: Member): Promise<unknown> => (await member.open()).survey?.(wait);
    return this.changedBy(() => this.#firstTo(look));
  }

  protected async *collect(order: Order, watch: Watch): AsyncGenerator<Batch> {
    const memory = new Memory(this.collection.pool);
    // Nothing is noted while the first leader lasts. If it does not, it still has the rows that it gave.
    let given: Given | undefined;
    try {
      for (let index = 0; ; index++) {
        const { member, rows = Infinity } = this.#legs.at(index) ?? { member: this.#leader };
        const end = yield* this.#lead(member, rows, given, order, watch);
        if (end === 'whole') return;
        if (end.next !== undefined) {
          this.#legs = [...this.#legs.slice(0, index), { member, rows: end.rows }];
          this.#appoint(end.next);
        }
        given ??= await this.#recall(member, end.rows, order, memory, watch);
      }
    } finally {
      memory.release();
    }
  }

  /** One leg, of at most `most` rows. It may end early, with another mirror as the `next` leader. */
  async *#lead(
    member: Member,
    most: number,
    given: Given | undefined,
    order: Order,
    watch: Watch,
  ): AsyncGenerator<Batch, 'whole' | { readonly rows: number; readonly next?: Member }> {
    const [turn, known] = [given?.turn(), given?.rows ?? 0];
    const leader = new Reading(member, this.#checked(order.read, order), watch);
    // One server may leave out rows that fail a filter, where another has not.
    const lenient = this.key !== undefined && Boolean(order.request.filters?.length);
    const comparable = this.#filterAlike || !order.request.filters?.length;
    const race = new Race(leader, this.#standings, this.#checked(order.prefetch, order), watch, comparable);
    try {
      while (leader.rows < most) {
        const batch = leader.take(most - leader.rows);
        const fresh = batch && turn ? turn.fresh(batch) : batch;
        if (fresh !== undefined) yield fresh;
        else if (batch !== undefined || (leader.state === 'ended' && !lenient && turn?.whole === false))
          return {
            rows: leader.rows - (batch?.length ?? 0),
            next: this.#diverged(member, !batch && leader.rows < known),
          };
        else if (leader.state === 'ended') return 'whole';
        else {
          const next = await this.#review(race, watch);
          if (next !== undefined) return { rows: leader.rows, next };
        }
      }
      return { rows: most };
    } finally {
      race.close();
      this.#appoint(this.#leader);
    }
  }

  /** A mirror that lacks a column would give NULLs for it. */
  #checked(work: Rows, { columns }: Order): Rows {
    const shown = columns.filter(({ name, type }) => type !== 'unknown' && this.admits(name)).map(({ name }) => name);
    const require = (member: Member): Promise<unknown> => this.require(member, member === this.#model ? [] : shown);
    return async function* (member, signal) {
      await require(member);
      yield* work(member, signal);
    };
  }

  /** Reads again the rows that the first leader gave. */
  async #recall(member: Member, rows: number, order: Order, memory: Memory, { signal, clock }: Watch): Promise<Given> {
    const types = order.columns.map(({ type }) => type);
    const given = this.key === undefined ? new GivenPrefix() : new GivenKeys(types, order.key, memory);
    const turn = given.turn();
    let left = rows;
    try {
      for await (const batch of rows === 0 ? [] : order.read(member, signal)) {
        turn.fresh(batch.slice(0, left));
        if ((left -= batch.length) <= 0) break;
        await clock.breathe();
      }
    } catch (error) {
      if (error instanceof EddylineError && !signal.aborted) this.#restart(`${member.name} cannot be read again`);
      throw error;
    }
    return given;
  }

  /** Starts afresh from the leader, unless rows have been delivered. */
  #restart(why: string): void {
    if (this.context.mayRestart?.() !== true) return;
    this.#legs = [];
    this.#model = this.#leader;
    this.#serving = new Set([this.#leader]);
    this.forgetColumns();
    this.context.fired('restart', `${why}, so the table is read anew from ${this.#leader.name}`);
    throw new Restart(why);
  }

  /** Gives the mirror to try in place of one that cannot go on from the rows given. A `short` one cannot be the table. */
  #diverged(member: Member, short: boolean): Member {
    const differs = this.key === undefined ? 'does not begin with the rows' : 'lacks or repeats a key among the rows';
    const what = short ? 'has fewer rows than those' : differs;
    if (!short) this.#restart(`${member.name} ${what} already read`);
    const hint = short
      ? 'Check that each mirror is a whole copy.'
      : this.key === undefined
        ? "Run the query again. If the mirrors differ only in order, declare the table's key."
        : 'Run the query again, and check that no two rows have the same key.';
    member.fail(new EddylineError(SqlState.sourceChanged, `it ${what} that were already read`, { hint }));
    this.context.fired('drop mirror', `${member.name} ${what} already read`);
    const others = this.members.filter(({ failure }) => failure === undefined);
    if (others.length === 0) throw this.#failure();
    return others[0];
  }

  /** Has the leader do something, or whichever mirror does it first if the leader is in trouble. */
  async #firstTo(work: Work): Promise<void> {
    const watch = new Watch(this.context.host.clock, this.context.signal);
    const leader = new Reading(this.#leader, work, watch);
    const race = new Race(leader, this.#standings, work, watch);
    let winner: Member | undefined;
    try {
      while (winner === undefined) {
        leader.discard();
        winner = leader.state === 'ended' ? leader.member : await this.#review(race, watch);
      }
    } finally {
      race.close();
    }
    this.#appoint(winner);
  }

  async #review(race: Race, watch: Watch): Promise<Member | undefined> {
    const winner = race.review();
    if (winner !== undefined) return winner;
    if (race.lost) throw this.#failure();
    await watch.pause();
    return undefined;
  }

  #appoint(leader: Member): void {
    this.#leader = leader;
    this.#serving.add(leader);
    for (const member of this.members) member.rest(member !== leader);
  }

  #failure(): EddylineError {
    const failures = this.members.flatMap(({ failure }) => failure ?? []);
    const { code, hint, line } = failures.find((each) => each.code === SqlState.sourceChanged) ?? failures[0];
    const all = failures.map(({ message }) => message).join('; ');
    const source = this.context.name;
    if (failures.length > 1) return new EddylineError(code, `${source}: every mirror failed: ${all}`, { source, hint });
    return new EddylineError(code, all, { source, hint, line });
  }
}
