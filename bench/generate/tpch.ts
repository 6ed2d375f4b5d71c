/** TPC-H-shaped tables: the specification's sizes, keys and distributions, from a different random stream. */
import { prose } from './prose.ts';
import { numbered, type Random } from './random.ts';
import { dayOf, type Table, type Values } from './table.ts';
import * as domains from './tpch-domains.ts';

export type TpchTables = Record<
  'region' | 'nation' | 'supplier' | 'customer' | 'part' | 'partsupp' | 'orders' | 'lineitem',
  Table
>;

type Counts = Readonly<Record<'suppliers' | 'customers' | 'parts' | 'orders' | 'clerks', number>>;

const FIRST_ORDER_DAY = dayOf('1992-01-01');
const LAST_ORDER_DAY = dayOf('1998-08-02');
/** The day on which the data is seen: later lines are still open, and cannot have been returned. */
const TODAY = dayOf('1995-06-17');
const SUPPLIERS_PER_PART = 4;
const ADDRESS_ALPHABET = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789, '.split('');

/** Scale 1 has six million line items. */
export function tpchTables(scale: number): TpchTables {
  const scaled = (count: number): number => Math.max(SUPPLIERS_PER_PART, Math.round(count * scale));
  const counts: Counts = {
    suppliers: scaled(10_000),
    customers: scaled(150_000),
    parts: scaled(200_000),
    orders: scaled(1_500_000),
    clerks: Math.max(1000, scaled(1000)),
  };
  return {
    region: {
      columns: { r_regionkey: 'integer', r_name: 'text', r_comment: 'text' },
      rows: () =>
        numbered(1, domains.regions.length, (random, n) => [n - 1, domains.regions[n - 1], prose(random, 31, 115)]),
    },
    nation: {
      columns: { n_nationkey: 'integer', n_name: 'text', n_regionkey: 'integer', n_comment: 'text' },
      rows: () =>
        numbered(2, domains.nations.length, (random, n) => [n - 1, ...domains.nations[n - 1], prose(random, 31, 114)]),
    },
    supplier: {
      columns: {
        s_suppkey: 'integer',
        s_name: 'text',
        s_address: 'text',
        s_nationkey: 'integer',
        s_phone: 'text',
        s_acctbal: 'cents',
        s_comment: 'text',
      },
      rows: () =>
        numbered(3, counts.suppliers, (random, key) => [...account(random, 'Supplier', key), supplierComment(random)]),
    },
    customer: {
      columns: {
        c_custkey: 'integer',
        c_name: 'text',
        c_address: 'text',
        c_nationkey: 'integer',
        c_phone: 'text',
        c_acctbal: 'cents',
        c_mktsegment: 'text',
        c_comment: 'text',
      },
      rows: () =>
        numbered(4, counts.customers, (random, key) => [
          ...account(random, 'Customer', key),
          random.pick(domains.segments),
          prose(random, 29, 116),
        ]),
    },
    part: {
      columns: {
        p_partkey: 'integer',
        p_name: 'text',
        p_mfgr: 'text',
        p_brand: 'text',
        p_type: 'text',
        p_size: 'integer',
        p_container: 'text',
        p_retailprice: 'cents',
        p_comment: 'text',
      },
      rows: () => numbered(5, counts.parts, part),
    },
    partsupp: {
      columns: {
        ps_partkey: 'integer',
        ps_suppkey: 'integer',
        ps_availqty: 'integer',
        ps_supplycost: 'cents',
        ps_comment: 'text',
      },
      rows: () => numbered(6, counts.parts * SUPPLIERS_PER_PART, (random, n) => supply(random, n, counts)),
    },
    orders: {
      columns: {
        o_orderkey: 'integer',
        o_custkey: 'integer',
        o_orderstatus: 'text',
        o_totalprice: 'cents',
        o_orderdate: 'date',
        o_orderpriority: 'text',
        o_clerk: 'text',
        o_shippriority: 'integer',
        o_comment: 'text',
      },
      *rows() {
        for (const { head } of orders(counts)) yield head;
      },
    },
    lineitem: {
      columns: {
        l_orderkey: 'integer',
        l_partkey: 'integer',
        l_suppkey: 'integer',
        l_linenumber: 'integer',
        l_quantity: 'integer',
        l_extendedprice: 'cents',
        l_discount: 'cents',
        l_tax: 'cents',
        l_returnflag: 'text',
        l_linestatus: 'text',
        l_shipdate: 'date',
        l_commitdate: 'date',
        l_receiptdate: 'date',
        l_shipinstruct: 'text',
        l_shipmode: 'text',
        l_comment: 'text',
      },
      *rows() {
        for (const { lines } of orders(counts)) yield* lines;
      },
    },
  };
}

function label(prefix: string, key: number): string {
  return `${prefix}#${String(key).padStart(9, '0')}`;
}

/** The columns that suppliers and customers share. */
function account(random: Random, prefix: string, key: number): Values {
  const address = Array.from({ length: random.between(10, 40) }, () => random.pick(ADDRESS_ALPHABET)).join('');
  const nation = random.between(0, domains.nations.length - 1);
  const phone = `${nation + 10}-${random.between(100, 999)}-${random.between(100, 999)}-${random.between(1000, 9999)}`;
  return [key, label(prefix, key), address, nation, phone, random.between(-99_999, 999_999)];
}

/** One supplier in a thousand has a verdict from customers, which Q16 looks for. */
function supplierComment(random: Random): string {
  const text = prose(random, 25, 100);
  if (!random.chance(0.001)) return text;
  const verdict = random.pick(['Complaints', 'Recommends']);
  const filler = text.slice('Customer '.length + verdict.length);
  const start = random.between(0, filler.length);
  const end = random.between(start, filler.length);
  return `${filler.slice(0, start)}Customer ${filler.slice(start, end)}${verdict}${filler.slice(end)}`;
}

function retailCents(partKey: number): number {
  return 90_000 + (Math.floor(partKey / 10) % 20_001) + 100 * (partKey % 1000);
}

function part(random: Random, key: number): Values {
  const colours = new Set<string>();
  while (colours.size < 5) colours.add(random.pick(domains.colours));
  const maker = random.between(1, 5);
  return [
    key,
    [...colours].join(' '),
    `Manufacturer#${maker}`,
    `Brand#${maker}${random.between(1, 5)}`,
    random.pick(domains.partTypes),
    random.between(1, 50),
    random.pick(domains.containers),
    retailCents(key),
    prose(random, 5, 22),
  ];
}

function supplierOf(partKey: number, choice: number, { suppliers }: Counts): number {
  const stride = Math.floor(suppliers / SUPPLIERS_PER_PART) + Math.floor((partKey - 1) / suppliers);
  return ((partKey + choice * stride) % suppliers) + 1;
}

function supply(random: Random, n: number, counts: Counts): Values {
  const partKey = Math.ceil(n / SUPPLIERS_PER_PART);
  const supplierKey = supplierOf(partKey, (n - 1) % SUPPLIERS_PER_PART, counts);
  return [partKey, supplierKey, random.between(1, 9999), random.between(100, 100_000), prose(random, 49, 198)];
}

interface Order {
  readonly head: Values;
  readonly lines: readonly Values[];
}

/** An order's total and status follow from its lines, so both tables come from this one stream. */
function orders(counts: Counts): Iterable<Order> {
  return numbered(7, counts.orders, (random, n) => order(random, n, counts));
}

function order(random: Random, n: number, counts: Counts): Order {
  // Only the first 8 of every 32 keys are used.
  const key = Math.floor(n / 8) * 32 + (n % 8);
  const ordered = random.between(FIRST_ORDER_DAY, LAST_ORDER_DAY);
  const lineCount = random.between(1, 7);
  const lines: Values[] = [];
  let total = 0;
  let openLines = 0;
  for (let line = 1; line <= lineCount; line++) {
    const partKey = random.between(1, counts.parts);
    const supplierKey = supplierOf(partKey, random.between(0, SUPPLIERS_PER_PART - 1), counts);
    const quantity = random.between(1, 50);
    const price = quantity * retailCents(partKey);
    const discount = random.between(0, 10);
    const tax = random.between(0, 8);
    const shipped = ordered + random.between(1, 121);
    const committed = ordered + random.between(30, 90);
    const received = shipped + random.between(1, 30);
    const returnFlag = received > TODAY ? 'N' : random.chance(0.5) ? 'R' : 'A';
    total += Math.floor((Math.floor((price * (100 - discount)) / 100) * (100 + tax)) / 100);
    if (shipped > TODAY) openLines++;
    lines.push([
      key,
      partKey,
      supplierKey,
      line,
      quantity,
      price,
      discount,
      tax,
      returnFlag,
      shipped > TODAY ? 'O' : 'F',
      shipped,
      committed,
      received,
      random.pick(domains.instructions),
      random.pick(domains.shipModes),
      prose(random, 10, 43),
    ]);
  }
  const status = openLines === lineCount ? 'O' : openLines === 0 ? 'F' : 'P';
  const clerk = label('Clerk', random.between(1, counts.clerks));
  const head = [
    key,
    buyer(random, counts),
    status,
    total,
    ordered,
    random.pick(domains.priorities),
    clerk,
    0,
    prose(random, 19, 78),
  ];
  return { head, lines };
}

/** Every third customer never orders. The next one takes those orders, which gives Q13's histogram its two humps. */
function buyer(random: Random, { customers }: Counts): number {
  const key = random.between(1, customers);
  if (key % 3 !== 0) return key;
  return key < customers ? key + 1 : key - 1;
}
