/** Failures that may pass, and how long to bear with them. */
import { EddylineError, SqlState, type ErrorDetails } from '../data/errors.ts';

/** `refused` is by a rate limit, and `unreachable` means that no connection was made. */
type SetbackKind = 'failed' | 'refused' | 'unreachable' | 'silent';

export class Setback extends EddylineError {
  readonly kind: SetbackKind;

  constructor(kind: SetbackKind, message: string, details?: ErrorDetails & { readonly cause?: unknown }) {
    super(SqlState.connectionFailure, message, details);
    this.kind = kind;
  }
}

/** The silence allowed to a first attempt and to a second, in timeouts. By default they end a hopeless query within 30 s. */
const SILENCES = [1, 1.8];
export const DEFAULT_TIMEOUT_MS = 10_000;
const PATIENCE_MS = 15_000;
/** For a server that has never been reached, whose address is probably wrong. */
const BRIEF_PATIENCE_MS = 1000;
const MIN_ATTEMPTS = 3;
const FIRST_DELAY_MS = 100;
const DELAY_GROWTH = 1.5;
const MAX_DELAY_MS = 1000;

/** A run of setbacks with no progress between them. */
export class Backoff {
  #failures = 0;
  #silences = 0;
  #onlyRefusals = true;
  #since: number | undefined;

  get failures(): number {
    return this.#failures;
  }

  get onlyRefusals(): boolean {
    return this.#onlyRefusals;
  }

  idleMs(timeoutMs: number): number {
    return timeoutMs * SILENCES[this.#silences];
  }

  /** How long to wait before the next attempt, or undefined to give up. */
  delayAfter({ kind }: Setback, now: number, everReached: boolean): number | undefined {
    this.#since ??= now;
    this.#failures++;
    this.#onlyRefusals &&= kind === 'refused';
    if (kind === 'silent' && ++this.#silences === SILENCES.length) return undefined;
    const patience = kind === 'unreachable' && !everReached ? BRIEF_PATIENCE_MS : PATIENCE_MS;
    if (this.#failures >= MIN_ATTEMPTS && now - this.#since >= patience) return undefined;
    const delay = Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * DELAY_GROWTH ** (this.#failures - 1));
    // The clock's low digits differ enough between clients to serve as jitter, and let a test replay it.
    return delay * (0.5 + ((now * Math.SQRT2) % 0.5));
  }
}
