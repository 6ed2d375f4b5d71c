/** The package's entry point on Node. */
import { Database } from '../api/database.ts';
import { loadParser } from '../sql/parse.ts';
import { openSession, type ConnectOptions } from './session.ts';

export * from '../api/index.ts';
export type { ConnectOptions };

export async function connect(options: ConnectOptions = {}): Promise<Database> {
  const database = new Database(openSession(options));
  await loadParser();
  return database;
}
