import type { Catalog } from '../catalog/catalog.ts';
import { CatalogSources } from '../sources/catalog-source.ts';
import type { Session } from './session.ts';

/** Gives the session the catalog's tables. Nothing is read until a query names one. */
export function registerCatalog(session: Session, catalog: Catalog): void {
  const sources = new CatalogSources(catalog, session);
  for (const [name, table] of Object.entries(catalog.tables)) {
    const isFile = table.access?.length === 1 && 'url' in table.access[0];
    session.names.add({ kind: 'source', name, source: sources.source(table), isFile }, false);
  }
}
