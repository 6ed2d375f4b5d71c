/** Where one execution's operators meet the query's requests: it decodes replies for this plan, and wakes who waits. */
import { SchemaChange, type Capacity, type Found, type Lookup, type Relation } from '../../catalog/source.ts';
import type { Batch } from '../../data/batch.ts';
import type { Field, Type } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import type { OpenTable } from '../../plan/bind/binder.ts';
import type { Plan, Program, Scan } from '../../plan/plan.ts';
import { programNodes } from '../../plan/tree.ts';
import { SourceFailure } from '../source-failure.ts';
import { requestName, type Reply, type Requests } from './requests.ts';

/** One of the look-ups of a table, for one mention of it. */
export interface Target {
  readonly scan: Scan;
  readonly method: number;
}

interface Wanted {
  readonly table: OpenTable;
  /** What all mentions of the table read. */
  readonly columns: readonly Field[];
  records: number;
}

export class Inbox {
  /** How many replies have been admitted. */
  admitted = 0;
  /** While set, no reply is admitted. */
  replaying = false;
  readonly #requests: Requests;
  readonly #watched: ReadonlySet<string>;
  readonly #tables = new Map<string, Wanted>();
  readonly #decoded = new Map<Reply, Batch>();
  readonly #waiters = new Map<Reply, (() => void)[]>();

  constructor(
    program: Program,
    requests: Requests,
    tables: ReadonlyMap<string, OpenTable>,
    watched: ReadonlySet<string>,
  ) {
    this.#requests = requests;
    this.#watched = watched;
    for (const scan of scansLookedUp(program)) {
      const columns = [...(this.#tables.get(scan.table)?.columns ?? []), ...scan.columns];
      const distinct = [...new Map(columns.map(({ name, type }) => [name, { name, type }])).values()];
      this.#tables.set(scan.table, { table: tables.get(scan.table) as OpenTable, columns: distinct, records: 0 });
    }
  }

  /** How many records look-ups have given, or undefined for a table that has none in this plan. */
  recordsOf(table: string): number | undefined {
    return this.#tables.get(table)?.records;
  }

  relationOf({ table }: Scan): Relation {
    return (this.#tables.get(table) as Wanted).table.relation;
  }

  capacityOf(target: Target): Capacity {
    return this.#lookupOf(target).capacity ?? {};
  }

  /** `signal` is given for all the look-ups of a table that also has a scan, and for no others. */
  lookUp(target: Target, key: readonly Value[], types: readonly Type[], signal?: AbortSignal): Reply<Found> {
    const { table } = target.scan;
    const names = (this.#tables.get(table) as Wanted).columns.map(({ name }) => name);
    const fetch = (): Promise<Found> => this.#lookupOf(target).fetch(key, types, names, signal);
    return this.#requests.request(nameOf(target, key, types), fetch, table, signal);
  }

  reaches(target: Target, key: readonly Value[], types: readonly Type[]): boolean {
    return this.#lookupOf(target).reaches?.(key, types) ?? true;
  }

  hasAsked(target: Target, key: readonly Value[], types: readonly Type[]): boolean {
    return this.#requests.known(nameOf(target, key, types)) !== undefined;
  }

  #lookupOf({ scan, method }: Target): Lookup {
    return ((this.#tables.get(scan.table) as Wanted).table.lookups as readonly Lookup[])[method];
  }

  /** The rows of an admitted reply, in the scan's columns. Undefined if the look-up failed, and the query goes on without. */
  rowsOf({ scan }: Target, reply: Reply<Found>): Batch | undefined {
    if (reply.outcome === undefined || 'error' in reply.outcome) return undefined;
    const { columns } = this.#tables.get(scan.table) as Wanted;
    return this.#decode(reply, reply.outcome.value).pick(
      scan.columns.map(({ name }) => columns.findIndex((column) => column.name === name)),
    );
  }

  wait(reply: Reply, resume: () => void): void {
    const waiters = this.#waiters.get(reply);
    if (waiters === undefined) this.#waiters.set(reply, [resume]);
    else waiters.push(resume);
  }

  /** Admits what has arrived, up to the first failure that is not `tolerated`, which it returns. */
  admit(tolerated: (failure: SourceFailure) => boolean): SourceFailure | undefined {
    const { arrivals } = this.#requests;
    let [count, failure]: [number, SourceFailure?] = [0];
    for (const { reply, outcome } of arrivals) {
      let settled = outcome;
      try {
        if (reply.table !== undefined && this.#tables.has(reply.table)) {
          if ('value' in outcome) this.#decode(reply, outcome.value as Found);
          else if (reply.signal === undefined) throw new SourceFailure(reply.table, outcome.error);
        }
      } catch (error) {
        failure = error as SourceFailure;
        if (failure.cause instanceof SchemaChange || !tolerated(failure)) break;
        [settled, failure] = [{ error }, undefined];
      }
      reply.outcome = settled;
      count++;
      for (const resume of this.#waiters.get(reply) ?? []) resume();
      this.#waiters.delete(reply);
    }
    arrivals.splice(0, count);
    this.admitted += count;
    return failure;
  }

  #decode(reply: Reply, found: Found): Batch {
    let batch = this.#decoded.get(reply);
    if (batch === undefined) {
      const key = reply.table as string;
      const wanted = this.#tables.get(key) as Wanted;
      try {
        batch = found(wanted.columns, this.#watched.has(key));
      } catch (error) {
        throw new SourceFailure(key, error);
      }
      wanted.records += batch.length;
      this.#decoded.set(reply, batch);
    }
    return batch;
  }
}

function nameOf({ scan, method }: Target, key: readonly Value[], types: readonly Type[]): string {
  return requestName(`${method} of ${scan.table}`, types, key);
}

function scansLookedUp(program: Program): Scan[] {
  return programNodes(program).flatMap((plan: Plan) => {
    if (plan.kind === 'reevaluate') return scansLookedUp(plan.body);
    return plan.kind === 'lookup' ? [plan.scan] : plan.kind === 'competition' ? [plan.input] : [];
  });
}
