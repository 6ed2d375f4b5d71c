/** Arrow to and from the user's program. It is loaded on first use. */
import type { Relation, SourceContext } from '../catalog/source.ts';
import type { Batch } from '../data/batch.ts';
import { openIpc } from '../formats/arrow/ipc.ts';
import { tableData, type LibraryTable } from '../formats/arrow/tables.ts';
import { ipcFormat } from '../formats/arrow/writer.ts';
import { writeGroups } from '../formats/columnar/groups.ts';
import type { Input } from '../io/input.ts';
import { ArrowRelation } from '../sources/arrow-relation.ts';
import { blamed } from '../sources/blame.ts';
import type { Collected } from './consumers.ts';
import type { Ending } from './results.ts';

export async function openArrow(given: object, context: SourceContext): Promise<Relation> {
  const bytes = given instanceof ArrayBuffer ? new Uint8Array(given) : given;
  try {
    const data =
      bytes instanceof Uint8Array ? await openIpc(inputOf(bytes), context.signal) : tableData(given as LibraryTable);
    return new ArrowRelation(data, context);
  } catch (error) {
    throw blamed(error, context.name);
  }
}

function inputOf(bytes: Uint8Array): Input {
  return {
    size: bytes.length,
    ended: true,
    read: (into, position) => into.set(bytes.subarray(position, position + into.length)),
    wait: () => Promise.resolve(),
  };
}

/** An IPC stream, in pieces that are whole messages. */
export async function toMessages(
  { columns, parts }: Collected<Batch>,
  status: Ending['status'],
): Promise<Uint8Array[]> {
  const format = ipcFormat(true, new Map([['eddyline.status', status]]));
  const messages: Uint8Array[] = [];
  const sink = (bytes: Uint8Array): Promise<void> => Promise.resolve(void messages.push(bytes));
  const rows = { columns, batches: parts };
  const rewrite = await writeGroups(rows, format, sink);
  if (rewrite !== undefined) {
    messages.length = 0;
    await rewrite(rows, {}, sink);
  }
  return messages;
}
