/** Random expressions that mean the same in Eddyline and PostgreSQL, whatever the order of their input. */
import type { Dice } from '../rig/dice.ts';
import { DECIMALS, TEXTS, type Kind } from './tables.ts';

export interface Column {
  readonly sql: string;
  readonly kind: Kind;
}

export interface Scope {
  readonly own: readonly Column[];
  /** The columns of enclosing queries. */
  readonly outer: readonly Column[];
}

/** The queries that expressions may hold. */
export interface Subqueries {
  /** Whether the query may still grow. */
  readonly hasRoom: boolean;
  query(kinds: readonly Kind[], outer: readonly Column[]): string;
  scalar(kind: Kind, outer: readonly Column[]): string;
}

const COMPARISONS = ['=', '<>', '<', '<=', '>', '>='];
const SQL_TYPES: Readonly<Record<Kind, string>> = { int: 'bigint', decimal: 'numeric', text: 'text' };

export function cast(sql: string, kind: Kind): string {
  return `(${sql})::${SQL_TYPES[kind]}`;
}

/** `/` truncates in PostgreSQL, unless it is given doubles. */
export function division(dividend: string, divisor: string, dice: Dice): string {
  return dice.chance(0.5) ? `(${dividend} % ${divisor})` : cast(`floor(${dividend}::float8 / ${divisor})`, 'int');
}

export class Expressions {
  readonly #dice: Dice;
  readonly #subqueries: Subqueries | undefined;

  constructor(dice: Dice, subqueries?: Subqueries) {
    this.#dice = dice;
    this.#subqueries = subqueries;
  }

  kind(): Kind {
    return this.#dice.pick(['int', 'int', 'int', 'decimal', 'text']);
  }

  literal(kind: Kind): string {
    const dice = this.#dice;
    if (dice.chance(0.08)) return cast('NULL', kind);
    if (kind === 'text') return `'${dice.pick(TEXTS.slice(0, -1))}'::text`;
    return cast(kind === 'int' ? String(dice.int(0, 4)) : dice.pick(DECIMALS), kind);
  }

  /** A literal, if there is no column of the kind. */
  column(kind: Kind, columns: readonly Column[]): string {
    const fitting = columns.filter((column) => column.kind === kind);
    return fitting.length > 0 ? this.#dice.pick(fitting).sql : this.literal(kind);
  }

  value(kind: Kind, scope: Scope): string {
    const dice = this.#dice;
    const part = (): string => this.value(kind, scope);
    const subqueries = this.#subqueries;
    return dice.weighted(
      [24, () => this.column(kind, scope.own)],
      [scope.outer.length > 0 ? 3 : 0, () => this.column(kind, scope.outer)],
      [1, () => this.literal(kind)],
      [1, () => `${dice.pick(['coalesce', 'nullif', 'greatest', 'least'])}(${part()}, ${part()})`],
      [1, () => `CASE WHEN ${this.test(scope)} THEN ${part()} ELSE ${part()} END`],
      [3, () => this.#computed(kind, scope)],
      [kind === 'int' && subqueries?.hasRoom ? 1 : 0, () => this.#guardedQuotient(scope)],
      [subqueries?.hasRoom ? 2 : 0, () => `(${subqueries?.scalar(kind, visible(scope))})`],
    );
  }

  #computed(kind: Kind, scope: Scope): string {
    const dice = this.#dice;
    const [x, y] = [this.value(kind, scope), this.column(kind, scope.own)];
    if (kind === 'text') return dice.pick([`(${x} || ${y})`, `left(${x}, 1)`]);
    if (kind === 'decimal')
      return `(${x} ${dice.pick(['+', '-', '*'])} ${dice.pick([y, this.column('int', scope.own)])})`;
    return dice.weighted(
      [4, () => `(${x} ${dice.pick(['+', '-'])} ${y})`],
      [1, () => `(${x} % 2)`],
      [1, () => this.#guardedQuotient(scope)],
      [1, () => division(x, `nullif(${y}, 0)`, dice)],
    );
  }

  #guardedQuotient(scope: Scope): string {
    const divisor = this.column('int', scope.own);
    return `CASE WHEN ${divisor} <> 0 THEN ${this.quotient(divisor, scope)} ELSE ${this.value('int', scope)} END`;
  }

  /** It fails where the divisor is zero, perhaps deep in a subquery. */
  quotient(divisor: string, scope: Scope): string {
    const dice = this.#dice;
    if (!this.#subqueries?.hasRoom || dice.chance(0.3)) return division(this.value('int', scope), divisor, dice);
    const [rows, quotient] = [
      `(${this.#subqueries.query(['int'], visible(scope))}) q`,
      division('q.c0', divisor, dice),
    ];
    return dice.pick([
      `(SELECT max(${quotient}) FROM ${rows})`,
      `(SELECT count(*) FROM ${rows} WHERE ${quotient} = 0)`,
      `(EXISTS (SELECT FROM ${rows} WHERE ${quotient} = 0))::int`,
      `(1 IN (SELECT ${quotient} FROM ${rows}))::int`,
    ]);
  }

  test(scope: Scope): string {
    const dice = this.#dice;
    const kind = this.kind();
    const value = (): string => this.value(kind, scope);
    const not = (): string => dice.pick(['', 'NOT ']);
    return dice.weighted(
      [6, () => `${value()} ${dice.pick(COMPARISONS)} ${dice.chance(0.5) ? value() : this.literal(kind)}`],
      [scope.outer.length > 0 ? 10 : 0, () => this.link(scope.own, scope.outer)],
      [1, () => `${value()} IS ${not()}NULL`],
      [1, () => `${value()} ${not()}IN (${dice.list(1, 4, () => this.literal(kind)).join(', ')})`],
      [3, () => `(${this.test(scope)} ${dice.pick(['AND', 'OR', 'OR'])} ${this.test(scope)})`],
      [1, () => `(${this.test(scope)}) IS ${not()}${dice.pick(['TRUE', 'FALSE', 'NULL'])}`],
      [0.5, () => `NOT (${this.test(scope)})`],
      [this.#subqueries?.hasRoom ? 9 : 0, () => this.#subqueryTest(scope)],
    );
  }

  /** A comparison between a column of each side. */
  link(left: readonly Column[], right: readonly Column[], operator = this.#linkOperator()): string {
    const shared = left.filter(({ kind }) => right.some((column) => column.kind === kind));
    if (shared.length === 0) return 'true';
    const { sql, kind } = this.#dice.pick(shared);
    const mixes = kind === 'decimal' && this.#dice.chance(0.2) && right.some((column) => column.kind === 'int');
    return `${sql} ${operator} ${this.column(mixes ? 'int' : kind, right)}`;
  }

  #linkOperator(): string {
    return this.#dice.chance(0.65) ? '=' : this.#dice.pick([...COMPARISONS, 'IS NOT DISTINCT FROM']);
  }

  #subqueryTest(scope: Scope): string {
    const dice = this.#dice;
    const kinds = [this.kind(), ...(dice.chance(0.15) ? [this.kind()] : [])];
    const query = `(${this.#subqueries?.query(kinds, visible(scope))})`;
    const operand = `(${kinds.map((kind) => this.column(kind, scope.own)).join(', ')})`;
    return dice.weighted(
      [3, () => `${dice.pick(['', 'NOT '])}EXISTS ${query}`],
      [3, () => `${operand} ${dice.pick(['IN', 'NOT IN'])} ${query}`],
      [2, () => `${operand} ${dice.pick(COMPARISONS)} ${dice.pick(['ANY', 'ALL'])} ${query}`],
    );
  }

  /** It reads only `columns`, since one that reads only outer ones would belong to the outer query. */
  aggregate(kind: Kind, columns: readonly Column[], over = ''): string {
    const dice = this.#dice;
    const scope = { own: columns, outer: [] };
    const x = this.value(kind, scope);
    const filter = dice.chance(0.15) ? ` FILTER (WHERE ${this.test(scope)})` : '';
    const distinct = over === '' && dice.chance(0.25) ? 'DISTINCT ' : '';
    const call = (name: string, args: string): string => `${name}(${args})${filter}${over}`;
    const order = distinct === '' ? `${this.column('int', columns)} DESC, ${x}` : x;
    const [int, text, plain] = [Number(kind === 'int'), Number(kind === 'text'), Number(over === '')];
    const sql = dice.weighted(
      [3, () => call(dice.pick(['min', 'max']), x)],
      [3 * (1 - text), () => call('sum', distinct + x)],
      [2 * int, () => call('count', '*')],
      [2 * int, () => call('count', distinct + this.column(this.kind(), columns))],
      [int, () => `floor(${call('avg', distinct + x)})`],
      [int / 2, () => call('sum', `${x}::float8`)],
      [int / 2, () => `${call(dice.pick(['bool_and', 'bool_or']), this.test(scope))}::int`],
      [2 * text * plain, () => call('string_agg', `${distinct}${x}, '/' ORDER BY ${order}`)],
      [plain / 2, () => `(${call('array_agg', `${distinct}${x} ORDER BY ${order}`)})[2]`],
      [plain / 2, () => `percentile_disc(0.5) WITHIN GROUP (ORDER BY ${x})${filter}`],
    );
    return cast(sql, kind);
  }

  sortKey(sql: string): string {
    return sql + this.#dice.pick(['', '', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST']);
  }

  /** Calls over one window. Those that tell peers apart get an order in which only equal rows are peers. */
  windowCalls(kinds: readonly Kind[], columns: readonly Column[]): string[] {
    const dice = this.#dice;
    const total = dice.chance(0.5);
    const keys = total ? dice.shuffled(columns) : [dice.pick(columns)];
    const partition = dice.chance(0.6) ? `PARTITION BY ${dice.pick(columns).sql} ` : '';
    const window = `${partition}ORDER BY ${keys.map(({ sql }) => this.sortKey(sql)).join(', ')}`;
    return kinds.map((kind) => {
      const unit = dice.pick(total ? ['ROWS', 'ROWS', 'GROUPS', 'RANGE'] : ['GROUPS', 'RANGE']);
      const offsets = unit !== 'RANGE' || (keys.length === 1 && keys[0].kind !== 'text');
      const over = ` OVER (${window}${dice.chance(0.8) ? this.#frame(unit, offsets) : ''})`;
      const x = this.column(kind, columns);
      const positional = [
        `lag(${x})`,
        `lead(${x}, 2, ${x})`,
        `first_value(${x})`,
        `last_value(${x})`,
        `nth_value(${x}, 2)`,
      ];
      const ranks = ['rank()', 'dense_rank()', ...(total ? ['row_number()', 'ntile(3)'] : [])];
      return dice.weighted(
        [3, () => this.aggregate(kind, columns, over)],
        [total ? 2 : 0, () => dice.pick(positional) + over],
        [kind === 'int' ? 1.5 : 0, () => cast(dice.pick(ranks) + over, kind)],
      );
    });
  }

  #frame(unit: string, offsets: boolean): string {
    const dice = this.#dice;
    const bound = (place: number): string =>
      [
        'UNBOUNDED PRECEDING',
        `${dice.int(0, 2)} PRECEDING`,
        'CURRENT ROW',
        `${dice.int(0, 2)} FOLLOWING`,
        'UNBOUNDED FOLLOWING',
      ][place];
    const start = dice.pick(offsets ? [0, 1, 1, 2, 3] : [0, 2]);
    const end = dice.pick((offsets ? [1, 2, 3, 4] : [2, 4]).filter((place) => place >= start));
    const exclusion = dice.chance(0.4) ? ` EXCLUDE ${dice.pick(['CURRENT ROW', 'GROUP', 'TIES'])}` : '';
    return ` ${unit} BETWEEN ${bound(start)} AND ${bound(end)}${exclusion}`;
  }
}

function visible({ own, outer }: Scope): Column[] {
  return [...own, ...outer];
}
