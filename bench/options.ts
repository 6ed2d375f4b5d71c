/** What the command line settles for every suite. */
export interface Options {
  readonly scale: number;
  readonly threads: number;
  /** Timed runs of each engine, after one warm-up. */
  readonly runs: number;
  readonly queries: readonly number[];
  readonly queryDir: string;
  readonly dataDir: string;
  /** The script of Eddyline's command line. */
  readonly cli: string;
}

/** Prints its report, and tells whether every answer was right. */
export type Suite = (options: Options) => Promise<boolean>;
