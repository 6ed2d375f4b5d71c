/** The Host on Node. Whatever a small query may not need is loaded on first use, since start-up time counts. */
import { availableParallelism, tmpdir, totalmem } from 'node:os';
import type { Clock, Hash, Host } from '../host/host.ts';
import { nodeCache } from './cache.ts';
import { draft } from './draft.ts';
import { nodeFetch } from './fetch.ts';
import { createTempFile, list, nodeFiles, sizeOf } from './files.ts';
import { decompress, stdin } from './streams.ts';
import { spawnThread } from './thread.ts';

/** setTimeout fires at once if given more than this. */
const MAX_TIMER_MS = 2 ** 31 - 1;

const clock: Clock = {
  now: () => performance.timeOrigin + performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(ms, MAX_TIMER_MS));
    return () => clearTimeout(timer);
  },
  breathe: () => new Promise((resolve) => setImmediate(resolve)),
};

export function createHash(): Hash {
  const hash = process.getBuiltinModule('node:crypto').createHash('sha256');
  return { update: (bytes) => hash.update(bytes), digest: () => hash.copy().digest('hex') };
}

export function nodeHost(
  workerUrl: URL,
  { tempDir, cacheDir }: { readonly tempDir?: string; readonly cacheDir?: string } = {},
): Host {
  return {
    ...nodeFiles,
    sizeOf,
    disk: { list, draft },
    cache: nodeCache(cacheDir),
    environment: process.env,
    clock,
    fetch: nodeFetch,
    stdin,
    decompress,
    createHash,
    createTempFile: () => createTempFile(tempDir ?? tmpdir()),
    parallelism: availableParallelism(),
    spawn: () => spawnThread(workerUrl),
    // Outside a container the constraint is absent, zero or absurdly large.
    memory: Math.min(totalmem(), process.constrainedMemory() || Infinity),
  };
}
