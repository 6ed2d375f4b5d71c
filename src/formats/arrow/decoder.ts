/** Decoders for any Arrow type: those that are built of others are here. */
import { Type, UnionMode } from '@uwdata/flechette/src/constants.js';
import { jsonArray, jsonObject, type JsonMember } from '../../data/json-text.ts';
import { newInts, withHeap } from '../../data/scratch.ts';
import type { ScalarType } from '../../data/types.ts';
import type { Value } from '../../data/value.ts';
import { gather, valueAt, valuesOf, vectorOf, type Nulls, type Vector } from '../../data/vector.ts';
import { check, checkElements } from '../columnar/damage.ts';
import { checkNesting, keyOf, nestedJson } from '../columnar/nested.ts';
import type { Nanoseconds } from '../columnar/scalar.ts';
import { spread } from '../columnar/spread.ts';
import type { ArrowArray, ArrowField, ArrowType } from './array.ts';
import { countsOf, nullsOf } from './buffers.ts';
import { integerForm, scalarDecoder, type Decoder } from './scalars.ts';

/** Gives one item for each of an array's rows from `start` up to `end`. */
type Items<T> = (array: ArrowArray, start: number, end: number) => readonly T[];

/** The lists of a batch are decoded together if they have no more elements than this. */
const BATCH_ELEMENTS = 1 << 18;

export function decoderOf(field: ArrowField, nanoseconds: Nanoseconds, depth = 0): Decoder {
  checkNesting(depth);
  const { type } = field;
  const children = type.children ?? [];
  const inner = (child: ArrowField): Decoder => decoderOf(child, nanoseconds, depth + 1);
  // Inside JSON a time is text anyway, so there it keeps all its digits.
  const json = (child: ArrowField): Items<string> =>
    jsonItems(decoderOf(child, nanoseconds === 'exact' ? 'text' : nanoseconds, depth + 1));
  switch (type.typeId) {
    case Type.Dictionary:
      return dictionaryDecoder(type, inner({ ...field, type: type.dictionary as ArrowType }));
    case Type.RunEndEncoded:
      return runDecoder(children[0].type, inner(children[1]));
    case Type.List:
    case Type.LargeList:
    case Type.ListView:
    case Type.LargeListView:
    case Type.FixedSizeList:
      if (holdsScalars(children[0].type)) {
        const element = inner(children[0]);
        return fromItems(
          `${element.type as ScalarType}[]`,
          lists(type, valueItems(element), (values) => values),
        );
      }
      return fromItems('json', lists(type, json(children[0]), jsonArray));
    case Type.Map: {
      const [keys, values] = (children[0].type.children ?? []).map(json);
      const entries: Items<JsonMember> = ({ children: pair }, start, end) => {
        const members = values(pair[1], start, end);
        return keys(pair[0], start, end).map((key, i) => [keyOf(key), members[i]]);
      };
      return fromItems('json', lists(type, entries, jsonObject));
    }
    case Type.Struct:
      return fromItems('json', structs(children, children.map(json)));
    case Type.Union:
      return fromItems('json', unions(type, children.map(json)));
    default:
      return scalarDecoder(field, nanoseconds);
  }
}

function holdsScalars({ typeId, dictionary, children }: ArrowType): boolean {
  if (typeId === Type.RunEndEncoded) return holdsScalars((children as ArrowField[])[1].type);
  return dictionary === undefined ? typeId !== Type.Struct && !children?.length : holdsScalars(dictionary);
}

function valueItems(decoder: Decoder): Items<Value> {
  return (array, start, end) => {
    check(start >= 0 && end <= array.length, 'a value refers past the end of its parts');
    return start === end ? [] : valuesOf(decoder.type, decoder.read(array, start, end));
  };
}

function jsonItems(decoder: Decoder): Items<string> {
  const values = valueItems(decoder);
  return (array, start, end) => values(array, start, end).map((value) => nestedJson(decoder, value));
}

function fromItems(type: Decoder['type'], items: Items<Value>): Decoder {
  return { type, read: (array, start, end) => vectorOf(type, items(array, start, end)) };
}

function lists<T>(type: ArrowType, elements: Items<T>, join: (items: readonly T[]) => Value): Items<Value> {
  const { typeId, stride = type.listSize ?? 0 } = type;
  const form = { width: typeId === Type.LargeList || typeId === Type.LargeListView ? 8 : 4 };
  const boundsOf = ({ offsets, sizes }: ArrowArray, start: number, end: number): readonly Float64Array[] => {
    if (typeId === Type.ListView || typeId === Type.LargeListView) {
      const starts = countsOf(offsets, form, start, end);
      return [starts, countsOf(sizes, form, start, end).map((size, i) => starts[i] + size)];
    }
    const edges =
      typeId === Type.FixedSizeList
        ? Float64Array.from({ length: end + 1 - start }, (_, i) => (start + i) * stride)
        : countsOf(offsets, form, start, end + 1);
    return [edges.subarray(0, -1), edges.subarray(1)];
  };
  return (array, start, end) => {
    const nulls = nullsOf(array, start, end);
    const [starts, ends] = boundsOf(array, start, end);
    const [first, last] = [starts.reduce((a, b) => Math.min(a, b)), ends.reduce((a, b) => Math.max(a, b))];
    const all = first <= last && last - first <= BATCH_ELEMENTS ? elements(array.children[0], first, last) : undefined;
    return Array.from(starts, (from, i) => {
      if (nulls?.[i] === 1) return null;
      check(from <= ends[i], 'an offset is invalid');
      checkElements(ends[i] - from);
      return join(all?.slice(from - first, ends[i] - first) ?? elements(array.children[0], from, ends[i]));
    });
  };
}

function structs(fields: readonly ArrowField[], members: readonly Items<string>[]): Items<Value> {
  return (array, start, end) => {
    const nulls = nullsOf(array, start, end);
    const columns = members.map((items, i) => items(array.children[i], start, end));
    return Array.from({ length: end - start }, (_, row) =>
      nulls?.[row] === 1 ? null : jsonObject(fields.map(({ name }, i) => [name, columns[i][row]])),
    );
  };
}

function unions({ typeIds, mode }: ArrowType, members: readonly Items<string>[]): Items<Value> {
  const ids = typeIds?.length ? Array.from(typeIds) : members.map((_, i) => i);
  return (array, start, end) => {
    const offsets = mode === UnionMode.Dense ? countsOf(array.offsets, { width: 4 }, start, end) : undefined;
    return Array.from(countsOf(array.typeIds, { width: 1 }, start, end), (id, i) => {
      const [member, row] = [ids.indexOf(id), offsets?.[i] ?? start + i];
      const [json] = members[member](array.children[member], row, row + 1);
      return json === 'null' ? null : json;
    });
  };
}

function runDecoder(endType: ArrowType, values: Decoder): Decoder {
  const form = integerForm(endType);
  const read = ({ children: [ends, runs] }: ArrowArray, start: number, end: number): Vector => {
    const endOf = (run: number): number => countsOf(ends.values, form, run, run + 1)[0];
    let first = 0;
    for (let last = ends.length; first < last;) {
      const middle = (first + last) >>> 1;
      if (endOf(middle) > start) last = middle;
      else first = middle + 1;
    }
    const rows = newInts(end - start);
    let run = first;
    for (let row = start; row < end; row = endOf(run++)) {
      check(run < runs.length && endOf(run) > row, 'its runs do not cover its rows');
      rows.fill(run - first, row - start, endOf(run) - start);
    }
    return gather(values.read(runs, first, run), rows);
  };
  return { ...values, read };
}

function dictionaryDecoder({ indices }: ArrowType, entries: Decoder): Decoder {
  const form = integerForm(indices as ArrowType);
  const decoded = new WeakMap<ArrowArray, Vector>();
  const vectorIn = (part: ArrowArray): Vector => {
    if (!decoded.has(part))
      decoded.set(
        part,
        withHeap(() => entries.read(part, 0, part.length)),
      );
    return decoded.get(part) as Vector;
  };
  const read = (array: ArrowArray, start: number, end: number): Vector => {
    const nulls = nullsOf(array, start, end);
    const parts = (array.dictionary ?? []).filter(({ length }) => length > 0);
    const size = parts.reduce((sum, { length }) => sum + length, 0);
    const keys = presentKeys(countsOf(array.values, form, start, end, nulls), nulls, size);
    const found =
      parts.length === 1 ? gather(vectorIn(parts[0]), keys) : vectorOf(entries.type, acrossParts(keys, parts));
    return nulls === null ? found : spread(found, nulls, entries.type);
  };
  const acrossParts = (keys: Int32Array, parts: readonly ArrowArray[]): Value[] =>
    Array.from(keys, (key) => {
      let [part, row] = [0, key];
      while (row >= parts[part].length) row -= parts[part++].length;
      return valueAt(entries.type, vectorIn(parts[part]), row);
    });
  return { ...entries, read };
}

function presentKeys(all: Float64Array, nulls: Nulls, size: number): Int32Array {
  const keys = newInts(all.length);
  let count = 0;
  for (let i = 0; i < all.length; i++) {
    if (nulls !== null && nulls[i] === 1) continue;
    check(all[i] >= 0 && all[i] < size, 'a value refers past the end of its dictionary');
    keys[count++] = all[i];
  }
  return keys.subarray(0, count);
}
