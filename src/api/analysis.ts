/** The text of EXPLAIN ANALYZE. */
import type { Transfer } from '../catalog/source.ts';
import { counted, grouped } from '../data/counted.ts';
import type { Node } from '../exec/dataflow.ts';
import type { Execution } from '../exec/execution.ts';
import { explain, type Measured, type StepNames } from '../plan/explain.ts';
import type { OpenTables } from './open-tables.ts';
import type { SourceProgress } from './results.ts';

/** Past this many firings of one rule, the rest are only counted. */
const MAX_FIRINGS = 20;

/** The rules that have fired, in order. */
export class Firings {
  readonly #lines: string[] = [];
  readonly #counts = new Map<string, number>();

  get lines(): string[] {
    const cut = [...this.#counts].filter(([, count]) => count > MAX_FIRINGS);
    return [
      ...this.#lines,
      ...cut.map(([rule, count]) => `Rule ${rule}: ${counted(count - MAX_FIRINGS, 'more time')}`),
    ];
  }

  add(rule: string, reason: string, ms: number): void {
    const count = (this.#counts.get(rule) ?? 0) + 1;
    this.#counts.set(rule, count);
    if (count <= MAX_FIRINGS) this.#lines.push(`Rule ${rule} at ${grouped(ms)} ms: ${reason}`);
  }
}

export function describeRun({ program, dataflow, feeds }: Execution): string[] {
  const nodes = new Map(dataflow.nodes.map((node) => [node.plan, node]));
  return explain(program, (plan, names): Measured | undefined => {
    const node = nodes.get(plan);
    if (node === undefined) return undefined;
    // A scan's time is mostly waiting, and so runs from its start to its end.
    const ms = feeds.find(({ leaves }) => leaves.includes(node))?.elapsedMs ?? node.profile.ms;
    return { summary: `${counted(node.rows, 'row')}, ${grouped(ms)} ms`, details: describeRoutes(node, names) };
  });
}

/** Where there was a choice, the rows that took each step, and for an eddy their share of those that had that choice. */
function describeRoutes({ plan, profile }: Node, names: StepNames): string[] {
  const flows = [...profile.flows.values()].filter(({ rowsIn }) => rowsIn > 0);
  if (plan.kind === 'filter' && flows.length < 2 && plan.keyFilters === undefined) return [];
  return flows
    .toSorted(
      (a, b) => a.from.length - b.from.length || a.from.join().localeCompare(b.from.join()) || b.rowsIn - a.rowsIn,
    )
    .map(({ from, to, rowsIn, rowsOut }) => {
      const counts = `${counted(rowsIn, plan.kind === 'reducer' ? 'key' : 'row')} in, ${grouped(rowsOut)} out`;
      if (plan.kind !== 'eddy') return `${to.map(names).join(' AND ')}: ${counts}`;
      const all = flows.reduce((sum, flow) => sum + (flow.from.join() === from.join() ? flow.rowsIn : 0), 0);
      return `${from.map(names).join(', ')} -> ${names(to[0])}: ${Math.round((100 * rowsIn) / all)}%, ${counts}`;
    });
}

export function describeSources(tables: OpenTables, progress: readonly SourceProgress[]): string[] {
  return progress.flatMap((source, i) => {
    const methods = tables.byKey.get(tables.references[i].key)?.relation.methods ?? [];
    return [
      `Read ${source.name}: ${counted(source.rows, 'record')}, ${describeTransfer(source)}, ${source.state}`,
      ...(methods.length < 2 ? [] : methods.map(({ name, transfer }) => `  by ${name}: ${describeTransfer(transfer)}`)),
    ];
  });
}

function describeTransfer({ bytes, requests, retries = 0 }: Transfer): string {
  return `${counted(bytes, 'byte')}, ${counted(requests, 'request')}${retries > 0 ? ` (${retries} retried)` : ''}`;
}
