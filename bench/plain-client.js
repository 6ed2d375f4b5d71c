/** The web API jobs in careful plain JavaScript: fetch, a limiter and retries. Prints the answer as JSON. */
import { setTimeout as sleep } from 'node:timers/promises';

const [job, base, rateLimit] = process.argv.slice(2);
const CONCURRENCY = 16;
const PAGE_ROWS = 100;
const MAX_ATTEMPTS = 30;

/** The body as text, or undefined for a 404. */
async function get(path, pace) {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    await pace?.();
    let wait = Math.min(2000, 100 * 2 ** attempt) * (0.5 + Math.random() / 2);
    try {
      const response = await fetch(base + path);
      const text = await response.text();
      if (response.ok) return text;
      if (response.status === 404) return undefined;
      wait = 1000 * Number(response.headers.get('retry-after')) || wait;
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
    }
    await sleep(wait);
  }
  throw new Error(`gave up on ${path}`);
}

function pacer(perSecond) {
  let next = 0;
  return () => {
    next = Math.max(next + 1000 / perSecond, performance.now());
    return sleep(next - performance.now());
  };
}

async function mapLimited(items, work) {
  const results = [];
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: CONCURRENCY }, worker));
  return results;
}

async function byCursor() {
  const orders = [];
  for (let cursor = 0; cursor !== null;) {
    const page = JSON.parse(await get(`/orders?from=${cursor}`));
    orders.push(...page.data);
    cursor = page.next;
  }
  return orders;
}

const sum = (values) => ({ n: values.length, total: values.reduce((total, value) => total + value, 0) });

const jobs = {
  cursor: async () => sum((await byCursor()).map(({ id }) => id)),

  async offset() {
    const page = async (from) => JSON.parse(await get(`/orders?from=${from}`));
    const first = await page(0);
    const offsets = Array.from({ length: Math.ceil(first.total / PAGE_ROWS) - 1 }, (_, i) => (i + 1) * PAGE_ROWS);
    const pages = [first, ...(await mapLimited(offsets, page))];
    return sum(pages.flatMap(({ data }) => data.map(({ id }) => id)));
  },

  async join() {
    const orders = await byCursor();
    const pace = rateLimit === undefined ? undefined : pacer(Number(rateLimit));
    const ids = [...new Set(orders.map((order) => order.user_id))];
    const user = async (id) => [id, JSON.parse((await get(`/users/${id}`, pace)) ?? 'null')];
    const users = new Map(await mapLimited(ids, user));
    return sum(orders.map((order) => users.get(order.user_id)?.score ?? 0));
  },

  async file() {
    const lines = (await get('/orders.csv')).trimEnd().split('\n').slice(1);
    return sum(lines.map((line) => Number.parseInt(line, 10)));
  },
};

console.log(JSON.stringify([await jobs[job]()]));
