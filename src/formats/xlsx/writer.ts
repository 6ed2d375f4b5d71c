import { unsupported } from '../../data/errors.ts';
import type { Writer } from '../writer.ts';

export const write: Writer<'xlsx'> = () => Promise.reject(unsupported('writing xlsx'));
