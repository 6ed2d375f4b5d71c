/** Parquet's metadata as the writing library takes it. It has its own version of the reading library, with its own types. */
import type { writePageHeader } from 'hyparquet-writer/src/datapage.js';
import type { writeMetadata } from 'hyparquet-writer/src/metadata.js';

type FileMetaData = Parameters<typeof writeMetadata>[1];

export type PageHeader = Parameters<typeof writePageHeader>[1];
export type SchemaElement = FileMetaData['schema'][number];
export type RowGroup = FileMetaData['row_groups'][number];
export type ColumnMetaData = NonNullable<RowGroup['columns'][number]['meta_data']>;
export type Statistics = NonNullable<ColumnMetaData['statistics']>;
