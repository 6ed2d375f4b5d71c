/** The rules by which a mirror gains or loses the work. */
import type { Fired } from '../../catalog/source.ts';
import type { Member } from './member.ts';
import { Reading, type Work } from './reading.ts';
import type { Watch } from './watch.ts';

/** A little more than a download allows, whose own remedy, a request for one range, is cheaper. */
const MIN_STALL_MS = 400;
/** A mirror that has been waited for this long, with as long to go, is compared with another. */
const SLOW_MS = 1000;
const TRIAL_MS = 500;
/** How many times faster a challenger must be to stay in the race. */
const MARGIN = 1.5;

/** What one query has learnt of its mirrors. */
export interface Standings {
  readonly members: readonly Member[];
  /** Rows a millisecond, of those that have been tried and set aside. */
  readonly paces: Map<Member, number>;
  readonly fired: Fired;
}

/** Other mirrors challenge the leader when it fails, stalls or seems slow. One wins by getting further than it has. */
export class Race {
  readonly #leader: Reading;
  readonly #standings: Standings;
  readonly #work: Work;
  readonly #watch: Watch;
  /** Row counts say nothing of speed if the mirrors leave out different rows. */
  readonly #comparable: boolean;
  /** Each with the time that it had been waited for when it first gave anything. */
  readonly #challengers = new Map<Reading, number>();
  readonly #dismissed = new Set<Member>();

  constructor(leader: Reading, standings: Standings, work: Work, watch: Watch, comparable = true) {
    this.#leader = leader;
    this.#standings = standings;
    this.#work = work;
    this.#watch = watch;
    this.#comparable = comparable;
  }

  /** Whether every mirror has failed. */
  get lost(): boolean {
    return this.#leader.state === 'failed' && this.#standings.members.every(({ failure }) => failure !== undefined);
  }

  /** Call it whenever the leader has nothing to give. Returns the mirror that has overtaken it, if one has. */
  review(): Member | undefined {
    const leader = this.#leader;
    const trouble = troubleOf(leader);
    for (const [challenger, warmUpMs] of this.#challengers) {
      challenger.discard();
      const { member, state, rows, gauge } = challenger;
      if (state === 'ended' || rows > leader.rows) return this.#declare(member);
      if (gauge.rate === 0) this.#challengers.set(challenger, gauge.waitedMs);
      const tried = gauge.waitedMs - warmUpMs >= TRIAL_MS || troubleOf(challenger) !== undefined;
      if (state === 'failed') this.#dismiss(challenger, member.failure?.message);
      else if (trouble === undefined && tried && !this.#gains(challenger))
        this.#dismiss(challenger, `${member.name} would not finish before ${leader.member.name}`);
    }
    const running = [...this.#challengers.keys()];
    const idle = this.#standings.members.filter(
      (member) =>
        member !== leader.member && member.failure === undefined && running.every((each) => each.member !== member),
    );
    // One that is still catching up after a good while is no better hope than an untried one.
    const disappoints = (each: Reading): boolean =>
      troubleOf(each) !== undefined || (each.gauge.waitedMs >= SLOW_MS && 2 * each.rows < leader.rows);
    if (trouble !== undefined && running.every(disappoints)) this.#start(idle[0], trouble);
    else if (running.length === 0) this.#audition(idle);
    return undefined;
  }

  close(): void {
    for (const reading of [this.#leader, ...this.#challengers.keys()]) reading.close();
  }

  /** How long the leader needs, if its size is known. */
  get #msLeft(): number {
    const { member, rows, gauge } = this.#leader;
    const total = member.relation?.estimatedRows ?? 0;
    return rows > 0 && total > rows ? (total - rows) / gauge.rate : Infinity;
  }

  #gains({ rows, gauge: { rate } }: Reading): boolean {
    const leader = this.#leader;
    return rate > MARGIN * leader.gauge.rate && (leader.rows - rows) / (rate - leader.gauge.rate) < this.#msLeft;
  }

  /** One that is serving ranges has its share of the work already. */
  #audition(idle: readonly Member[]): void {
    const { member, rows, gauge } = this.#leader;
    if (!this.#comparable || gauge.waitedMs < SLOW_MS || this.#msLeft < SLOW_MS) return;
    const mayBeFaster = (other: Member): boolean =>
      rows === 0
        ? !this.#dismissed.has(other)
        : (this.#standings.paces.get(other) ?? Infinity) > 2 * MARGIN * gauge.rate;
    const pace = rows === 0 ? 'has given no row yet' : `gives ${Math.round(1000 * gauge.rate)} rows a second`;
    this.#start(
      idle.find((other) => !other.entry.lent?.bytes && mayBeFaster(other)),
      `${member.name} ${pace}`,
    );
  }

  #start(member: Member | undefined, why: string): void {
    if (member === undefined) return;
    const challenger = new Reading(member, this.#work, this.#watch);
    this.#challengers.set(challenger, 0);
    this.#standings.fired('hedge', `${why}, so ${member.name} was started`);
    challenger.discard();
  }

  #dismiss(challenger: Reading, why = ''): void {
    challenger.close();
    challenger.member.rest(true);
    this.#challengers.delete(challenger);
    this.#dismissed.add(challenger.member);
    const { rows, gauge } = this.#leader;
    // It is tried again only if the leader slows down.
    if (rows > 0) this.#standings.paces.set(challenger.member, Math.min(challenger.gauge.rate, MARGIN * gauge.rate));
    this.#standings.fired('drop mirror', why);
  }

  #declare(winner: Member): Member {
    const { member, rows, gauge } = this.#leader;
    if (rows > 0) this.#standings.paces.set(member, gauge.rate);
    this.#standings.fired('failover', `${winner.name} took over from ${member.name} after ${rows} rows`);
    return winner;
  }
}

function troubleOf({ member, state, gauge }: Reading): string | undefined {
  if (state === 'failed') return member.failure?.message;
  const { bytes, throttled } = member.transfer;
  if (bytes === 0 && throttled === true) return `${member.name} is not answering`;
  if (!gauge.stalled || gauge.silenceMs < MIN_STALL_MS) return undefined;
  return `${member.name} was silent for ${Math.round(gauge.silenceMs)} ms`;
}
