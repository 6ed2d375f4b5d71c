/** The framing of Arrow's IPC files and streams. The numbers given to `get` are the fields' places in the flatbuffers. */
import { MessageHeader } from '@uwdata/flechette/src/constants.js';
import { decodeBlocks } from '@uwdata/flechette/src/decode/block.js';
import { decodeDictionaryBatch } from '@uwdata/flechette/src/decode/dictionary-batch.js';
import { decodeRecordBatch } from '@uwdata/flechette/src/decode/record-batch.js';
import { decodeSchema } from '@uwdata/flechette/src/decode/schema.js';
import { readInt16, readInt64, readObject, readOffset, readUint8 } from '@uwdata/flechette/src/util/read.js';
import type { RecordBatch, Schema } from '@uwdata/flechette';
import { EddylineError, SqlState, unsupported } from '../../data/errors.ts';
import { decodeUtf8 } from '../../data/utf8.ts';
import { wordsOf } from '../../data/words.ts';
import type { Input } from '../../io/input.ts';
import { check, checkSize, damaged, decoding } from '../columnar/damage.ts';

/** A record batch or a dictionary batch, whose body has arrived. */
export interface Message {
  readonly header: RecordBatch;
  readonly version: number;
  readonly bodyStart: number;
  readonly bodyLength: number;
  readonly dictionary?: { readonly id: number; readonly isDelta: boolean };
}

export interface Messages {
  readonly schema: Schema;
  read(signal: AbortSignal): AsyncIterable<Message>;
}

const WHAT = 'the Arrow data';
const MAGIC = 'ARROW1';
const CONTINUATION = -1;
/** How many times over a decoder may read a flatbuffer, whose parts can be shared. */
const MAX_READINGS = 64;

export async function openMessages(input: Input, signal: AbortSignal): Promise<Messages> {
  await input.wait(8, signal);
  const head = await bytesAt(input, 0, Math.min(8, input.size), signal);
  if (decodeUtf8(head).startsWith(MAGIC)) return openFile(input, signal);
  if (decodeUtf8(head).startsWith('FEA1')) throw unsupported('Feather version 1', undefined, 'Write it as version 2.');
  // Streams from before 2019 begin with a length, which is a multiple of four.
  const first = head.length < 8 ? 0 : wordsOf(head).getInt32(0, true);
  if (first !== CONTINUATION && !(first > 0 && first % 4 === 0 && first < 1 << 24))
    throw input.failure ?? new EddylineError(SqlState.badFileFormat, 'this is not an Arrow file or stream');
  const { schema, end } = await frameAt(input, 0, signal);
  if (schema === undefined) throw damaged(WHAT, 'it does not begin with a schema');
  return { schema, read: (own) => readStream(input, end, own) };
}

/** Only the end marker shows that a stream was not cut between two batches. */
async function* readStream(input: Input, start: number, signal: AbortSignal): AsyncGenerator<Message> {
  let frame = await frameAt(input, start, signal);
  for (; frame.message !== undefined; frame = await frameAt(input, frame.end, signal)) yield frame.message;
  await input.wait(frame.end + 1, signal);
  if (input.failure !== undefined) throw input.failure;
  if (input.size > frame.end || frame.schema !== undefined) throw damaged(WHAT, 'more follows the end of the stream');
}

/** A file's dictionaries may stand after the batches that use them, so its footer gives the order. */
async function openFile(input: Input, signal: AbortSignal): Promise<Messages> {
  await input.wait(Infinity, signal);
  const end = input.size - 4 - MAGIC.length;
  const tail = await bytesAt(input, Math.max(0, end), input.size, signal);
  if (end < 8 || input.failure !== undefined || decodeUtf8(tail, 4) !== MAGIC) throw input.failure ?? cutShort();
  const length = wordsOf(tail).getUint32(0, true);
  if (length > end) throw damaged(WHAT, 'its footer claims to be longer than the file');
  const footer = await bytesAt(input, end - checkSize(length, 'the footer'), end, signal);
  const { schema, blocks } = decoding(WHAT, () => {
    const get = readObject(guarded(footer), 0);
    const version = get(4, readInt16, 0) as Schema['version'] & number;
    return {
      schema: get(6, (bytes, at) => decodeSchema(bytes, at, version)),
      blocks: [...get(8, decodeBlocks, []), ...get(10, decodeBlocks, [])],
    };
  });
  if (schema === null) throw damaged(WHAT, 'its footer has no schema');
  async function* read(own: AbortSignal): AsyncGenerator<Message> {
    for (const { offset } of blocks) {
      const { message } = await frameAt(input, offset, own);
      if (message === undefined) throw damaged(WHAT, 'its footer points to no batch');
      yield message;
    }
  }
  return { schema, read };
}

/** With neither a schema nor a message, it is the end marker. */
interface Frame {
  readonly end: number;
  readonly schema?: Schema;
  readonly message?: Message;
}

async function frameAt(input: Input, position: number, signal: AbortSignal): Promise<Frame> {
  const wordAt = async (at: number): Promise<number> =>
    wordsOf(await bytesAt(input, at, at + 4, signal)).getInt32(0, true);
  const start = position + ((await wordAt(position)) === CONTINUATION ? 8 : 4);
  const length = await wordAt(start - 4);
  if (length === 0) return { end: start };
  const bodyStart = start + decoding(WHAT, () => checkSize(length, 'a message'));
  const metadata = await bytesAt(input, start, bodyStart, signal);
  const frame = decoding(WHAT, () => frameOf(guarded(metadata), bodyStart));
  await bytesAt(input, frame.end, frame.end, signal);
  return frame;
}

function frameOf(bytes: Uint8Array, bodyStart: number): Frame {
  const get = readObject(bytes, 0);
  const version = get(4, readInt16, 0) as Schema['version'] & number;
  const [kind, at, bodyLength] = [get(6, readUint8, 0), get(8, readOffset, 0), get(10, readInt64, 0)];
  check(at !== 0 && bodyLength >= 0, 'a message is invalid');
  const end = bodyStart + bodyLength;
  if (kind === MessageHeader.Schema) return { end, schema: decodeSchema(bytes, at, version) };
  const body = { version, bodyStart, bodyLength };
  if (kind === MessageHeader.RecordBatch)
    return { end, message: { ...body, header: decodeRecordBatch(bytes, at, version) } };
  check(kind === MessageHeader.DictionaryBatch, 'a message is no batch of rows');
  const { data, id, isDelta } = decodeDictionaryBatch(bytes, at, version);
  return { end, message: { ...body, header: data, dictionary: { id, isDelta } } };
}

/** The library takes what lies outside an array for zeros, and so would follow a damaged length for billions of steps. */
function guarded(bytes: Uint8Array): Uint8Array {
  let budget = MAX_READINGS * bytes.length;
  return new Proxy(bytes, {
    get(_, key) {
      if (key === 'subarray') return bytes.subarray.bind(bytes);
      const value: unknown = Reflect.get(bytes, key);
      check(value !== undefined && budget-- > 0, 'its metadata is invalid');
      return value;
    },
  });
}

async function bytesAt(input: Input, start: number, end: number, signal: AbortSignal): Promise<Uint8Array> {
  await input.wait(end, signal);
  if (start < 0 || input.size < end) throw input.failure ?? cutShort();
  const bytes = new Uint8Array(end - start);
  input.read(bytes, start);
  return bytes;
}

function cutShort(): EddylineError {
  return new EddylineError(SqlState.badFileFormat, `${WHAT} is cut short`, {
    hint: 'Wait until its writer has closed it, or download it again.',
  });
}
