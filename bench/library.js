// Stands in for the command, so that a race times `db.query`: npm run bench -- tpch json --cli bench/library.js
import { parseArgs } from 'node:util';
import { connect } from 'eddyline';

const { values, positionals } = parseArgs({
  options: { threads: { type: 'string' }, format: { type: 'string' }, refine: { type: 'boolean' } },
  allowPositionals: true,
});
if (values.format !== 'json') throw new Error('the library is raced only on jobs with short answers');

const db = await connect({ threads: Number(values.threads) });
let rows;
if (values.refine) for await (const snapshot of db.refine(positionals[0])) ({ rows } = snapshot);
else ({ rows } = await db.query(positionals[0]));
console.log(JSON.stringify(rows, (_, value) => (typeof value === 'bigint' ? Number(value) : value)));
await db.close();
