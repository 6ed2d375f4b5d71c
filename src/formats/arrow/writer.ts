/** Arrow's IPC files and streams, a record batch at a time. */
import type { Block } from '@uwdata/flechette';
import { EOS, MAGIC, MessageHeader } from '@uwdata/flechette/src/constants.js';
import { Builder } from '@uwdata/flechette/src/encode/builder.js';
import { writeFooter } from '@uwdata/flechette/src/encode/footer.js';
import { writeMessage } from '@uwdata/flechette/src/encode/message.js';
import { encodeRecordBatch } from '@uwdata/flechette/src/encode/record-batch.js';
import { encodeSchema } from '@uwdata/flechette/src/encode/schema.js';
import { MemorySink } from '@uwdata/flechette/src/encode/sink.js';
import { writeGroups, type GroupFormat } from '../columnar/groups.ts';
import type { Writer } from '../writer.ts';
import { encode, fieldOf, LIMITS, type Encoded } from './encoder.ts';

const BATCH_ROWS = 1 << 16;
const ALIGNMENT = 8;

export const write: Writer<'arrow'> = (rows, { stream = false }, sink) => writeGroups(rows, ipcFormat(stream), sink);

/** Each piece of its output is whole messages. */
export function ipcFormat(stream: boolean, metadata?: Map<string, string>): GroupFormat {
  return {
    limits: LIMITS,
    groupRows: BATCH_ROWS,
    begin(forms) {
      const schema = { fields: forms.map(fieldOf), metadata };
      const sink = new MemorySink();
      const builder = new Builder(sink);
      const blocks: Block[] = [];
      const taken = (): Uint8Array => {
        const bytes = sink.finish();
        sink.buffers = [];
        return bytes;
      };
      if (!stream) builder.addBuffer(MAGIC);
      writeMessage(builder, MessageHeader.Schema, encodeSchema(builder, schema), 0);
      return {
        group(columns) {
          const encoded: Encoded = { nodes: [], buffers: [] };
          for (const [i, form] of forms.entries()) encode(form, columns[i], encoded);
          let size = 0;
          const regions = encoded.buffers.map(({ length }) => {
            const offset = size;
            size += Math.ceil(length / ALIGNMENT) * ALIGNMENT;
            return { offset, length };
          });
          const header = encodeRecordBatch(builder, { nodes: encoded.nodes, regions, variadic: [] });
          writeMessage(builder, MessageHeader.RecordBatch, header, size, blocks);
          for (const buffer of encoded.buffers) builder.addBuffer(buffer);
          return taken();
        },
        end() {
          builder.addBuffer(EOS);
          if (!stream) writeFooter(builder, schema, [], blocks, null);
          return taken();
        },
      };
    },
  };
}
