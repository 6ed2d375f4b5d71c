/** The batches of an IPC file or stream. Only the buffers of the columns that are asked for are read and decompressed. */
import { CompressionType, Type, UnionMode, Version } from '@uwdata/flechette/src/constants.js';
import { unsupported } from '../../data/errors.ts';
import { wordsOf } from '../../data/words.ts';
import type { Input } from '../../io/input.ts';
import { loadCodecs, type Codecs } from '../columnar/codecs.ts';
import { check, checkSize, decoding } from '../columnar/damage.ts';
import type { ArrowArray, ArrowData, ArrowField, ArrowType, RecordBatch } from './array.ts';
import { openMessages, type Message } from './messages.ts';

type BufferName = 'validity' | 'values' | 'offsets' | 'sizes' | 'typeIds';
type Dictionaries = ReadonlyMap<number, () => readonly ArrowArray[]>;

/** A compressed buffer follows its size, which is this if it was left as it is. */
const STORED = -1;

export async function openIpc(input: Input, signal: AbortSignal): Promise<ArrowData> {
  const messages = await openMessages(input, signal);
  const { fields, endianness } = messages.schema;
  if (endianness === 1) throw unsupported('big-endian Arrow data');
  const dictionaryTypes = new Map(fields.flatMap(dictionariesIn));
  async function* batches(own: AbortSignal): AsyncGenerator<RecordBatch> {
    let dictionaries: Dictionaries = new Map();
    for await (const message of messages.read(own)) {
      const codecs = await loadCodecs([codecOf(message)]);
      const types = message.dictionary
        ? [dictionaryTypes.get(message.dictionary.id) as ArrowType]
        : fields.map(({ type }) => type);
      const arrays = decoding('an Arrow batch', () => arraysIn(message, types, dictionaries, input, codecs));
      if (message.dictionary === undefined) {
        yield { length: message.header.length ?? 0, column: (index) => [arrays[index](), 0] };
        continue;
      }
      const { id, isDelta } = message.dictionary;
      const earlier = (isDelta && dictionaries.get(id)) || (() => []);
      dictionaries = new Map([...dictionaries, [id, once(() => [...earlier(), arrays[0]()])]]);
    }
  }
  return { fields, batches };
}

function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => (made ??= make());
}

function dictionariesIn({ type }: ArrowField): [number, ArrowType][] {
  const inner = ((type.dictionary ?? type).children ?? []).flatMap(dictionariesIn);
  return type.dictionary === undefined ? inner : [[type.id as number, type.dictionary], ...inner];
}

function codecOf({ header: { compression } }: Message): string {
  return compression ? (compression.codec === CompressionType.ZSTD ? 'ZSTD' : 'LZ4_FRAME') : 'UNCOMPRESSED';
}

/** In the order in which they are stored. */
function buffersOf({ typeId, mode }: ArrowType, version: number): BufferName[] {
  switch (typeId) {
    case Type.Null:
    case Type.RunEndEncoded:
      return [];
    case Type.Struct:
    case Type.FixedSizeList:
      return ['validity'];
    case Type.Utf8:
    case Type.LargeUtf8:
    case Type.Binary:
    case Type.LargeBinary:
      return ['validity', 'offsets', 'values'];
    case Type.List:
    case Type.LargeList:
    case Type.Map:
      return ['validity', 'offsets'];
    case Type.ListView:
    case Type.LargeListView:
      return ['validity', 'offsets', 'sizes'];
    case Type.Union:
      return (['validity', 'typeIds', 'offsets'] as const).slice(
        version < Version.V5 ? 0 : 1,
        mode === UnionMode.Dense ? 3 : 2,
      );
    default:
      return ['validity', 'values'];
  }
}

function arraysIn(
  message: Message,
  types: readonly ArrowType[],
  dictionaries: Dictionaries,
  input: Input,
  codecs: Codecs,
): (() => ArrowArray)[] {
  const { header, version, bodyStart, bodyLength } = message;
  let [node, region, variadic] = [0, 0, 0];
  const bufferAt = (index: number): Uint8Array => {
    const { offset, length } = header.regions[index];
    check(offset >= 0 && length >= 0 && offset + length <= bodyLength, 'a buffer lies outside its batch');
    const stored = new Uint8Array(length);
    input.read(stored, bodyStart + offset);
    if (!header.compression || length === 0) return stored;
    const size = Number(wordsOf(stored).getBigInt64(0, true));
    if (size === STORED) return stored.subarray(8);
    return codecs(codecOf(message))(stored.subarray(8), checkSize(size, 'a compressed buffer')).slice();
  };
  const visit = (type: ArrowType): (() => ArrowArray) => {
    const { length, nullCount } = header.nodes[node++];
    const named = buffersOf(type, version).map((name) => [name, region++] as const);
    const firstHeap = region;
    const heaps =
      type.typeId === Type.Utf8View || type.typeId === Type.BinaryView ? (header.variadic?.[variadic++] ?? 0) : 0;
    check(heaps >= 0 && (region += heaps) <= header.regions.length, 'it has too few buffers');
    const children = type.children?.map((child) => visit(child.type)) ?? [];
    return () => ({
      length,
      ...Object.fromEntries(
        named
          .filter(([name]) => name !== 'validity' || nullCount !== 0)
          .map(([name, index]) => [name, bufferAt(index)]),
      ),
      heaps: Array.from({ length: heaps }, (_, i) => bufferAt(firstHeap + i)),
      children: children.map((child) => child()),
      dictionary: type.dictionary && dictionaries.get(type.id as number)?.(),
    });
  };
  return types.map((type) => {
    check(header.nodes[node].length === header.length, "a column does not have its batch's rows");
    return visit(type);
  });
}
