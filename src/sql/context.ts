import type { Node } from 'libpg-query';
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import type { Expression, Query } from './ast.ts';
import type { Rewrite } from './dialect.ts';
import { MAX_DEPTH, MAX_QUERY_DEPTH, MAX_REPEATED_NODES, tooComplex, tooDeep } from './limits.ts';
import { Names } from './names.ts';
import { extentOf } from './nodes.ts';
import { firstFrom, type Script, type Token } from './script.ts';

/** Expressions and queries hold each other. Their converters meet here, where the nesting is counted. */
interface Converters {
  expression(context: Context, node: Node): Expression;
  query(context: Context, node: Node): Query;
}

/** What the conversion of one statement's tree needs: its text, and how much of each limit is used. */
export class Context {
  readonly tokens: readonly Token[];
  readonly names: Names;
  readonly #script: Script;
  readonly #rewrite: Rewrite;
  readonly #converters: Converters;
  #depth = 0;
  #queryDepth = 0;
  #nodes = 0;
  #repeatedNodes = 0;

  constructor(script: Script, tokens: readonly Token[], rewrite: Rewrite, converters: Converters) {
    this.tokens = tokens;
    this.names = new Names(tokens, rewrite.shift);
    this.#script = script;
    this.#rewrite = rewrite;
    this.#converters = converters;
  }

  /** The grammar guarantees the node, though the library's types do not say so. */
  expression(node: Node | undefined): Expression {
    this.#descend(1);
    const expression = this.#converters.expression(this, node as Node);
    this.#depth--;
    return expression;
  }

  optional(node: Node | undefined): Expression | undefined {
    return node && this.expression(node);
  }

  expressions(nodes: readonly Node[] = []): Expression[] {
    return nodes.map((node) => this.expression(node));
  }

  query(node: Node | undefined): Query {
    if (this.#queryDepth++ > MAX_QUERY_DEPTH) throw tooComplex(`queries are nested more than ${MAX_QUERY_DEPTH} deep`);
    const query = this.#converters.query(this, node as Node);
    this.#queryDepth--;
    return query;
  }

  /** Converts something that lies `levels` further down the tree. */
  nested<T>(levels: number, convert: () => T): T {
    this.#descend(levels);
    const result = convert();
    this.#depth -= levels;
    return result;
  }

  /** Converts an expression that the tree will hold more than once. Call the result for each use. */
  shared(node: Node | undefined): () => Expression {
    const before = this.#nodes + this.#repeatedNodes;
    const expression = this.expression(node);
    const size = this.#nodes + this.#repeatedNodes - before;
    let uses = 0;
    return () => {
      if (uses++ > 0) this.#repeatedNodes += size;
      if (this.#repeatedNodes <= MAX_REPEATED_NODES) return expression;
      const message = `BETWEEN, CASE and grouping sets expand to more than ${MAX_REPEATED_NODES} terms`;
      throw tooComplex(message, expression.position);
    };
  }

  /** A location of -1 marks a node that the grammar made up. */
  position(location = 0): number | undefined {
    return location < 0
      ? undefined
      : this.#script.position(Math.max(location + this.#rewrite.shift, this.tokens[0].start));
  }

  /** The path or URL that stood at a table name's location, if one did. */
  locationAt(location = 0): string | undefined {
    return this.#rewrite.locations.get(location + this.#rewrite.shift);
  }

  /** The keyword at a location, in upper case. */
  wordAt(location = 0): string {
    return this.tokens[firstFrom(this.tokens, location + this.#rewrite.shift)].text.toUpperCase();
  }

  unsupported(construct: string, subtree: unknown, hint?: string): EddylineError {
    return unsupported(construct, this.#startOf(subtree), hint);
  }

  syntaxError(message: string, subtree: unknown): EddylineError {
    return new EddylineError(SqlState.syntaxError, message, { position: this.#startOf(subtree) });
  }

  /** Fails if the node has any of the given fields, each of which is paired with its name in SQL. */
  refuse<T extends object>(node: T, constructs: { readonly [Field in keyof T]?: string }): void {
    for (const field in constructs) {
      const value = node[field];
      if (value !== undefined)
        throw this.unsupported(constructs[field] ?? field, typeof value === 'object' ? value : node);
    }
  }

  #startOf(subtree: unknown): number | undefined {
    const { first } = extentOf(subtree);
    return first === Infinity ? undefined : this.position(first);
  }

  #descend(levels: number): void {
    this.#nodes++;
    this.#depth += levels;
    if (this.#depth > MAX_DEPTH) throw tooDeep();
  }
}
