/**
 * Eddyline's own syntax tree. Sugar is already gone: BETWEEN, SIMILAR TO, EXTRACT, AT TIME ZONE, IS TRUE and their
 * kin arrive as operators and calls.
 */

/** Where a node starts in the SQL text, as a JavaScript string index plus one. */
interface Located {
  readonly position: number | undefined;
}

/** An identifier, in full and as written. Unquoted ones match without regard to case. */
export interface Name {
  readonly text: string;
  readonly quoted: boolean;
}

export interface TypeName extends Located {
  /** In lower case, without its schema, as the parser gives it: `int4`, `varchar`, `numeric`. */
  readonly name: string;
  /** As in `numeric(12, 2)` or `varchar(5)`. */
  readonly modifiers: readonly number[];
  readonly array: boolean;
  /** For `interval '3' day`: the last field named. */
  readonly intervalUnit?: 'year' | 'month' | 'day' | 'hour' | 'minute' | 'second';
}

export type Expression = Located &
  (
    | { readonly kind: 'null' }
    | { readonly kind: 'boolean'; readonly value: boolean }
    /** In decimal, with any sign, point and exponent. */
    | { readonly kind: 'number'; readonly text: string }
    | { readonly kind: 'string'; readonly value: string }
    | { readonly kind: 'parameter'; readonly number: number }
    /** `a`, `t.a`, or `t.a.b.c` into JSON. */
    | { readonly kind: 'name'; readonly parts: readonly Name[] }
    /** `*` or `t.*`. */
    | { readonly kind: 'star'; readonly qualifier: readonly Name[] }
    /** One or two operands. `!=` is `<>`; LIKE, ILIKE and their negations are `~~`, `~~*`, `!~~` and `!~~*`. */
    | { readonly kind: 'operator'; readonly operator: string; readonly operands: readonly Expression[] }
    | { readonly kind: 'and' | 'or'; readonly operands: readonly Expression[] }
    | { readonly kind: 'not'; readonly operand: Expression }
    /** A row is null if all its fields are; or with `anyField`, which IS NOT NULL negates, if one is. */
    | { readonly kind: 'isNull'; readonly operand: Expression; readonly anyField?: boolean }
    /** The operand of BETWEEN or CASE, for which each `it` in the body stands. */
    | { readonly kind: 'let'; readonly value: Expression; readonly body: Expression }
    | { readonly kind: 'it' }
    | { readonly kind: 'isDistinct'; readonly left: Expression; readonly right: Expression }
    | { readonly kind: 'inList'; readonly operand: Expression; readonly list: readonly Expression[] }
    /** `x op ANY (array)` or `x op ALL (array)`. */
    | ({ readonly kind: 'quantifiedArray'; readonly array: Expression } & Quantified)
    /** The same over a subquery. `IN (subquery)` is `= ANY`. */
    | ({ readonly kind: 'quantifiedQuery'; readonly query: Query } & Quantified)
    | { readonly kind: 'scalarQuery' | 'exists' | 'arrayQuery'; readonly query: Query }
    /** `CASE x WHEN a` has become `CASE WHEN x = a`. */
    | { readonly kind: 'case'; readonly branches: readonly Branch[]; readonly otherwise?: Expression }
    | { readonly kind: 'cast'; readonly operand: Expression; readonly type: TypeName }
    /** The WHERE of an UPDATE or DELETE, wherever it comes to stand. */
    | { readonly kind: 'condition'; readonly test: Expression }
    /** A value as a table's column will hold it. */
    | { readonly kind: 'stored'; readonly value: Expression; readonly column: StoredColumn }
    | { readonly kind: 'array' | 'row'; readonly items: readonly Expression[] }
    | { readonly kind: 'subscript'; readonly operand: Expression; readonly index: Expression }
    | { readonly kind: 'slice'; readonly operand: Expression; readonly from?: Expression; readonly to?: Expression }
    /** `(x).name`. */
    | { readonly kind: 'field'; readonly operand: Expression; readonly name: Name }
    /** DEFAULT, in INSERT or UPDATE. */
    | { readonly kind: 'default' }
    | Call
  );

interface Quantified {
  readonly operand: Expression;
  readonly operator: string;
  readonly quantifier: 'any' | 'all';
}

interface Branch {
  readonly when: Expression;
  readonly result: Expression;
}

/** Also COALESCE, NULLIF, GREATEST, LEAST, GROUPING and CURRENT_DATE. `count(*)` has no arguments. */
export interface Call extends Located {
  readonly kind: 'call';
  /** In lower case, without `pg_catalog`. */
  readonly name: string;
  readonly args: readonly Expression[];
  /** `name => value` arguments. */
  readonly options?: readonly { readonly name: string; readonly value: Expression }[];
  readonly distinct?: boolean;
  readonly orderBy?: readonly OrderItem[];
  /** The order was given by WITHIN GROUP. */
  readonly withinGroup?: boolean;
  readonly filter?: Expression;
  readonly over?: WindowSpec;
}

export interface OrderItem {
  readonly expression: Expression;
  readonly descending: boolean;
  /** Already defaulted: NULLs are last when ascending, first when descending. */
  readonly nullsFirst: boolean;
}

export interface WindowSpec extends Located {
  /** The entry of the WINDOW clause that this one names or extends. */
  readonly base?: string;
  readonly partitionBy: readonly Expression[];
  readonly orderBy: readonly OrderItem[];
  readonly frame?: Frame<Expression>;
}

export interface Frame<Offset> {
  readonly unit: 'rows' | 'range' | 'groups';
  readonly start: FrameBound<Offset>;
  readonly end: FrameBound<Offset>;
  readonly exclude: 'nothing' | 'current row' | 'group' | 'ties';
}

export type FrameBound<Offset> =
  | { readonly kind: 'unbounded' | 'current row' }
  | { readonly kind: 'preceding' | 'following'; readonly offset: Offset };

export interface Query {
  readonly with: readonly CommonTable[];
  readonly recursive: boolean;
  readonly body: Select | SetOperation | Values | Insertion;
  readonly orderBy: readonly OrderItem[];
  readonly limit?: Expression;
  readonly offset?: Expression;
  /** FETCH FIRST ... WITH TIES. */
  readonly withTies: boolean;
}

export interface CommonTable extends Located {
  readonly name: Name;
  readonly columns: readonly Name[];
  readonly query: Query;
}

export interface Select {
  readonly kind: 'select';
  /** A list is DISTINCT ON. */
  readonly distinct: boolean | readonly Expression[];
  readonly items: readonly SelectItem[];
  readonly from: readonly FromItem[];
  readonly where?: Expression;
  /** ROLLUP, CUBE and GROUPING SETS are multiplied out. A plain GROUP BY is one set; without GROUP BY, undefined. */
  readonly groupingSets?: readonly (readonly Expression[])[];
  readonly having?: Expression;
  readonly windows: ReadonlyMap<string, WindowSpec>;
}

export interface SelectItem {
  readonly expression: Expression;
  readonly alias?: Name;
  /** What PostgreSQL calls the column when it has no alias and is not a plain name: `count`, `case`, `?column?`. */
  readonly defaultName: string;
}

export interface SetOperation {
  readonly kind: 'union' | 'intersect' | 'except';
  readonly all: boolean;
  readonly left: Query;
  readonly right: Query;
}

export interface Values {
  readonly kind: 'values';
  readonly rows: readonly (readonly Expression[])[];
}

export interface StoredColumn {
  readonly name: string;
  readonly type: TypeName;
  readonly default: Expression;
}

/** The rows that INSERT adds to a table of these columns. */
export interface Insertion extends Located {
  readonly kind: 'insertion';
  readonly query: Query;
  readonly columns: readonly StoredColumn[];
  /** The places of the columns that the statement names, if it does. */
  readonly targets: readonly number[] | undefined;
}

export interface Alias {
  readonly name: Name;
  readonly columns: readonly Name[];
}

export type FromItem = Located & { readonly alias?: Alias } & (
    | { readonly kind: 'table'; readonly name: readonly Name[] }
    /** `FROM 'path or URL'`. */
    | { readonly kind: 'location'; readonly location: string }
    | { readonly kind: 'subquery'; readonly query: Query; readonly lateral: boolean }
    | { readonly kind: 'function'; readonly call: Call; readonly ordinality: boolean }
    | Join
  );

/** A cross join is an inner join with no condition. */
export interface Join {
  readonly kind: 'join';
  readonly type: 'inner' | 'left' | 'right' | 'full';
  readonly left: FromItem;
  readonly right: FromItem;
  readonly on?: Expression;
  readonly using?: readonly Name[] | 'natural';
}

export interface ColumnDefinition {
  readonly name: Name;
  readonly type: TypeName;
  readonly notNull: boolean;
  readonly default?: Expression;
}

interface Target extends Located {
  readonly name: Name;
}

export type Statement =
  | { readonly kind: 'query'; readonly query: Query }
  | { readonly kind: 'explain'; readonly query: Query; readonly analyze: boolean }
  /** `DESCRIBE t` has become `DESCRIBE SELECT * FROM t`. */
  | { readonly kind: 'describe'; readonly query: Query }
  /** `COPY t TO` has become `COPY (SELECT * FROM t) TO`. The options' names are in lower case. */
  | {
      readonly kind: 'copy';
      readonly query: Query;
      readonly path: string;
      readonly options: Readonly<Record<string, string | number | boolean>>;
    }
  /** Without a value, it restores the default. */
  | ({ readonly kind: 'set'; readonly name: string; readonly value?: string } & Located)
  /** `SHOW TABLES`, `SHOW ALL`, or one setting. The name is in lower case. */
  | ({ readonly kind: 'show'; readonly name: string } & Located)
  | ({
      readonly kind: 'createView';
      readonly columns: readonly Name[];
      readonly query: Query;
      readonly replace: boolean;
    } & Target)
  | ({
      readonly kind: 'createTable';
      readonly columns: readonly ColumnDefinition[];
      /** PRIMARY KEY (whose columns are also notNull) and UNIQUE constraints. */
      readonly unique: readonly (readonly Name[])[];
      readonly ifNotExists: boolean;
    } & Target)
  | ({
      readonly kind: 'createTableAs';
      readonly columns: readonly Name[];
      readonly query: Query;
      readonly ifNotExists: boolean;
    } & Target)
  | ({
      readonly kind: 'createIndex';
      readonly index?: Name;
      /** Reads the table, if that is a file and so has no name. */
      readonly file?: Query;
      readonly columns: readonly Name[];
      readonly unique: boolean;
      readonly ifNotExists: boolean;
    } & Target)
  /** `query` reads the table. Without columns, it means all its indexes. */
  | {
      readonly kind: 'dropIndexOn';
      readonly query: Query;
      readonly columns: readonly Name[];
      readonly ifExists: boolean;
    }
  | ({ readonly kind: 'insert'; readonly columns: readonly Name[]; readonly query: Query } & Target)
  | ({
      readonly kind: 'update';
      readonly alias?: Name;
      readonly assignments: readonly { readonly column: Name; readonly value: Expression }[];
      readonly where?: Expression;
    } & Target)
  | ({ readonly kind: 'delete'; readonly alias?: Name; readonly where?: Expression } & Target)
  | {
      readonly kind: 'drop';
      readonly object: 'table' | 'view' | 'index';
      readonly names: readonly Name[];
      readonly ifExists: boolean;
      readonly cascade: boolean;
    };
