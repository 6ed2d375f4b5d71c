import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { Session, type SessionOptions } from '../api/session.ts';
import type { CatalogDefinition } from '../catalog/schema.ts';
import { EddylineError, messageOf, SqlState } from '../data/errors.ts';
import { nodeHost } from './host.ts';

export interface ConnectOptions extends SessionOptions {
  /** Tables and APIs: the path of a YAML or JSON file, or what such a file would hold. */
  readonly catalog?: string | CatalogDefinition;
  /** Where downloads that outgrow memory are kept while a query runs. The default is the system's folder. */
  readonly tempDir?: string;
  /** Where the indexes of files are kept. The default is `eddyline` in the user's cache folder. */
  readonly cacheDir?: string;
}

export function openSession(options: ConnectOptions): Session {
  // The build puts every bundle in one folder.
  return new Session(nodeHost(new URL('worker.cjs', import.meta.url), options), options);
}

export async function loadCatalog(session: Session, given: string | CatalogDefinition): Promise<void> {
  const [{ checkCatalog, parseCatalog }, { registerCatalog }] = await Promise.all([
    import('../catalog/catalog.ts'),
    import('../api/catalog.ts'),
  ]);
  const environment = process.env;
  const catalog =
    typeof given === 'string'
      ? parseCatalog(readCatalog(given), given, { environment, folder: dirname(resolve(given)) })
      : checkCatalog(given, { environment });
  registerCatalog(session, await catalog);
}

function readCatalog(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new EddylineError(SqlState.badCatalog, `cannot read the catalog ${path}: ${messageOf(error)}`);
  }
}
