/** The package's public names, other than `connect`, which each platform supplies. */
export { COVERED } from '../catalog/source.ts';
export type {
  Coverage,
  Found,
  Lookup,
  Relation,
  ScanRequest,
  Source,
  SourceContext,
  SourceFilter,
  Transfer,
} from '../catalog/source.ts';
export type { Batch } from '../data/batch.ts';
export { EddylineError } from '../data/errors.ts';
export type { Field, Type } from '../data/types.ts';
export type {
  ArrowInput,
  ArrowTable,
  Column,
  Database,
  QueryOptions,
  Refinement,
  RefineOptions,
  Result,
  RowStream,
  Snapshot,
} from './database.ts';
export { batchOf, type Row } from './js-values.ts';
export type { Ending, SourceProgress } from './results.ts';
export type { FunctionDefinition } from './user-function.ts';
