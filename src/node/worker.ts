/** A worker thread's entry point. */
import { parentPort, type MessagePort } from 'node:worker_threads';
import { serveFragments } from '../exec/threads/worker.ts';
import { nodeFiles } from './files.ts';

const port = parentPort as MessagePort;

serveFragments(
  {
    post: (message, transfer) => port.postMessage(message, transfer),
    onMessage: (receive) => port.on('message', receive),
  },
  nodeFiles,
  () => performance.now(),
);
