/** Arrow data, whether it comes from a file, from flechette or from apache-arrow. */

export interface ArrowField {
  readonly name: string;
  readonly type: ArrowType;
  readonly metadata?: ReadonlyMap<string, string> | null;
}

/** The two libraries describe a type alike, but for the second name in each pair. */
export interface ArrowType {
  readonly typeId: number;
  readonly bitWidth?: number;
  readonly precision?: number;
  readonly scale?: number;
  readonly unit?: number;
  readonly timezone?: string | null;
  readonly signed?: boolean;
  readonly isSigned?: boolean;
  readonly stride?: number;
  readonly byteWidth?: number;
  readonly listSize?: number;
  readonly children?: readonly ArrowField[] | null;
  /** For a union. */
  readonly mode?: number;
  readonly typeIds?: ArrayLike<number>;
  /** For a dictionary. */
  readonly id?: number;
  readonly indices?: ArrowType;
  readonly dictionary?: ArrowType;
}

/** One column of one record batch. It has the buffers that its type has, and none of them is trusted. */
export interface ArrowArray {
  readonly length: number;
  /** The bit at which the first row stands in `validity`, and in the values of booleans. */
  readonly firstBit?: number;
  /** Absent if no row is NULL. */
  readonly validity?: Uint8Array;
  readonly values?: Uint8Array;
  readonly offsets?: Uint8Array;
  readonly sizes?: Uint8Array;
  readonly typeIds?: Uint8Array;
  /** What views point into. */
  readonly heaps?: readonly Uint8Array[];
  readonly children: readonly ArrowArray[];
  /** The first dictionary batch, and the deltas since. */
  readonly dictionary?: readonly ArrowArray[];
}

/** Rows that lie together. */
export interface RecordBatch {
  readonly length: number;
  /** Gives a column's array, and the place of the batch's first row in it. */
  column(index: number): readonly [array: ArrowArray, start: number];
}

export interface ArrowData {
  readonly fields: readonly ArrowField[];
  readonly rows?: number;
  /** May be called several times. */
  batches(signal: AbortSignal): AsyncIterable<RecordBatch> | Iterable<RecordBatch>;
}
