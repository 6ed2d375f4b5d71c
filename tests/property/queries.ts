/** Random nested queries whose answers SQL fixes: whatever picks among rows has an order with only equal rows tied. */
import type { Dice } from '../rig/dice.ts';
import type { Table } from '../rig/postgres.ts';
import { cast, division, Expressions, type Column, type Scope, type Subqueries } from './expressions.ts';
import { randomKeyJoin } from './key-joins.ts';
import { COLUMNS, type Kind } from './tables.ts';

export interface RandomQuery {
  readonly sql: string;
  readonly ordered: boolean;
  /** What it is meant to try, if not everything. */
  readonly aim?: 'source order' | 'access';
  /** Its outermost select list may divide by zero, and it must then fail. No other part fails on whole tables. */
  readonly divides: boolean;
}

interface From {
  readonly sql: string;
  readonly columns: readonly Column[];
}

type Outer = readonly Column[];

/** `size` is about how many tables and subqueries the query has. */
export function randomQuery(tables: readonly Table[], size: number, dice: Dice): RandomQuery {
  const kinds: Kind[] = ['int', ...dice.list(0, 3, () => new Expressions(dice).kind())];
  const queries = new Queries(tables, size, dice);
  if (dice.chance(0.04))
    return { sql: queries.inSourceOrder(kinds), ordered: true, aim: 'source order', divides: false };
  if (dice.chance(0.3)) return { sql: randomKeyJoin(tables, dice), ordered: false, aim: 'access', divides: false };
  const sql = queries.query(kinds, []);
  return dice.weighted<RandomQuery>(
    [6, () => ({ sql, ordered: false, divides: false })],
    [3, () => ({ sql: `SELECT * FROM (${sql}) q ${totalOrder(kinds, dice)}`, ordered: true, divides: false })],
    [1, () => ({ sql: `SELECT *, ${division('60', 'c0', dice)} AS d FROM (${sql}) q`, ordered: false, divides: true })],
  );
}

function totalOrder(kinds: readonly Kind[], dice: Dice): string {
  const keys = dice.shuffled(kinds.map((_, i) => new Expressions(dice).sortKey(String(i + 1))));
  return `ORDER BY ${keys.join(', ')}`;
}

function selectList(values: readonly string[]): string {
  return values.map((value, i) => `${value} AS c${i}`).join(', ');
}

function columnsAs(alias: string, kinds: readonly Kind[]): Column[] {
  return kinds.map((kind, i) => ({ sql: `${alias}.c${i}`, kind }));
}

class Queries implements Subqueries {
  readonly #dice: Dice;
  readonly #tables: readonly Table[];
  /** With subqueries, and without. */
  readonly #rich: Expressions;
  readonly #plain: Expressions;
  readonly #commonTables: { readonly name: string; readonly kinds: readonly Kind[] }[] = [];
  #room: number;
  #aliases = 0;

  constructor(tables: readonly Table[], size: number, dice: Dice) {
    this.#dice = dice;
    this.#tables = tables;
    this.#rich = new Expressions(dice, this);
    this.#plain = new Expressions(dice);
    this.#room = size;
  }

  get hasRoom(): boolean {
    return this.#room > 0;
  }

  query(kinds: readonly Kind[], outer: Outer): string {
    this.#room--;
    const nested = Number(this.hasRoom);
    return this.#dice.weighted(
      [8, () => this.#select(kinds, outer)],
      [4, () => this.#grouped(kinds, outer)],
      [1, () => this.#summary(kinds, outer)],
      [2, () => this.#windowed(kinds, outer)],
      [2, () => this.#limited(kinds, outer, this.#dice.pick(['LIMIT 0', 'LIMIT 1', 'LIMIT 3', 'LIMIT 5', '']))],
      [1, () => this.#firstOfEach(kinds, outer)],
      [4 * nested, () => this.#setOperation(kinds, outer)],
      [1.5 * nested, () => this.#withCommonTable(kinds, outer)],
      [1.5 * nested, () => this.#recursive(kinds, outer)],
    );
  }

  /** It only filters and projects one table, and so keeps its order. */
  inSourceOrder(kinds: readonly Kind[]): string {
    const { sql, columns } = this.#table(this.#alias());
    const scope = { own: columns, outer: [] };
    const values = selectList(kinds.map((kind) => this.#plain.value(kind, scope)));
    return `SELECT ${values} FROM ${sql} WHERE ${this.#plain.test(scope)} ${this.#dice.pick(['', 'LIMIT 3', 'OFFSET 2'])}`;
  }

  scalar(kind: Kind, outer: Outer): string {
    this.#room--;
    return this.#dice.weighted(
      [4, () => this.#summary([kind], outer)],
      [3, () => this.#limited([kind], outer, 'LIMIT 1')],
      [1, () => `SELECT (ARRAY(${this.#limited([kind], outer, 'LIMIT 5')}))[2]`],
      [kind === 'int' ? 1 : 0, () => `SELECT count(*) FROM ((${this.#select([kind], outer)}) LIMIT 3 OFFSET 1) q`],
      [kind === 'int' ? 1.5 : 0, () => this.#failingForAWhile()],
    );
  }

  /** Divides by zero at one prefix of a table, which is not the whole of it. */
  #failingForAWhile(): string {
    const { name, rows } = this.#dice.pick(this.#tables);
    const count = rows.length === 0 ? 1 : this.#dice.int(0, rows.length - 1);
    return `SELECT ${division('7', `(count(*) - ${count})`, this.#dice)} FROM ${name}`;
  }

  #select(kinds: readonly Kind[], outer: Outer): string {
    const { sql, scope } = this.#rows(outer);
    const distinct = this.#dice.chance(0.2) ? 'DISTINCT ' : '';
    return `SELECT ${distinct}${selectList(kinds.map((kind) => this.#rich.value(kind, scope)))} ${sql}`;
  }

  #summary(kinds: readonly Kind[], outer: Outer): string {
    const { sql, scope } = this.#rows(outer);
    return `SELECT ${selectList(kinds.map((kind) => this.#plain.aggregate(kind, scope.own)))} ${sql}${this.#having(scope)}`;
  }

  #grouped(kinds: readonly Kind[], outer: Outer): string {
    const dice = this.#dice;
    const { sql, scope } = this.#rows(outer);
    const keys = dice.shuffled(scope.own).slice(0, dice.int(1, 2));
    const list = keys.map((key) => key.sql).join(', ');
    const sets = [`ROLLUP (${list})`, `CUBE (${list})`, `GROUPING SETS ((${list}), (${keys[0].sql}), (), ())`];
    const values = kinds.map((kind) =>
      dice.weighted(
        [4, () => this.#plain.aggregate(kind, scope.own)],
        [keys.some((key) => key.kind === kind) ? 4 : 0, () => this.#plain.value(kind, { own: keys, outer })],
        [kind === 'int' ? 0.3 : 0, () => cast(`grouping(${list})`, kind)],
      ),
    );
    return `SELECT ${selectList(values)} ${sql} GROUP BY ${dice.chance(0.25) ? dice.pick(sets) : list}${this.#having(scope)}`;
  }

  #having({ own, outer }: Scope): string {
    if (this.#dice.chance(0.75)) return '';
    const bar = this.#rich.value('int', { own: outer, outer: [] });
    return ` HAVING ${this.#plain.aggregate('int', own)} ${this.#dice.pick(['<', '>=', '<>'])} ${bar}`;
  }

  #windowed(kinds: readonly Kind[], outer: Outer): string {
    const { sql, scope } = this.#rows(outer);
    const calls = this.#plain.windowCalls(kinds, scope.own);
    const values = kinds.map((kind, i) =>
      i > 0 && this.#dice.chance(0.6) ? this.#plain.value(kind, scope) : calls[i],
    );
    return `SELECT ${selectList(values)} ${sql}`;
  }

  #limited(kinds: readonly Kind[], outer: Outer, limit: string): string {
    const offset = limit === '' || this.#dice.chance(0.3) ? ` OFFSET ${this.#dice.int(1, 2)}` : '';
    const rows = this.#dice.chance(0.7) ? this.#select(kinds, outer) : this.#grouped(kinds, outer);
    return `${rows} ${totalOrder(kinds, this.#dice)} ${limit}${offset}`;
  }

  #firstOfEach(kinds: readonly Kind[], outer: Outer): string {
    const { sql, scope } = this.#rows(outer);
    const keys = this.#dice.shuffled(scope.own).map((column) => column.sql);
    const values = selectList(kinds.map((kind) => this.#plain.value(kind, scope)));
    return `SELECT DISTINCT ON (${keys[0]}) ${values} ${sql} ORDER BY ${keys.map((key) => this.#plain.sortKey(key)).join(', ')}`;
  }

  #setOperation(kinds: readonly Kind[], outer: Outer): string {
    const operator = this.#dice.pick(['UNION', 'INTERSECT', 'EXCEPT']) + this.#dice.pick(['', ' ALL']);
    return `(${this.query(kinds, outer)}) ${operator} (${this.query(kinds, outer)})`;
  }

  #withCommonTable(kinds: readonly Kind[], outer: Outer): string {
    const table = { name: this.#alias(), kinds: this.#kinds() };
    const definition = this.query(table.kinds, outer);
    this.#commonTables.push(table);
    const body = this.#dice.chance(0.7) ? this.#joined(this.#item(outer), outer) : this.#item(outer);
    const { sql, scope } = this.#rows(outer, body);
    const values = selectList(kinds.map((kind) => this.#rich.value(kind, scope)));
    this.#commonTables.pop();
    return `WITH ${table.name} AS (${definition}) SELECT ${values} ${sql}`;
  }

  /** It ends because it counts its rounds, or else because UNION finds no new value. */
  #recursive(kinds: readonly Kind[], outer: Outer): string {
    const dice = this.#dice;
    const [name, start] = [this.#alias(), this.#alias()];
    const own = columnsAs(name, ['int', 'int']);
    const first = `SELECT ${start}.c0::bigint, 0::bigint FROM (${this.query(['int'], outer)}) ${start}`;
    const edges = this.#item(outer);
    const on = this.#plain.link(own.slice(0, 1), edges.columns, '=');
    const next = cast(this.#plain.column('int', edges.columns), 'int');
    const counted = `${name}.c1 + 1 AS c1 FROM ${name} ${dice.pick(['', '', 'LEFT'])} JOIN ${edges.sql} ON ${on} WHERE ${name}.c1 < 2`;
    const all = dice.pick(['', ' ALL']);
    const step = dice.weighted(
      [3, () => ` SELECT ${next}, ${name}.c1 FROM ${edges.sql} JOIN ${name} ON ${on}`],
      [3, () => `${all} SELECT ${next}, ${counted}`],
      [
        2,
        () =>
          `${all} SELECT ${name}.c0 + 1, ${name}.c1 + 1 FROM ${name} WHERE ${name}.c1 < 2 AND ${this.#rich.test({ own, outer })}`,
      ],
      // Each of these needs a whole round's rows at once.
      [1, () => `${all} SELECT DISTINCT ${next}, ${counted}`],
      [1, () => `${all} SELECT rank() OVER (ORDER BY ${next}), ${counted}`],
      [1, () => `${all} (SELECT ${next} AS c0, ${counted} ORDER BY 1, 2 LIMIT 3)`],
    );
    const values = selectList(kinds.map((kind) => this.#plain.value(kind, { own, outer })));
    return `WITH RECURSIVE ${name} (c0, c1) AS (${first} UNION${step}) SELECT ${values} FROM ${name}`;
  }

  /** FROM and WHERE. */
  #rows(outer: Outer, first = this.#item(outer)): { sql: string; scope: Scope } {
    const dice = this.#dice;
    let from = first;
    while (this.hasRoom && dice.chance(0.45)) from = this.#joined(from, outer);
    const scope = { own: from.columns, outer };
    const tests = dice.chance(outer.length > 0 ? 0.75 : 0.45) ? [this.#rich.test(scope)] : [];
    if (dice.chance(0.04)) tests.push('random() < 2');
    if (dice.chance(0.05)) {
      const divisor = this.#plain.column('int', from.columns);
      tests.push(`${divisor} <> 0`, `${this.#rich.quotient(divisor, scope)} < 2`);
    }
    return { scope, sql: `FROM ${from.sql}${tests.length > 0 ? ` WHERE ${tests.join(' AND ')}` : ''}` };
  }

  #joined(left: From, outer: Outer): From {
    const dice = this.#dice;
    const type = dice.pick(['INNER', 'INNER', 'INNER', 'INNER', 'LEFT', 'LEFT', 'RIGHT', 'FULL', 'CROSS']);
    const lateral = type !== 'RIGHT' && type !== 'FULL' && dice.chance(0.25);
    const right = lateral ? this.#lateral([...left.columns, ...outer]) : this.#item(outer);
    this.#room--;
    const columns = [...left.columns, ...right.columns];
    if (type === 'CROSS') return { columns, sql: `${left.sql} CROSS JOIN ${right.sql}` };
    // PostgreSQL runs a full join only on an equality. A second link may close a cycle.
    const tests = [this.#plain.link(left.columns, right.columns, type === 'FULL' ? '=' : undefined)];
    if (lateral && dice.chance(0.6)) tests[0] = 'true';
    if (tests[0] !== 'true' && dice.chance(0.2)) tests.push(this.#plain.link(left.columns, right.columns));
    if (tests[0] !== 'true' && dice.chance(0.25)) {
      // A subquery in a full join's condition may read only one side.
      const own = type === 'FULL' ? dice.pick([left, right]).columns : columns;
      tests.push(dice.chance(0.5) ? this.#rich.test({ own, outer }) : this.#plain.test({ own: columns, outer }));
    }
    return { columns, sql: `${left.sql} ${type} JOIN ${right.sql} ON ${tests.join(' AND ')}` };
  }

  #item(outer: Outer): From {
    const dice = this.#dice;
    const alias = this.#alias();
    const common = this.#commonTables.at(-1);
    return dice.weighted<From>(
      [10, () => this.#table(alias)],
      [this.hasRoom ? 9 : 0, () => this.#derived(outer)],
      [common ? 30 : 0, () => ({ sql: `${common?.name} ${alias}`, columns: columnsAs(alias, common?.kinds ?? []) })],
      [this.hasRoom ? 1 : 0, () => this.#using()],
      [0.7, () => this.#values(alias, outer)],
    );
  }

  #table(alias: string): From {
    const columns = Object.entries(COLUMNS).map(([name, kind]) => ({ sql: `${alias}.${name}`, kind }));
    return { columns, sql: `${this.#dice.pick(this.#tables).name} ${alias}` };
  }

  #derived(outer: Outer): From {
    const [alias, kinds] = [this.#alias(), this.#kinds()];
    return { sql: `(${this.query(kinds, outer)}) ${alias}`, columns: columnsAs(alias, kinds) };
  }

  #using(): From {
    this.#room--;
    const [alias, left, right] = [this.#alias(), this.#table(this.#alias()), this.#table(this.#alias())];
    const name = this.#dice.pick(Object.keys(COLUMNS));
    const type = this.#dice.pick(['INNER', 'LEFT', 'RIGHT', 'FULL']);
    const columns = [{ sql: name, kind: COLUMNS[name] }, left.columns[1], this.#dice.pick(right.columns)];
    const values = selectList(columns.map(({ sql }) => sql));
    return {
      sql: `(SELECT ${values} FROM ${left.sql} ${type} JOIN ${right.sql} USING (${name})) ${alias}`,
      columns: columnsAs(
        alias,
        columns.map(({ kind }) => kind),
      ),
    };
  }

  #values(alias: string, outer: Outer): From {
    const kinds = this.#kinds();
    const row = (): string => `(${kinds.map((kind) => this.#plain.value(kind, { own: [], outer })).join(', ')})`;
    const names = kinds.map((_, i) => `c${i}`).join(', ');
    return {
      sql: `(VALUES ${this.#dice.list(1, 4, row).join(', ')}) ${alias} (${names})`,
      columns: columnsAs(alias, kinds),
    };
  }

  #lateral(outer: Outer): From {
    if (this.#dice.chance(0.65)) {
      const derived = this.#derived(outer);
      return { ...derived, sql: `LATERAL ${derived.sql}` };
    }
    const [alias, kind] = [this.#alias(), this.#plain.kind()];
    const value = (): string => this.#plain.column(kind, outer);
    const series = kind === 'int' && this.#dice.chance(0.7);
    const call = series ? `generate_series(1, ${value()} % 4)` : `unnest(ARRAY[${value()}, ${value()}])`;
    return { sql: `${call} WITH ORDINALITY ${alias} (c0, c1)`, columns: columnsAs(alias, [kind, 'int']) };
  }

  #kinds(): Kind[] {
    return ['int', ...this.#dice.list(0, 2, () => this.#plain.kind())];
  }

  #alias(): string {
    return `x${this.#aliases++}`;
  }
}
