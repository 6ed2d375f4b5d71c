/** The contract between a file source and a format that it can read. */
import type { FileFormat, ReadOptionsOf } from '../../catalog/formats/formats.ts';
import type { Relation, SourceContext } from '../../catalog/source.ts';
import type { SourceFile } from '../../io/source-file.ts';
import type { Sizes } from '../record-cursor.ts';
import type { Siblings } from './siblings.ts';

export interface ReadContext extends SourceContext {
  /** For values of declared `timestamptz` columns that give no offset. */
  readonly timeZone: string;
  readonly sizes: Sizes;
  /** Set if the file is one of a glob or list. */
  readonly siblings?: Siblings;
}

/**
 * Reads one file. Whatever it holds is let go when the context's signal aborts. The caller names the source in the
 * errors of opening; those of a scan must name it themselves, as `context.name`.
 */
export type Reader<F extends FileFormat> = (
  file: SourceFile,
  options: ReadOptionsOf<F>,
  context: ReadContext,
) => Promise<Relation>;
