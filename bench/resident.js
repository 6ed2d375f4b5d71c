// An engine that stays up and times each statement sent to it: fork('resident.js', ['eddyline' | 'duckdb', THREADS])
const [engine, threads] = process.argv.slice(2);

const engines = {
  async eddyline() {
    const db = await (await import('eddyline')).connect({ threads: Number(threads) });
    return async (sql) => (await db.query(sql)).rows;
  },
  async duckdb() {
    const { DuckDBInstance } = await import('@duckdb/node-api');
    const connection = await (await DuckDBInstance.create(':memory:', { threads })).connect();
    return async (sql) => (await connection.runAndReadAll(sql)).getRowsJS();
  },
};
const opened = engines[engine]();

async function timed(sql) {
  const query = await opened;
  const start = performance.now();
  const rows = await query(sql);
  const seconds = (performance.now() - start) / 1000;
  const json = JSON.stringify(rows, (_, value) => (typeof value === 'bigint' ? Number(value) : value));
  return { seconds, peakBytes: process.resourceUsage().maxRSS * 1024, json };
}

process.on('message', (sql) => {
  timed(sql).then(
    (reply) => process.send(reply),
    (error) => process.send({ error: error.message }),
  );
});
