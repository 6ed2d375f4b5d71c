/** The dull way to read XML: saxes, with its own namespace handling, builds the whole tree. */
import { SaxesParser } from 'saxes';

export interface Node {
  readonly name: string;
  readonly namespace: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly content: (Node | string)[];
  readonly parent?: Node;
}

export function treeOf(text: string): Node {
  const parser = new SaxesParser({ xmlns: true });
  let open: Node = { name: '', namespace: '', attributes: {}, content: [] };
  parser.on('opentag', ({ local, uri, attributes }) => {
    const pairs = Object.values(attributes).map(({ name, value }) => [name, value]);
    const node = { name: local, namespace: uri, attributes: Object.fromEntries(pairs), content: [], parent: open };
    open.content.push(node);
    open = node;
  });
  parser.on('closetag', () => (open = open.parent!));
  parser.on('text', (part) => open.content.push(part));
  parser.on('cdata', (part) => open.content.push(part));
  parser.write(text).close();
  return open;
}

export function childrenOf(node: Node, name?: string): Node[] {
  return node.content.filter((each): each is Node => typeof each !== 'string' && (name ?? each.name) === each.name);
}

/** In document order. */
export function descendantsOf(node: Node, name: string): Node[] {
  return childrenOf(node).flatMap((child) => [...(child.name === name ? [child] : []), ...descendantsOf(child, name)]);
}

export function textOf(node: Node): string {
  return node.content.map((each) => (typeof each === 'string' ? each : textOf(each))).join('');
}
