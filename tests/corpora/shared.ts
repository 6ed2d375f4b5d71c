import { join } from 'node:path';

/** A path within the folder of public test data, which lies beside the repository. */
export function sharedPath(...parts: string[]): string {
  return join(import.meta.dirname, '../../../shared', ...parts);
}
