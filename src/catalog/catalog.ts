/** Reads and checks a catalog. The libraries for that load on first use, since start-up time counts. */
import type { Document } from 'yaml';
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import { listChoices, meaningProblems, shapeProblem, type Path, type Problem } from './problems.ts';
import { catalogSchema, type Api, type Table } from './schema.ts';
import type { Environment } from './templates.ts';

export interface Catalog {
  readonly apis: Readonly<Record<string, Api>>;
  readonly tables: Readonly<Record<string, Table>>;
  /** Where relative paths start. Without it, at the working folder. */
  readonly folder?: string;
  readonly environment: Environment;
}

type Surroundings = Pick<Catalog, 'folder' | 'environment'>;

/** From YAML, of which JSON is a part. `file` is its name in errors. */
export async function parseCatalog(text: string, file: string, surroundings: Surroundings): Promise<Catalog> {
  const yaml = await import('yaml');
  const lineCounter = new yaml.LineCounter();
  // The library's pretty errors quote the line, which may hold a token.
  const document = yaml.parseDocument(text, { lineCounter, prettyErrors: false, merge: true, logLevel: 'silent' });
  const malformed = (message: string, offset: number): EddylineError => {
    const hint = 'Put quotes around any value that holds braces, as in "${TOKEN}" or "/users/{id}".';
    return located(
      { path: [], message: `is not valid YAML (${message})`, hint },
      file,
      lineCounter.linePos(offset).line,
    );
  };
  const [error] = document.errors;
  if (error !== undefined) throw malformed(error.code.toLowerCase().replaceAll('_', ' '), error.pos[0]);
  yaml.visit(document, {
    Scalar(_, node) {
      // An id too long for a double keeps its digits, as text.
      if (Number.isInteger(node.value) && !Number.isSafeInteger(node.value)) node.value = node.source;
    },
  });
  let data: unknown;
  try {
    data = document.toJS() ?? {};
  } catch (cause) {
    throw malformed(messageOf(cause).split(':')[0], 0);
  }
  return check(data, surroundings, (problem) =>
    located(problem, file, lineCounter.linePos(offsetOf(problem.path, document, yaml)).line),
  );
}

export function checkCatalog(data: unknown, surroundings: Surroundings): Promise<Catalog> {
  return check(data, surroundings, (problem) => located(problem));
}

async function check(
  data: unknown,
  surroundings: Surroundings,
  errorOf: (problem: Problem) => Error,
): Promise<Catalog> {
  const { z } = await import('zod');
  const parsed = catalogSchema(z).safeParse(data, { reportInput: true, error: listChoices, jitless: true });
  if (!parsed.success) throw errorOf(shapeProblem(parsed.error.issues));
  const [problem] = meaningProblems(parsed.data);
  if (problem !== undefined) throw errorOf(problem);
  const tables = Object.entries(parsed.data.tables ?? {}).map(
    ([name, table]) => [name, typeof table === 'string' ? { access: [{ url: table }] } : table] as [string, Table],
  );
  return { apis: parsed.data.apis ?? {}, tables: Object.fromEntries(tables), ...surroundings };
}

/** Where the path's last step is written, or as far along it as the document goes. */
function offsetOf(path: Path, document: Document, { isMap, isSeq, isNode }: typeof import('yaml')): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const mark = pair?.key ?? node;
    if (isNode(mark)) offset = mark.range?.[0] ?? offset;
  }
  return offset;
}

function located({ path, message, hint, code }: Problem, source?: string, line?: number): EddylineError {
  const steps = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`));
  const place = source === undefined ? 'catalog' : `${source}, line ${line}`;
  const subject = steps.join('').slice(1) || 'the catalog';
  return new EddylineError(code ?? SqlState.badCatalog, `${place}: ${subject} ${message}`, { source, line, hint });
}
