/**
 * The rules by which a table's scan and its look-ups share the work.
 *
 * Each is judged by how long it would take to finish alone. The leader goes at full speed, and the other gets little:
 * a look-up at a time, for early rows, or a page for each look-up, in case the table is short. What has no known end
 * is taken to go on for as long again. So whichever was right, about twice its time and requests are spent at most.
 */
import { READ_AHEAD_PAGES, type Capacity, type Fired, type Relation } from '../../catalog/source.ts';
import { counted, grouped } from '../../data/counted.ts';
import { movingAverage } from '../moving-average.ts';

export const DEFAULT_CONCURRENCY = 16;

/** What is assumed until something has been measured. */
const USUAL_LATENCY_MS = 100;
const USUAL_PAGES = 8;
const RECENCY = 0.2;
/** The lead changes only by this margin, so that the rule cannot oscillate. */
const MARGIN = 1.25;
/** Look-ups go on beside a leading scan while they have covered at least this share of the keys covered. */
const MIN_SHARE = 1 / 8;
/** By this factor, a scan of unknown length is worth betting on. */
const HOPELESS = 64;
/** A look-up is overdue after this many times the usual latency, and at least this long. */
const PATIENCE = 4;
const MIN_PATIENCE_MS = 1000;

/** What the operator knows of the keys. */
export interface Demand {
  /** How many have been wanted so far, how many of those are not yet covered, and how many look-ups have covered. */
  readonly wanted: number;
  readonly owed: number;
  readonly lookedUp: number;
  /** About how many more will be wanted. */
  readonly coming: number;
  /** How long the oldest look-up in flight has taken. */
  readonly waitedMs: number;
}

export interface Orders {
  readonly scan: boolean;
  /** How many keys may be in flight. */
  readonly window: number;
  /** The scan is so far ahead that it may as well have all the rest. */
  readonly decisive: boolean;
}

/** What is left of the scan. Unless it is `known`, it is a guess. */
interface Remainder {
  readonly pages: number;
  readonly ms: number;
  readonly known: boolean;
}

export class Race {
  leader: 'look-ups' | 'scan';
  /** Set once the scan has failed, or must not go on. */
  scanOut = false;
  readonly #relation: Relation;
  readonly #capacity: Capacity;
  readonly #fired: Fired;
  #latencyMs = Number.NaN;
  #fastestMs = Infinity;
  /** The time between replies, which is what counts once the API has held requests back. */
  #gapMs = Number.NaN;
  #throttled = false;
  readonly #scan = { ms: 0, pages: 0, rows: 0 };
  #scanningSince: number | undefined;

  constructor(leader: Race['leader'], relation: Relation, capacity: Capacity, fired: Fired) {
    this.leader = leader;
    this.#relation = relation;
    this.#capacity = capacity;
    this.#fired = fired;
  }

  /** `keys` were in flight with this one. */
  answered(ms: number, keys: number): void {
    this.#latencyMs = movingAverage(this.#latencyMs, ms, RECENCY);
    this.#gapMs = movingAverage(this.#gapMs, ms / this.#requestsFor(keys), RECENCY);
    this.#fastestMs = Math.min(this.#fastestMs, ms);
  }

  scanned(rows: number): void {
    this.#scan.pages++;
    this.#scan.rows += rows;
  }

  orders(demand: Demand, now: number): Orders {
    const { batch = 1, concurrency = DEFAULT_CONCURRENCY } = this.#capacity;
    this.#scan.ms += now - (this.#scanningSince ?? now);
    this.#throttled ||= this.#relation.transfer?.throttled === true;
    if (this.scanOut) return { scan: false, window: concurrency * batch, decisive: false };

    const spare = concurrency - Number(this.#sharesApi);
    const requests = this.#requestsFor(demand.owed + demand.coming);
    const lookUpsMs = this.#lookUpsLeftMs(requests, this.#slots(spare), demand.waitedMs);
    const left = this.#scanLeft();
    const tight = this.#quotaIsTight(requests, left);
    const ahead = !tight && lookUpsMs > left.ms * (this.leader === 'scan' ? 1 / MARGIN : MARGIN);
    if (ahead !== (this.leader === 'scan')) {
      this.leader = ahead ? 'scan' : 'look-ups';
      this.#fired(
        `prefer ${this.leader}`,
        tight ? 'the quota may not last for the scan' : comparison(demand, lookUpsMs, left),
      );
    }

    const promising = lookUpsMs > left.ms / 2 || this.#requestsFor(demand.wanted + demand.coming) >= left.pages;
    const scan = ahead || (promising && !tight);
    this.#scanningSince = scan ? now : undefined;
    if (!ahead) return { scan, window: this.#slots(scan ? spare : concurrency) * batch, decisive: false };
    const harmless = spare > 0 && !this.#throttled && lookUpsMs < Infinity;
    const useful = demand.lookedUp >= MIN_SHARE * (demand.wanted - demand.owed);
    return { scan, window: harmless && useful ? batch : 0, decisive: left.known || lookUpsMs > HOPELESS * left.ms };
  }

  /** Whether overdue look-ups hold every connection that the scan could use. If so, they are taken to be slower still. */
  isBlocked(keysInFlight: number, waitedMs: number): boolean {
    const { concurrency = DEFAULT_CONCURRENCY } = this.#capacity;
    const overdue = waitedMs > Math.max(MIN_PATIENCE_MS, PATIENCE * (this.#latencyMs || 0));
    const blocked = overdue && this.#sharesApi && !this.scanOut && this.#requestsFor(keysInFlight) >= concurrency;
    if (blocked) this.#latencyMs = 2 * waitedMs;
    return blocked;
  }

  get #sharesApi(): boolean {
    return this.#capacity.api !== undefined && this.#capacity.api === this.#relation.api;
  }

  /** Look-ups are sure to fit the quota, but only just, and the scan is not. */
  #quotaIsTight(requests: number, { pages, known }: Remainder): boolean {
    const slack = this.#quota - requests;
    return this.#sharesApi && slack >= 0 && slack < 2 * READ_AHEAD_PAGES && !(known && pages <= this.#quota);
  }

  /** Less what the scan may be reading ahead. */
  get #quota(): number {
    const ahead = this.#sharesApi ? Math.min(this.#scan.pages >> 1, READ_AHEAD_PAGES) : 0;
    return (this.#capacity.quota ?? Infinity) - ahead;
  }

  /** Under a rate limit, more requests in flight would only queue, ahead of the scan's. */
  #slots(concurrency: number): number {
    const latencyMs = this.#fastestMs === Infinity ? USUAL_LATENCY_MS : this.#fastestMs;
    const busy = Math.ceil(((this.#capacity.rateLimit ?? Infinity) * Math.max(latencyMs, 1)) / 1000);
    return Math.max(1, Math.min(concurrency, busy));
  }

  #lookUpsLeftMs(requests: number, slots: number, waitedMs: number): number {
    const { rateLimit = Infinity } = this.#capacity;
    if (requests > this.#quota) return Infinity;
    const latencyMs = Math.max(waitedMs, Number.isNaN(this.#latencyMs) ? this.#pageMs : this.#latencyMs);
    const heldBackMs = this.#throttled && !Number.isNaN(this.#gapMs) ? requests * this.#gapMs : 0;
    return Math.max(Math.ceil(requests / slots) * latencyMs, (1000 * requests) / rateLimit, heldBackMs);
  }

  #scanLeft(): Remainder {
    const { pages, rows } = this.#scan;
    const total = this.#relation.estimatedRows ?? 0;
    const known = rows > 0 && rows <= total;
    const left = known ? ((total - rows) * pages) / rows : Math.max(pages, USUAL_PAGES);
    const sharedRate = this.#sharesApi ? this.#capacity.rateLimit : undefined;
    // Even at its promised end, a scan that has stalled is not nearly done.
    return { pages: left, ms: Math.max(left, 1) * Math.max(this.#pageMs, 1000 / (sharedRate ?? Infinity)), known };
  }

  /** A first page may have been fetched beforehand, so a guess counts as one page more. */
  get #pageMs(): number {
    const guessMs = this.#fastestMs === Infinity ? USUAL_LATENCY_MS : this.#fastestMs;
    return (this.#scan.ms + guessMs) / (this.#scan.pages + 1);
  }

  #requestsFor(keys: number): number {
    return Math.ceil(keys / (this.#capacity.batch ?? 1));
  }
}

function comparison({ owed, coming }: Demand, lookUpsMs: number, { ms, known }: Remainder): string {
  const keys = counted(owed, 'key') + (coming > 0 ? ' and those to come' : '');
  const cost = lookUpsMs === Infinity ? 'more than the quota' : `about ${grouped(lookUpsMs)} ms`;
  return `looking up ${keys} would take ${cost}, and the rest of the scan ${known ? 'about' : 'perhaps'} ${grouped(ms)} ms`;
}
