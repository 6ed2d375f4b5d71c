/** Finds a file's format and columns from the first bytes of the one real read. */
import type { SourceContext } from '../catalog/source.ts';
import { EddylineError, SqlState } from '../data/errors.ts';
import { withScratch } from '../data/scratch.ts';
import { decodeUtf8 } from '../data/utf8.ts';
import { survey } from '../formats/format.ts';
import { awaitsEvidence } from '../formats/inference.ts';
import type { Fault, Sniffed } from '../formats/layout.ts';
import type { Input } from '../io/input.ts';
import type { Resource } from '../io/resource.ts';
import { blame, checkInput } from './blame.ts';
import { awaitMore, RecordCursor } from './record-cursor.ts';

/** How long a slow source has, after its first record, to show more. */
const SAMPLE_MS = 100;
/** How many samples' worth of a local file are searched for the value that settles a doubt. */
const LOOK_AHEAD = 64;

export interface Sample extends Sniffed {
  /** It was the whole input. */
  readonly whole: boolean;
}

export async function takeSample(
  { input, local, contentType }: Resource,
  sampleBytes: number,
  sniff: (head: Uint8Array, last: boolean) => Sniffed | Fault | undefined,
  { name, signal }: SourceContext,
): Promise<Sample> {
  let length = 0;
  let whole = false;
  const attempt = (limit: number): Sniffed | Fault | undefined => {
    length = Math.min(input.size, limit);
    whole = input.ended && length === input.size;
    const head = new Uint8Array(length);
    input.read(head, 0);
    refuseHtml(head, contentType);
    return sniff(head, whole);
  };

  // A local file's sample must not depend on how fast it inflates.
  await input.wait(local ? sampleBytes + 1 : 1, signal);
  let found = attempt(sampleBytes);
  while (found === undefined) {
    if (length === input.size) checkInput(input, name, 0, 1);
    await awaitMore(input, 0, length, signal);
    found = attempt(Math.max(sampleBytes, 2 * length));
  }
  if (!whole && length < sampleBytes) {
    await input.wait(sampleBytes, signal, SAMPLE_MS);
    found = attempt(sampleBytes) ?? found;
  }
  if (found.kind === 'fault') throw blame(found, name, found.line + 1);
  return { ...(local && !whole ? await settled(found, input, sampleBytes, signal) : found), whole };
}

/**
 * A file sorted by date may say 01/02/2024 for megabytes before it says 13/02/2024. A re-plan would get that right,
 * but rows that were streamed by then would have gone out as text.
 */
async function settled(sample: Sniffed, input: Input, sampleBytes: number, signal: AbortSignal): Promise<Sniffed> {
  let { layout, examples } = sample;
  const cursor = new RecordCursor(input, layout.start);
  for (let step = 0; step < LOOK_AHEAD && !cursor.done && layout.columns.some(awaitsEvidence); step++) {
    const { position, lines } = cursor;
    await input.wait(position + sampleBytes, signal);
    const result = withScratch(() =>
      cursor.step(position + sampleBytes, (bytes, window) => survey(layout, bytes, window, awaitsEvidence)),
    );
    // The scan will say what is wrong, if it gets this far.
    if (result.kind !== 'surveyed') break;
    layout = result.layout;
    examples = [...examples, ...result.examples.map((each) => ({ ...each, line: lines + each.line }))];
  }
  return { ...sample, layout, examples };
}

/** A login or error page would pass for a one-column CSV. The content type alone won't do: scripts send CSV as HTML. */
function refuseHtml(head: Uint8Array, contentType = ''): void {
  const start = decodeUtf8(head.subarray(0, 1024)).trimStart();
  if (/^<(?:!doctype html|html[\s>])/i.test(start) || (start.startsWith('<') && /html/i.test(contentType))) {
    throw new EddylineError(SqlState.badFileFormat, 'this is an HTML page, not CSV or JSON', {
      hint: 'Use the link to the raw file, and check that it needs no login.',
    });
  }
}
