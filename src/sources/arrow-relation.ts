import {
  COVERED,
  type Coverage,
  type Relation,
  type ScanRequest,
  type SourceContext,
  type Transfer,
} from '../catalog/source.ts';
import { Batch } from '../data/batch.ts';
import type { Field } from '../data/types.ts';
import { withUniqueNames } from '../data/unique-names.ts';
import type { ArrowArray, ArrowData, ArrowField } from '../formats/arrow/array.ts';
import { decoderOf } from '../formats/arrow/decoder.ts';
import type { Decoder } from '../formats/arrow/scalars.ts';
import { inColumn, TooFine } from '../formats/columnar/damage.ts';
import type { Nanoseconds } from '../formats/columnar/scalar.ts';
import { fileChanged } from '../io/input.ts';
import type { Resource } from '../io/resource.ts';
import { blamed } from './blame.ts';
import { FineTimes } from './fine-times.ts';

/** Few enough that a batch's columns stay in cache. */
const MAX_ROWS = 4096;
/** Each element of a list becomes an object, so long lists come in fewer rows. */
const MAX_ELEMENTS = 1 << 18;

/** Arrow data from a file, or from the user's program. */
export class ArrowRelation implements Relation {
  readonly local: boolean;
  readonly #data: ArrowData;
  readonly #resource: Resource | undefined;
  readonly #context: SourceContext;
  readonly #fields: ReadonlyMap<string, ArrowField & { readonly index: number }>;
  readonly #fine: FineTimes;
  #columns: readonly Field[];
  #scanned = false;

  constructor(data: ArrowData, context: SourceContext, resource?: Resource, nanoseconds?: Nanoseconds) {
    this.local = resource?.local ?? true;
    this.#data = data;
    this.#resource = resource;
    this.#context = context;
    const fields = data.fields.map(({ name, type, metadata }, index) => ({ name: name ?? '', type, metadata, index }));
    this.#fields = new Map(withUniqueNames(fields).map((field) => [field.name, field]));
    this.#fine = new FineTimes(context.name, nanoseconds);
    this.#columns = this.#described();
  }

  get columns(): readonly Field[] {
    return this.#columns;
  }

  get estimatedRows(): number | undefined {
    const bytes = this.#resource?.transfer.totalBytes;
    return this.#data.rows ?? (bytes && Math.ceil(bytes / (8 * Math.max(1, this.#fields.size))));
  }

  get transfer(): Transfer | undefined {
    const { plainFile, transfer } = this.#resource ?? {};
    return plainFile && transfer && this.#scanned ? { ...transfer, bytes: transfer.totalBytes ?? 0 } : transfer;
  }

  scan({ columns }: ScanRequest, signal: AbortSignal): AsyncIterable<Batch | Coverage> {
    // Not in the generator, which starts only when it is first read: a column may have widened by then.
    return this.#scan(
      columns,
      columns.map((name) => this.#decoder(name)),
      signal,
    );
  }

  async *#scan(
    names: readonly string[],
    decoders: readonly Decoder[],
    signal: AbortSignal,
  ): AsyncGenerator<Batch | Coverage> {
    let rows = 0;
    try {
      for await (const batch of this.#data.batches(signal)) {
        const arrays = names.map((name) => inColumn(name, () => batch.column(this.#fields.get(name)?.index as number)));
        const step = arrays.reduce((most, [array]) => Math.min(most, rowsAtOnce(array)), MAX_ROWS);
        for (let done = 0; done < batch.length; done += step) {
          signal.throwIfAborted();
          this.#context.signal.throwIfAborted();
          const length = Math.min(step, batch.length - done);
          const vectors = arrays.map(([array, start], i) =>
            inColumn(names[i], () => decoders[i].read(array, start + done, start + done + length)),
          );
          rows += length;
          yield Batch.of(length, vectors);
        }
      }
    } catch (error) {
      this.#checkUnchanged();
      if (!(error instanceof TooFine)) throw blamed(error, this.#context.name);
      this.#fine.note(error.column, rows + 1);
      this.#columns = this.#described();
      throw this.#fine.change(error.column, this.#columns);
    }
    this.#checkUnchanged();
    this.#scanned = true;
    yield COVERED;
  }

  #decoder(name: string): Decoder {
    return inColumn(name, () => decoderOf(this.#fields.get(name) as ArrowField, this.#fine.modeOf(name)));
  }

  #described(): Field[] {
    return [...this.#fields.keys()].map((name) => {
      const { type, scale } = this.#decoder(name);
      return this.#fine.explained({ name, type, scale });
    });
  }

  #checkUnchanged(): void {
    if (this.#resource?.plainFile?.changed() === true) throw blamed(fileChanged(), this.#context.name);
  }
}

function rowsAtOnce(array: ArrowArray): number {
  const elementsIn = ({ length, children }: ArrowArray): number =>
    children.reduce((most, child) => Math.max(most, elementsIn(child)), length);
  return Math.ceil((MAX_ELEMENTS * array.length) / elementsIn(array));
}
