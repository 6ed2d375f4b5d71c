/** `npm run experiments [name...]` runs the papers' experiments in virtual time, and draws them in docs/charts. */
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { drawChart } from './draw.ts';
import type { Chart } from './scenario.ts';

const TOOLS = ['draw', 'main', 'scenario'];
const CHARTS = join(import.meta.dirname, '../docs/charts');

const known = (await readdir(import.meta.dirname))
  .map((file) => file.replace(/\.ts$/, ''))
  .filter((name) => !TOOLS.includes(name));
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !known.includes(name));
if (unknown !== undefined) {
  console.error(`There is no experiment "${unknown}". They are ${known.join(', ')}.`);
  process.exit(2);
}

await mkdir(CHARTS, { recursive: true });
for (const name of names) {
  const experiment = (await import(`./${name}.ts`)) as { chart(): Promise<Chart> };
  const chart = await experiment.chart();
  await writeFile(join(CHARTS, `${chart.name}.svg`), drawChart(chart));
  console.log(`${chart.title}: docs/charts/${chart.name}.svg`);
  for (const { label, points } of chart.lines) {
    const [x, y] = points[points.length - 1].map((value) => value.toLocaleString('en', { maximumFractionDigits: 2 }));
    console.log(`  ${label.padEnd(46)}${chart.xLabel}: ${x.padEnd(12)}${chart.yLabel}: ${y}`);
  }
}
