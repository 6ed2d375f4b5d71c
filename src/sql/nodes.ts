/** Reading the parser library's tree. A node is `{ Tag: fields }`, and a field that is zero, false or empty is absent. */
import type { Node } from 'libpg-query';

type Tag = Node extends infer N ? (N extends unknown ? keyof N : never) : never;
type Fields<T extends Tag> = Extract<Node, Record<T, unknown>>[T];

/** The fields of a node whose tag the grammar guarantees. */
export function unwrap<T extends Tag>(node: Node | undefined, tag: T): Fields<T> {
  return (node as unknown as Record<T, Fields<T>>)[tag];
}

export function itemsOf(list: Node | undefined): Node[] {
  return unwrap(list, 'List').items ?? [];
}

export function stringsOf(nodes: readonly Node[] = []): string[] {
  return nodes.map((node) => unwrap(node, 'String').sval ?? '');
}

/** A qualified name of a function, type or operator, in lower case. Built-in ones lose their schema. */
export function builtInName(nodes: readonly Node[] | undefined): string {
  const parts = stringsOf(nodes);
  return (parts.length > 1 && parts[0] === 'pg_catalog' ? parts.slice(1) : parts).join('.').toLowerCase();
}

/** The least and the greatest location in a subtree. Nodes record where they start, and some not even that. */
export function extentOf(subtree: unknown): { first: number; last: number } {
  const extent = { first: Infinity, last: -1 };
  const pending = [subtree];
  for (const value of pending) {
    if (typeof value !== 'object' || value === null) continue;
    if ('location' in value && typeof value.location === 'number' && value.location >= 0) {
      extent.first = Math.min(extent.first, value.location);
      extent.last = Math.max(extent.last, value.location);
    }
    for (const child of Object.values(value)) pending.push(child);
  }
  return extent;
}
