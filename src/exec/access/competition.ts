/**
 * Fills a join's input from two access methods at once: the table's scan, and look-ups of the keys that are wanted.
 * With only look-ups the join above is an index join, and with only the scan a hash join. Race decides the mix.
 *
 * All the rows of one key come from whichever method delivers that key first, so none comes twice. If keys are unique,
 * a scanned row covers its key. Otherwise only the end of the scan does, and its rows are held until it has won.
 * Once every wanted key is covered the operator is satisfied, which cancels the scan.
 */
import type { Fired, Found } from '../../catalog/source.ts';
import { Batch } from '../../data/batch.ts';
import { counted, grouped } from '../../data/counted.ts';
import { messageOf } from '../../data/errors.ts';
import type { Value } from '../../data/value.ts';
import { nullVector, rowRange } from '../../data/vector.ts';
import type * as plans from '../../plan/plan.ts';
import { SpillFile } from '../../storage/spill-file.ts';
import { positionsAt, typesOf } from '../columns.ts';
import type { KeySet } from '../keys/key-set.ts';
import type { Appetite, Context, Operator, Output, Task } from '../operator.ts';
import type { Inbox, Target } from '../requests/inbox.ts';
import type { Reply } from '../requests/requests.ts';
import { KeyCoverage } from './key-coverage.ts';
import { Race } from './race.ts';
import type { Standings } from './standings.ts';

/** While keys are owed, the race is looked at this often even if nothing arrives, so that a stall is noticed. */
const WATCH_MS = 250;
/** How many keys of scanned rows are remembered, in case they come to be wanted. */
const MAX_KNOWN_KEYS = 500_000;

export class Competition implements Operator {
  readonly #plan: plans.Competition;
  readonly #context: Context;
  readonly #inbox: Inbox;
  readonly #target: Target;
  readonly #giver: KeySet | undefined;
  readonly #keyColumns: readonly number[];
  readonly #keys: KeyCoverage;
  readonly #standings: Standings;
  readonly #race: Race;
  readonly #fired: Fired;
  /** The id of each key in flight, oldest first. */
  readonly #flying = new Map<Reply<Found>, number>();
  readonly #answered: Reply<Found>[] = [];
  /** How many of the giver's keys have been taken over. */
  #taken = 0;
  #held: SpillFile | undefined;
  #scanning = false;
  #satisfied = false;

  constructor(plan: plans.Competition, context: Context) {
    const { input: scan, method, types } = plan;
    this.#plan = plan;
    this.#context = context;
    this.#inbox = context.inbox as Inbox;
    this.#target = { scan, method };
    this.#giver = plan.keys === undefined ? undefined : context.keySets?.get(plan.keys);
    this.#keyColumns = positionsAt(scan, plan.key);
    this.#keys = new KeyCoverage(types, context.memory);
    this.#standings = context.standingsOf?.(`${scan.ordinal} ${types.join()}`) as Standings;
    this.#fired = (rule, reason) => context.fired?.(rule, `${scan.name}: ${reason}`);
    const relation = this.#inbox.relationOf(scan);
    this.#race = new Race(this.#standings.leader, relation, this.#inbox.capacityOf(this.#target), this.#fired);
    if (this.#giver === undefined) this.#keys.want(this.#keysFrom(Batch.of(1, [])));
    const earlier = [...this.#standings.asked];
    const ids = this.#keys.want(
      Batch.fromRows(
        types,
        earlier.map(([, { key }]) => key),
      ),
    );
    for (const [i, [reply]] of earlier.entries()) this.#watch(reply, ids[i]);
  }

  get satisfied(): boolean {
    return this.#satisfied;
  }

  get appetite(): Appetite {
    return this.#standings.decided ? 'needs' : this.#scanning ? 'wants' : 'rests';
  }

  get deadline(): number {
    return this.#keys.owed > 0 && !this.#standings.decided ? this.#context.now() + WATCH_MS : Infinity;
  }

  starve(error: unknown): void {
    this.#race.scanOut = true;
    this.#fired('failover', `look-ups take over from the scan (${messageOf(error)})`);
  }

  push(batch: Batch): Batch | undefined {
    this.#race.scanned(batch.length);
    if (this.#standings.decided) return this.#unseen(batch);
    if (this.#plan.unique) return batch.take(this.#keys.scanned(this.#keysIn(batch)));
    (this.#held ??= new SpillFile(typesOf(this.#plan.input.columns), this.#context.memory)).append(batch);
    return undefined;
  }

  flush(final: boolean): Output {
    if (!final || this.#satisfied) return undefined;
    if (this.#keys.owed > 0 && !this.#standings.decided && this.#standings.asked.size > 0)
      this.#fired('cancel look-ups', `the scan has ended, with ${counted(this.#keys.owed, 'key')} not looked up`);
    this.#decide();
    return this.#release();
  }

  poll(): Output {
    if (this.#satisfied) return undefined;
    const standings = this.#standings;
    if (!standings.decided) this.#takeKeys();
    const found = this.#answered.splice(0).flatMap((reply) => this.#install(reply) ?? []);
    if (!standings.decided) this.#steer();
    if (standings.decided && this.#held !== undefined) return this.#release(found);
    // A key that another mention of the table has asked for may be answered at once.
    return found.length > 0 || this.#answered.length > 0 ? found.values() : undefined;
  }

  #takeKeys(): void {
    if (this.#giver === undefined) return;
    const { values, plan } = this.#giver;
    if (values === undefined) return this.#giveUp('overflow', `more than ${counted(plan.listed, 'key')} are wanted`);
    if (values.size > this.#taken)
      this.#keys.want(this.#keysFrom(values.rows.read(rowRange(this.#taken, values.size))));
    this.#taken = values.size;
  }

  /** The giver's keys, each with every combination of the constants. */
  #keysFrom(given: Batch): Batch {
    const { values, types } = this.#plan;
    if (values.every((value) => typeof value === 'number')) return given.pick(values);
    const rows = given
      .toRows(typesOf(this.#giver?.plan.key ?? []))
      .flatMap((row) =>
        values.reduce<Value[][]>(
          (keys, value) =>
            keys.flatMap((key) => (typeof value === 'number' ? [row[value]] : value).map((each) => [...key, each])),
          [[]],
        ),
      );
    return Batch.fromRows(types, rows);
  }

  #steer(): void {
    const keys = this.#keys;
    const complete = this.#giver?.complete ?? true;
    if (complete && keys.owed === 0) {
      this.#satisfied = true;
      if (this.#scanning) this.#fired('cancel scan', `all ${counted(keys.wanted, 'wanted key')} are covered`);
      return this.#cancelLookUps();
    }
    if (this.#inbox.replaying) return;
    const now = this.#context.now();
    const [oldest] = this.#flying.keys();
    const waitedMs = now - (this.#standings.asked.get(oldest)?.since ?? now);
    if (this.#race.isBlocked(this.#flying.size, waitedMs)) {
      this.#fired('cancel look-ups', `they have held every connection for ${grouped(waitedMs)} ms`);
      this.#cancelLookUps();
    }
    const most = (this.#standings.wanted = Math.max(this.#standings.wanted, keys.wanted));
    const coming = complete ? 0 : Math.max(2 * most, this.#plan.lateKeys) - keys.wanted;
    const { wanted, owed, lookedUp } = keys;
    const { scan, window, decisive } = this.#race.orders({ wanted, owed, lookedUp, coming, waitedMs }, now);
    const leads = (this.#standings.leader = this.#race.leader) === 'scan' && !this.#race.scanOut;
    const full = keys.known > MAX_KNOWN_KEYS;
    this.#scanning = scan && !full;
    if (full && leads) return this.#giveUp('overflow', `it has shown more than ${counted(MAX_KNOWN_KEYS, 'key')}`);
    if (decisive && !this.#plan.unique) return this.#decide();
    const next = keys.next(window - this.#flying.size);
    if (next.some(({ key }) => !this.#inbox.reaches(this.#target, key, this.#plan.types)))
      return this.#giveUp('failover', 'a key cannot be looked up');
    const among = this.#flying.size + next.length;
    for (const { id, key } of next) {
      const reply = this.#inbox.lookUp(this.#target, key, this.#plan.types, this.#standings.signal);
      this.#standings.asked.set(reply, { key, since: now, among });
      this.#watch(reply, id);
    }
  }

  /** Unlike a Lookup, this does not wait for its replies before it ends. */
  #watch(reply: Reply<Found>, id: number): void {
    this.#keys.asked(id);
    this.#flying.set(reply, id);
    if (reply.outcome !== undefined) return void this.#answered.push(reply);
    this.#inbox.wait(reply, () => {
      const asked = this.#standings.asked.get(reply);
      if (asked !== undefined) this.#race.answered(this.#context.now() - asked.since, asked.among);
      this.#answered.push(reply);
    });
  }

  /** The reply's rows, if it is the first to bring them. */
  #install(reply: Reply<Found>): Batch | undefined {
    const id = this.#flying.get(reply);
    if (id === undefined) return undefined;
    this.#flying.delete(reply);
    const rows = this.#inbox.rowsOf(this.#target, reply);
    if (rows !== undefined && this.#keys.found(id)) return rows;
    this.#standings.asked.delete(reply);
    if (rows === undefined)
      this.#giveUp('failover', `a look-up failed (${messageOf((reply.outcome as { error: unknown }).error)})`);
    return undefined;
  }

  #giveUp(rule: string, reason: string): void {
    this.#fired(rule, `the scan does the rest, since ${reason}`);
    this.#decide();
  }

  #decide(): void {
    this.#standings.decided = true;
    this.#cancelLookUps();
  }

  #cancelLookUps(): void {
    if (this.#flying.size === 0) return;
    for (const [reply, id] of this.#flying) {
      this.#standings.asked.delete(reply);
      this.#keys.unasked(id);
    }
    this.#flying.clear();
    this.#standings.cancel();
  }

  *#release(first: readonly Batch[] = []): Task {
    const held = this.#held;
    this.#held = undefined;
    yield* first;
    for (const batch of held?.batches() ?? []) yield this.#unseen(batch);
    held?.release();
  }

  #unseen(batch: Batch): Batch {
    return this.#keys.lookedUp === 0 ? batch : batch.take(this.#keys.notLookedUp(this.#keysIn(batch)));
  }

  #keysIn(batch: Batch): Batch {
    const { key, types } = this.#plan;
    const column = (i: number): ReturnType<Batch['column']> =>
      key[i].type === 'unknown' ? nullVector(types[i], batch.length) : batch.column(this.#keyColumns[i]);
    return new Batch(batch.length, key.length, column);
  }
}
