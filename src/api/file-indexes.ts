/** CREATE INDEX and DROP INDEX, for the indexes of files, which are kept in the cache. */
import { EddylineError, SqlState, unsupported } from '../data/errors.ts';
import type { Cache } from '../host/cache.ts';
import type { Host } from '../host/host.ts';
import { lifetimeWithin } from '../io/abort.ts';
import { checkPath, checkUrl, isHttp, schemeOf } from '../io/allow.ts';
import { isGlob } from '../io/glob.ts';
import { parseUrl } from '../io/http.ts';
import type { TableReference } from '../plan/bind/binder.ts';
import { blamed } from '../sources/blame.ts';
import { buildIndex } from '../sources/index/build.ts';
import { manifestOf, type Manifest } from '../sources/index/index-file.ts';
import type { Inquiry } from '../sources/index/open.ts';
import { prefixOf, type Target } from '../sources/index/target.ts';
import type * as ast from '../sql/ast.ts';
import { declared, matching } from '../sql/matching.ts';
import { Memory } from '../storage/pool.ts';
import type { Entry, Names } from './names.ts';
import { nameOf } from './open-tables.ts';
import type { Query } from './query.ts';
import type { Connection, Start } from './statements.ts';
import { everythingIn } from './tables.ts';

type Statement<K> = ast.Statement & { kind: K };

/** Does as much of the statement as concerns files, and resolves to whatever is left. */
export async function changeFileIndexes(
  statement: Statement<'createIndex' | 'dropIndexOn' | 'drop'>,
  connection: Connection,
  start: Start,
): Promise<Statement<'createIndex' | 'drop'> | undefined> {
  const { names, host, allowWrite } = connection;
  // Nothing in the cache says which file an index is on, so a name could reach past an allow list.
  if (statement.kind === 'drop')
    return statement.object === 'index' && allowWrite === undefined ? dropNamed(statement, names, host) : statement;
  if (statement.kind === 'dropIndexOn') await dropOn(statement, start(statement.query), connection);
  else if (statement.file === undefined && !isFile(names.find(statement.name))) return statement;
  else await create(statement, start(statement.file ?? everythingIn(statement.name)), connection);
  return undefined;
}

function isFile(entry: Entry | undefined): boolean {
  return entry?.kind === 'source' && entry.isFile === true;
}

function isOneFile(reference: TableReference, names: Names): boolean {
  if (reference.kind === 'named') return isFile(names.find({ text: reference.name, quoted: true }));
  return reference.locations === undefined && !isGlob(reference.name);
}

function create(statement: Statement<'createIndex'>, query: Query, connection: Connection): Promise<void> {
  const { index, columns, unique, ifNotExists, position } = statement;
  if (unique) throw unsupported('a unique index on a file', position, 'Nothing could enforce it. Leave out UNIQUE.');
  return withTarget(query, connection, async (target, cache) => {
    const memory = new Memory(query.context.pool);
    try {
      await buildIndex(target, { name: index && declared(index), columns, keep: ifNotExists }, cache, memory);
    } finally {
      memory.release();
    }
  });
}

/** Without columns, it drops them all, the damaged ones too. The file need not exist any more. */
function dropOn({ columns, ifExists }: Statement<'dropIndexOn'>, query: Query, connection: Connection): Promise<void> {
  return withTarget(query, connection, (target, cache) => {
    const isMeant = (manifest: Manifest | undefined): boolean =>
      columns.length === 0 ||
      (manifest?.key.length === columns.length &&
        manifest.key.every((field, i) => matching(columns[i], [field]).length > 0));
    checkAllowed(target);
    const prefix = prefixOf(target);
    const files = cache
      .list()
      .filter((name) => name.startsWith(prefix) && isMeant(manifestOf(name, cache, target.context.host)));
    if (files.length === 0 && !ifExists) throw new EddylineError(SqlState.undefinedObject, 'there is no such index');
    for (const name of files) cache.remove(name);
  });
}

/** For a statement that does not read the file. An S3 location has been checked already. */
function checkAllowed({ file: { address }, context }: Target): void {
  const { location, allow } = address;
  if (isHttp(location)) checkUrl(parseUrl(location), allow, 'this URL');
  else if (schemeOf(location) === undefined) checkPath(location, allow, context.host);
}

/** The connection's own names come first. Indexes of different files may share a name, and then all are dropped. */
function dropNamed(statement: Statement<'drop'>, names: Names, host: Host): Statement<'drop'> {
  const { cache } = host;
  if (cache === undefined) return statement;
  const all = cache.list().flatMap((file) => {
    const manifest = manifestOf(file, cache, host);
    return manifest === undefined ? [] : { ...manifest, file };
  });
  const cached = statement.names.filter((name) => names.find(name) === undefined && matching(name, all).length > 0);
  const others = statement.names.filter((name) => !cached.includes(name));
  // A statement that fails changes nothing.
  if (others.every((name) => (names.find(name)?.kind ?? (statement.ifExists && 'index')) === 'index'))
    for (const { file } of cached.flatMap((name) => matching(name, all))) cache.remove(file);
  return { ...statement, names: others };
}

/** `query` reads just the table, and is never run. */
async function withTarget(
  query: Query,
  { names, allowWrite }: Connection,
  work: (target: Target, cache: Cache) => Promise<void> | void,
): Promise<void> {
  const { sourceOf, host, pool, signal } = query.context;
  if (allowWrite !== undefined && host.cache?.chosen === false) {
    throw new EddylineError(SqlState.notAllowed, "this connection may not change the indexes in the user's cache", {
      hint: 'With allow or allowWrite, give it a cacheDir too.',
    });
  }
  const reference = query.tables.references.at(0);
  const lifetime = lifetimeWithin(signal);
  const targets: Target[] = [];
  const name = reference === undefined ? '' : nameOf(reference);
  try {
    const inquiry: Inquiry = {
      name,
      host,
      budget: pool,
      signal: lifetime.signal,
      fired: () => {},
      lost: (error) => {
        throw error;
      },
      found: (target) => targets.push(target),
    };
    if (reference !== undefined && isOneFile(reference, names)) await sourceOf(reference).open(inquiry);
    if (targets.length !== 1 || host.cache === undefined) {
      throw new EddylineError(SqlState.wrongObjectType, 'this is not a single file', {
        hint: 'Name one CSV or JSON file, without a glob or a list.',
      });
    }
    await work(targets[0], host.cache);
  } catch (error) {
    signal.throwIfAborted();
    throw reference === undefined ? error : blamed(error, name);
  } finally {
    lifetime.abort();
  }
}
