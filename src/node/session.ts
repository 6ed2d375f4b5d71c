import { Session, type SessionOptions } from '../api/session.ts';
import { nodeHost } from './host.ts';

export interface ConnectOptions extends SessionOptions {
  /** Where downloads that outgrow memory are kept while a query runs. The default is the system's folder. */
  readonly tempDir?: string;
}

export function openSession(options: ConnectOptions): Session {
  // The build puts every bundle in one folder.
  return new Session(nodeHost(new URL('worker.cjs', import.meta.url), options), options);
}
