import type { Input } from '../../io/input.ts';

/** An input's first bytes, up to `most`, as soon as they are `enough` or no more will come. */
export async function headOf(
  input: Input,
  most: number,
  enough: (head: Uint8Array) => boolean,
  signal: AbortSignal,
): Promise<Uint8Array> {
  for (;;) {
    const head = new Uint8Array(Math.min(input.size, most));
    input.read(head, 0);
    if (head.length === most || enough(head) || input.ended || input.failure !== undefined) return head;
    await input.wait(head.length + 1, signal);
  }
}
