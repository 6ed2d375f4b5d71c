import { readdirSync, readFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { connect } from '../../src/node/index.ts';
import { rowsOf } from '../xscan/support.ts';
import { childrenOf, descendantsOf, textOf, treeOf, type Node } from '../xscan/xml-tree.ts';
import { sharedPath } from './shared.ts';

const db = await connect({ threads: 1 });
afterAll(() => db.close());

function filesIn(folder: string): string[] {
  const names = readdirSync(sharedPath('corpora', folder)).filter((name) => /\.(xml|gpx|json)$/.test(name));
  if (names.length === 0) throw new Error(`no documents in ${folder}`);
  return names.map((name) => `${folder}/${name}`);
}

function elementsIn(path: string, names: readonly string[]): Node[] {
  const bytes = readFileSync(path);
  const latin = /^[^>]*ISO-8859-1/.test(bytes.toString('latin1'));
  const tree = treeOf(new TextDecoder(latin ? 'latin1' : 'utf-8').decode(bytes, { stream: true }));
  return names.map((name) => descendantsOf(tree, name)).find((found) => found.length > 0) ?? [];
}

/** An attribute, or else the text of the child in the element's own namespace. */
function fieldOf(node: Node, name: string): string | null {
  const child = childrenOf(node, name).find(({ namespace }) => namespace === node.namespace);
  return (node.attributes[name] ?? (child && textOf(child).trim())) || null;
}

async function column(table: string, name: string): Promise<unknown[]> {
  return (await db.query(`SELECT "${name}" AS v FROM ${table}`)).rows.map(({ v }) => v);
}

const LISTS: [file: string, rows: string[], field: string][] = [
  ...filesIn('xml-real/feeds').map((file): [string, string[], string] =>
    file.includes('atom') ? [file, ['entry'], 'title'] : [file, ['item'], 'description'],
  ),
  ...filesIn('xml-real/sitemaps').map((file): [string, string[], string] => [file, ['url'], 'loc']),
  ...filesIn('xml-real/gpx').map((file): [string, string[], string] => [file, ['trkpt', 'rtept', 'wpt'], 'lat']),
  ['xml-real/maven/commons-csv-changes.xml', ['release'], 'version'],
];

test.each(LISTS)('%s has its rows, with or without a path', async (file, names, field) => {
  const path = sharedPath('corpora', file);
  const elements = elementsIn(path, names);
  const expected = elements.map((element) => fieldOf(element, field));
  const declared = `columns => '${field} text'`;
  expect(await column(`read_xml('${path}', ${declared})`, field)).toEqual(expected);
  expect(await column(`read_xml('${path}', path => '//${elements[0].name}', ${declared})`, field)).toEqual(expected);
  expect((await db.query(`SELECT * FROM '${path}'`)).rows).toHaveLength(elements.length);
});

test("each of Maven's changes has its text, and its release's version", async () => {
  const path = sharedPath('corpora', 'xml-real/maven/commons-csv-changes.xml');
  const { rows } = await db.query(`SELECT action, version FROM read_xml('${path}', path => '//release/action')`);
  const actions = elementsIn(path, ['action']);
  expect(rows).toEqual(
    actions.map((node) => ({ action: textOf(node).trim(), version: node.parent!.attributes.version })),
  );
});

test("a POM's dependencies have the project's name beside their own", async () => {
  const path = sharedPath('corpora', 'xml-real/maven/commons-csv-pom.xml');
  const table = `read_xml('${path}', path => '/project/dependencies/dependency')`;
  const dependencies = elementsIn(path, ['dependency']).filter(({ parent }) => parent!.parent!.name === 'project');
  expect(await column(table, 'artifactId')).toEqual(dependencies.map((node) => fieldOf(node, 'artifactId')));
  expect(new Set(await column(table, 'project_artifactId'))).toEqual(new Set(['commons-csv']));
});

test.each(filesIn('jsontestsuite'))(
  '%s is read as a row, as a field beside the rows, and off the path',
  async (file) => {
    const text = readFileSync(sharedPath('corpora', file), 'utf8');
    const doc = `{"other":${text},"rows":[{"v":[${text}]}],"after":[${text}]}`;
    const [{ v, after }] = await rowsOf('json', doc, 'SELECT v::text, after::text FROM $doc', '$.rows[*]');
    expect([v, after].map((json) => JSON.parse(json as string))).toEqual([[JSON.parse(text)], [JSON.parse(text)]]);
  },
);
