/** Parquet files, a row group at a time. The library writes the metadata. */
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { EddylineError, SqlState } from '../../data/errors.ts';
import { encodeUtf8 } from '../../data/utf8.ts';
import { joined } from '../../io/filters.ts';
import type { Form } from '../columnar/forms.ts';
import { writeGroups, type GroupFormat } from '../columnar/groups.ts';
import type { Writer } from '../writer.ts';
import { LIMITS, writeChunk } from './chunk-writer.ts';
import type { RowGroup, SchemaElement } from './metadata.ts';

const GROUP_ROWS = 122_880;
const MAGIC = encodeUtf8('PAR1');

export const write: Writer<'parquet'> = (rows, { compression = 'snappy', rowGroupSize = GROUP_ROWS }, sink) => {
  if (rowGroupSize === 0) throw new EddylineError(SqlState.invalidParameterValue, 'row_group_size must be at least 1');
  const codec = compression === 'snappy' ? 'SNAPPY' : 'UNCOMPRESSED';
  const begin: GroupFormat['begin'] = (forms) => {
    const paths = forms.map(pathOf);
    const groups: RowGroup[] = [];
    let parts = [MAGIC];
    let position = MAGIC.length;
    const taken = (): Uint8Array => joined(parts.splice(0));
    return {
      group(columns, count) {
        const chunks = forms.map((form, i) => {
          const { pages, metadata } = writeChunk(form, paths[i], columns[i], codec, position);
          parts = parts.concat(pages);
          position += Number(metadata.total_compressed_size);
          return metadata;
        });
        groups.push({
          columns: chunks.map((chunk) => ({ file_offset: 0n, meta_data: chunk })),
          num_rows: BigInt(count),
          total_byte_size: chunks.reduce((sum, chunk) => sum + chunk.total_uncompressed_size, 0n),
        });
        return taken();
      },
      end() {
        const footer = new ByteWriter();
        writeMetadata(footer, {
          version: 1,
          created_by: 'eddyline',
          schema: [{ name: 'schema', num_children: forms.length }, ...paths.flat()],
          num_rows: groups.reduce((sum, group) => sum + group.num_rows, 0n),
          row_groups: groups,
          metadata_length: 0,
        });
        parts.push(footer.getBytes(), MAGIC);
        return taken();
      },
    };
  };
  return writeGroups(rows, { limits: LIMITS, groupRows: rowGroupSize, begin }, sink);
};

/** The schema's elements, from the column down to its leaf. */
function pathOf(form: Form): SchemaElement[] {
  const { name, list } = form;
  const leaf: SchemaElement = { name: list ? 'element' : name, repetition_type: 'OPTIONAL', ...leafType(form) };
  if (!list) return [leaf];
  return [
    { name, repetition_type: 'OPTIONAL', num_children: 1, converted_type: 'LIST', logical_type: { type: 'LIST' } },
    { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
    leaf,
  ];
}

function leafType({ type, width, precision, scale }: Form): Omit<SchemaElement, 'name'> {
  const bytes = { type: 'FIXED_LEN_BYTE_ARRAY', type_length: width } as const;
  switch (type) {
    case 'unknown':
      return { type: 'INT32', logical_type: { type: 'NULL' } };
    case 'boolean':
      return { type: 'BOOLEAN' };
    case 'bigint':
      return { type: 'INT64' };
    case 'numeric': {
      const logical = { type: 'DECIMAL', precision, scale } as const;
      return {
        ...(width === 8 ? { type: 'INT64' } : bytes),
        converted_type: 'DECIMAL',
        precision,
        scale,
        logical_type: logical,
      };
    }
    case 'double precision':
      return { type: 'DOUBLE' };
    case 'text':
      return { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } };
    case 'json':
      return { type: 'BYTE_ARRAY', converted_type: 'JSON', logical_type: { type: 'JSON' } };
    case 'date':
      return { type: 'INT32', converted_type: 'DATE', logical_type: { type: 'DATE' } };
    case 'time':
      return { type: 'INT64', logical_type: { type: 'TIME', unit: 'MICROS', isAdjustedToUTC: false } };
    case 'timestamp':
    case 'timestamptz': {
      const logical = { type: 'TIMESTAMP', unit: 'MICROS', isAdjustedToUTC: type === 'timestamptz' } as const;
      return { type: 'INT64', converted_type: 'TIMESTAMP_MICROS', logical_type: logical };
    }
    case 'interval':
      return { ...bytes, converted_type: 'INTERVAL' };
  }
}
