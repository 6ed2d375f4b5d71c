/** A small shop for the network suite. An order takes 200 bytes of CSV, and a customer or a product 400. */
import { prose } from './prose.ts';
import { numbered } from './random.ts';
import { dayOf, type Table } from './table.ts';
import { regions } from './tpch-domains.ts';

const CUSTOMERS = 10_000;
const PRODUCTS = 5000;
const FIRST_DAY = dayOf('2024-01-01');
const categories = ['books', 'clothes', 'food', 'garden', 'music', 'sports', 'tools', 'toys'];

export const customers: Table = {
  columns: { id: 'integer', name: 'text', region: 'text', notes: 'text' },
  rows: () =>
    numbered(1, CUSTOMERS, (random, id) => [id, `Customer ${id}`, random.pick(regions), prose(random, 322, 422)]),
};

export const products: Table = {
  columns: { id: 'integer', category: 'text', price: 'cents', description: 'text' },
  rows: () =>
    numbered(2, PRODUCTS, (random, id) => [
      id,
      random.pick(categories),
      random.between(100, 20_000),
      prose(random, 330, 430),
    ]),
};

export function orders(count: number): Table {
  return {
    columns: {
      id: 'integer',
      customer_id: 'integer',
      product_id: 'integer',
      quantity: 'integer',
      placed: 'date',
      notes: 'text',
    },
    rows: () =>
      numbered(3, count, (random, id) => [
        id,
        random.between(1, CUSTOMERS),
        random.between(1, PRODUCTS),
        random.between(1, 9),
        FIRST_DAY + random.between(0, 365),
        prose(random, 120, 219),
      ]),
  };
}
