/** COPY ... TO: a query's final answer, as a file. */
import type { Batch } from '../data/batch.ts';
import { unsupported } from '../data/errors.ts';
import { QUIET } from '../exec/execution.ts';
import { outputFor, type Output } from '../formats/output.ts';
import type { Draft } from '../host/host.ts';
import { checkPath, schemeOf, type AllowList } from '../io/allow.ts';
import type * as ast from '../sql/ast.ts';
import type { Query } from './query.ts';

/** Resolves to the number of rows. Each plan of the query begins the file anew, and only the last one's is kept. */
export async function copy(
  { query: select, path, options }: ast.Statement & { kind: 'copy' },
  allow: AllowList,
  start: (query: ast.Query) => Query,
): Promise<number> {
  const query = start(select);
  const { host, signal, timeZone } = query.context;
  const { disk } = host;
  const scheme = schemeOf(path);
  if (disk === undefined || scheme !== undefined)
    throw unsupported(`writing to ${scheme ?? 'a file'}`, undefined, 'COPY writes local files.');
  const target = checkPath(path, allow, host, 'writing');

  let draft: Draft | undefined;
  let count = 0;
  const writeWith = async (output: Output): Promise<Output | undefined> => {
    // oxlint-disable-next-line require-yield -- it has nothing to give before its result.
    const attempts = query.attempts(false, async function* ({ execution, columns }) {
      draft?.discard();
      const file = (draft = disk.draft(target));
      count = 0;
      async function* batches(): AsyncGenerator<Batch> {
        for await (const event of execution.run()) {
          if (event === QUIET) continue;
          count += event.length;
          yield event;
        }
      }
      // oxlint-disable-next-line require-await -- the contract is asynchronous.
      return await output({ columns, batches: batches(), timeZone }, async (bytes) => {
        signal.throwIfAborted();
        file.append(bytes);
      });
    });
    return (await attempts.next()).value as Output | undefined;
  };
  try {
    let output: Output | undefined = await outputFor(path, options);
    while (output !== undefined) output = await writeWith(output);
    // An interrupt that came during the last write has yet to be heard.
    await host.clock.breathe();
    signal.throwIfAborted();
    draft?.commit();
    return count;
  } finally {
    draft?.discard();
  }
}
