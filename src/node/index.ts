/** The package's entry point on Node. */
import { Database } from '../api/database.ts';
import { loadParser } from '../sql/parse.ts';
import { loadCatalog, openSession, type ConnectOptions } from './session.ts';

export * from '../api/index.ts';
export type { CatalogDefinition } from '../catalog/schema.ts';
export type { ConnectOptions };

export async function connect(options: ConnectOptions = {}): Promise<Database> {
  const session = openSession(options);
  await Promise.all([loadParser(), options.catalog === undefined || loadCatalog(session, options.catalog)]);
  return new Database(session);
}
