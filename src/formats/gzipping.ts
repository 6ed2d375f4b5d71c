import type { Sink } from './writer.ts';

/** Runs `write` with a sink that compresses into the given one. */
export async function gzipping<T>(sink: Sink, write: (compressing: Sink) => Promise<T>): Promise<T> {
  const { readable, writable } = new CompressionStream('gzip');
  const writer = writable.getWriter();
  const draining = readable.pipeTo(new WritableStream({ write: sink }));
  // If the sink fails, that is also why the next write does.
  draining.catch(() => {});
  try {
    const result = await write((bytes) => writer.write(bytes.slice()).catch(() => draining));
    await writer.close().catch(() => draining);
    await draining;
    return result;
  } catch (error) {
    await Promise.allSettled([writer.abort(error), draining]);
    throw error;
  }
}
