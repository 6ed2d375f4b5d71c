/**
 * Small data for the TPC-DS schema. Uniform data this small would leave most answers empty, so each query gets
 * dimension rows made from the constants that it compares columns with, and sales that join to those rows.
 */
import { Random } from '../../bench/generate/random.ts';
import { dayOf, isoDateOf } from '../../bench/generate/table.ts';

export interface Column {
  readonly name: string;
  /** `integer`, `decimal(p,s)`, `varchar(n)` or `date`. */
  readonly type: string;
  readonly nullable: boolean;
}

export type Schema = Readonly<Record<string, readonly Column[]>>;

type Value = number | string;
type Row = Record<string, Value | null>;
/** Both ends are included. One value is a range from itself to itself. */
type Range = readonly [low: Value, high: Value];
/** For each column that a query compares with constants, the ranges that it asks for. */
type Wishes = Readonly<Record<string, readonly Range[] | undefined>>;

const BASKETS_PER_QUERY = 50;
const ROWS_PER_QUERY = 12;
const NULL_SHARE = 0.02;
const FIRST_DAY = dayOf('1998-01-01');
const LAST_SALE_DAY = dayOf('2002-12-31');
const LAST_DAY = dayOf('2003-12-31');

/** How many rows of each dimension serve the queries that ask nothing of it. A table follows those it refers to. */
// prettier-ignore
const commonRows: Record<string, number> = {
  income_band: 5, household_demographics: 20, customer_demographics: 20, customer_address: 30, customer: 60, item: 40,
  store: 5, promotion: 6, reason: 5, ship_mode: 4, warehouse: 3, call_center: 3, catalog_page: 10, web_page: 5, web_site: 3,
};

/** The foreign keys whose names do not end with their table's. */
// prettier-ignore
const abbreviations: Record<string, string> = {
  date: 'date_dim', time: 'time_dim', addr: 'customer_address', cdemo: 'customer_demographics',
  hdemo: 'household_demographics', promo: 'promotion',
};

export function parseSchema(ddl: string): Schema {
  const tables = [...ddl.matchAll(/create table (\w+)\s*\(([^;]*);/g)].map(([, table, body]) => {
    const columns = [...body.matchAll(/(\w+)\s+(\w+(?:\([\d,]+\))?)(\s+not null)?/g)];
    return [table, columns.map(([, name, type, required]) => ({ name, type, nullable: !required }))] as const;
  });
  return Object.fromEntries(tables);
}

/** The text of each table as CSV with a header. */
export function generateCsv(schema: Schema, queries: readonly string[]): Record<string, string> {
  const tables = new Retailer(schema, queries.map(wishesOf)).tables;
  const csv = Object.entries(schema).map(([table, columns]) => {
    const lines = tables[table].map((row) => columns.map(({ name }) => row[name] ?? '').join(','));
    return [table, [columns.map(({ name }) => name).join(','), ...lines, ''].join('\n')] as const;
  });
  return Object.fromEntries(csv);
}

const CONSTANT = String.raw`'[^']*'|-?\d[\d.]*(?:\s*[-+]\s*\d+)?(?![\d.]*\s*[*/])`;
const COMPARISON = new RegExp(
  String.raw`(\w+)(?:,\s*1,\s*\d\))?\s*(=|>=?|<=?|like|in|between)\s*\(?((?:(?:${CONSTANT})(?:\s*,\s*|\s+and\s+)?)+)`,
  'gi',
);

function wishesOf(query: string): Wishes {
  const wishes: Record<string, Range[]> = {};
  const withoutCasts = query.replaceAll(/cast\s*\(('[^']*') as date\)/gi, '$1');
  for (const [, column, operator, operands] of withoutCasts.matchAll(COMPARISON)) {
    const values = [...operands.matchAll(new RegExp(CONSTANT, 'g'))].map(([text]) => evaluate(text));
    (wishes[column.toLowerCase()] ??= []).push(...rangesOf(operator.toLowerCase(), values));
  }
  return wishes;
}

function evaluate(constant: string): Value {
  if (constant.startsWith("'")) return constant.replaceAll(/['%]/g, '');
  const terms = constant.replaceAll(/\s/g, '').split(/(?=[-+])/);
  return terms.reduce((sum, term) => sum + Number(term), 0);
}

function rangesOf(operator: string, values: Value[]): Range[] {
  const bound = Number(values[0]);
  if (operator === 'between') return [[values[0], values.at(-1)!]];
  if (operator.startsWith('>')) return [[bound, bound * 2 + 3]];
  if (operator.startsWith('<')) return [[0, bound]];
  return values.map((value) => [value, value]);
}

function grants(row: Row, wishes: Wishes): boolean {
  return Object.entries(row).every(
    ([column, value]) => wishes[column]?.some(([low, high]) => low <= value! && value! <= high) ?? true,
  );
}

function calendarDay(day: number): Row {
  const date = isoDateOf(day);
  const [year, month, dayOfMonth] = date.split('-').map(Number);
  const quarter = Math.ceil(month / 3);
  // Day 0 was a Thursday.
  const weekday = (day + 4) % 7;
  return {
    d_date_sk: day,
    d_date: date,
    d_year: year,
    d_qoy: quarter,
    d_moy: month,
    d_dom: dayOfMonth,
    d_dow: weekday,
    d_month_seq: (year - 1900) * 12 + month - 1,
    d_week_seq: Math.floor((day + 4) / 7),
    d_quarter_name: `${year}Q${quarter}`,
    d_day_name: `${['Sun', 'Mon', 'Tues', 'Wednes', 'Thurs', 'Fri', 'Satur'][weekday]}day`,
  };
}

function clockTime(minutes: number): Row {
  const hour = Math.floor(minutes / 60);
  const meal = { 7: 'breakfast', 8: 'breakfast', 12: 'lunch', 18: 'dinner', 19: 'dinner' }[hour] ?? null;
  return { t_time_sk: minutes * 60, t_time: minutes * 60, t_hour: hour, t_minute: minutes % 60, t_meal_time: meal };
}

/** What one query asks for, and the keys of the dimension rows that grant it. */
interface Audience {
  readonly wishes: Wishes;
  readonly keys: Record<string, readonly number[]>;
}

/** Values by the end of a column's name, so that one record fills `ss_quantity`, `cs_quantity` and `ws_quantity`. */
type Facts = Readonly<Record<string, number>>;

class Retailer {
  readonly tables: Record<string, Row[]>;
  readonly #schema: Schema;
  readonly #random = new Random(1);
  /** Every query's wishes, from which a column takes its values when the query at hand has none. */
  readonly #domains: Record<string, Range[]> = {};
  #orders = 0;

  constructor(schema: Schema, queries: readonly Wishes[]) {
    this.#schema = schema;
    this.tables = Object.fromEntries(Object.keys(schema).map((table) => [table, []]));
    for (const [column, ranges = []] of queries.flatMap((wishes) => Object.entries(wishes))) {
      (this.#domains[column] ??= []).push(...ranges.slice(0, 3));
    }

    const days = Array.from({ length: LAST_DAY - FIRST_DAY + 1 }, (_, i) => calendarDay(FIRST_DAY + i));
    const times = Array.from({ length: 24 * 6 }, (_, i) => clockTime(i * 10));
    const audienceOf = (wishes: Wishes): Audience => {
      const granting = (rows: Row[], key: string): number[] =>
        rows.filter((row) => grants(row, wishes)).map((row) => Number(row[key]));
      const date_dim = granting(days.slice(0, LAST_SALE_DAY - FIRST_DAY + 1), 'd_date_sk');
      return { wishes, keys: { date_dim, time_dim: granting(times, 't_time_sk') } };
    };
    const common = audienceOf({});
    for (const day of days) this.#add('date_dim', common, day);
    for (const time of times) this.#add('time_dim', common, time);
    for (const [table, count] of Object.entries(commonRows))
      common.keys[table] = this.#addDimension(table, common, count);

    for (const audience of queries.map(audienceOf)) {
      for (const table of Object.keys(commonRows)) {
        const special = schema[table].some(({ name }) => {
          const target = this.#targetOf(name);
          if (target === undefined || target === table) return audience.wishes[name] !== undefined;
          return target in commonRows && audience.keys[target] !== common.keys[target];
        });
        audience.keys[table] = special ? this.#addDimension(table, audience, ROWS_PER_QUERY) : common.keys[table];
      }
      for (let i = 0; i < BASKETS_PER_QUERY; i++) this.#addBasket(audience);
    }
  }

  /** The table that a key column identifies a row of. */
  #targetOf(column: string): string | undefined {
    const name = [...Object.keys(commonRows), ...Object.keys(abbreviations)].find((each) =>
      column.endsWith(`_${each}_sk`),
    );
    return name && (abbreviations[name] ?? name);
  }

  #addDimension(table: string, audience: Audience, count: number): number[] {
    const [key, id] = this.#schema[table];
    return Array.from({ length: count }, () => {
      const n = this.tables[table].length + 1;
      this.#add(table, audience, { [key.name]: n, ...(id.name.endsWith('_id') && { [id.name]: `ID${n}` }) });
      return n;
    });
  }

  /** One customer buys the same items on one day, in one or more channels, and returns some. */
  #addBasket(audience: Audience): void {
    const random = this.#random;
    const pick = (table: string): number => random.pick(audience.keys[table]);
    const [day, customer] = [pick('date_dim'), pick('customer')];
    const shared = {
      sold_date_sk: day,
      customer_sk: customer,
      cdemo_sk: pick('customer_demographics'),
      hdemo_sk: pick('household_demographics'),
      addr_sk: pick('customer_address'),
      store_sk: pick('store'),
      number: ++this.#orders,
    };
    const channels = ['store', 'catalog', 'web'].filter((channel) =>
      customer % 5 === 0 ? channel === 'store' : random.chance(0.8),
    );
    const size = random.chance(0.04) ? random.between(15, 20) : random.between(1, 4);
    for (let line = 0; line < size; line++) {
      const sale: Facts = {
        ...shared,
        ...this.#amounts(),
        item_sk: pick('item'),
        ship_date_sk: day + random.between(1, 130),
      };
      for (const channel of channels) {
        const facts = random.chance(0.7) ? sale : { ...sale, ...this.#amounts() };
        this.#addFact(`${channel}_sales`, audience, facts);
        if (random.chance(0.6)) continue;
        const returned = day + random.between(0, random.pick([0, 10, 130]));
        this.#addFact(`${channel}_returns`, audience, {
          ...facts,
          returned_date_sk: returned,
          quantity: random.between(1, facts.quantity),
        });
      }
      this.#addFact('inventory', audience, {
        date_sk: day,
        item_sk: sale.item_sk,
        on_hand: Math.ceil(1000 * random.fraction() ** 4),
      });
    }
  }

  #amounts(): Facts {
    const random = this.#random;
    const quantity = random.between(1, 100);
    const cost = random.between(100, 10_000) / 100;
    const list = cost * (1 + random.fraction());
    const price = list * (0.05 + 0.95 * random.fraction());
    return {
      quantity,
      ext_wholesale_cost: quantity * cost,
      ext_list_price: quantity * list,
      ext_sales_price: quantity * price,
      ext_discount_amt: quantity * (list - price),
      wholesale_cost: cost,
      list_price: list,
      sales_price: price,
      net_paid: quantity * price,
      net_profit: quantity * (price - cost),
    };
  }

  #addFact(table: string, audience: Audience, facts: Facts): void {
    const endings = Object.keys(facts);
    const row: Row = {};
    for (const column of this.#schema[table]) {
      const ending = endings.find((each) => column.name.endsWith(each));
      if (ending === undefined || (audience.wishes[column.name] && !ending.endsWith('_sk'))) continue;
      row[column.name] = this.#isNull(column) ? null : rounded(facts[ending]);
    }
    this.#add(table, audience, row);
  }

  /** Fills the columns that `given` leaves open. */
  #add(table: string, audience: Audience, given: Row): void {
    const row = { ...given };
    for (const column of this.#schema[table]) {
      if (!(column.name in row)) row[column.name] = this.#isNull(column) ? null : this.#draw(column, audience);
    }
    this.tables[table].push(row);
  }

  #isNull({ nullable }: Column): boolean {
    return nullable && this.#random.chance(NULL_SHARE);
  }

  #draw({ name, type }: Column, { wishes, keys }: Audience): Value {
    const random = this.#random;
    const target = this.#targetOf(name);
    if (target) return random.pick(keys[target]);
    // Some wishes are denied, so that a query's filters have rows to reject.
    const granted = random.chance(0.9) ? wishes[name] : undefined;
    const ranges = granted ?? (random.chance(0.5) ? this.#domains[name] : undefined);
    if (ranges) {
      const [low, high] = random.pick(ranges);
      if (typeof low === 'string' || typeof high === 'string') return low;
      return type === 'integer' ? random.between(low, high) : rounded(low + random.fraction() * (high - low));
    }
    if (type === 'integer') return random.between(1, 6);
    if (type === 'date') return isoDateOf(random.between(FIRST_DAY, LAST_DAY));
    if (type.startsWith('decimal')) return random.between(1, 20_000) / 100;
    // Named for the column's last word, so that a store and an address can share a city, a county or a zip code.
    const width = Number(/\d+/.exec(type)?.[0]);
    return `${name.split('_').at(-1)} ${random.between(1, 4)}`.slice(-width).trim();
  }
}

function rounded(amount: number): number {
  return Math.round(amount * 100) / 100;
}
