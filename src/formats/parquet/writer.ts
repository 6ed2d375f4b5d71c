import { unsupported } from '../../data/errors.ts';
import type { Writer } from '../writer.ts';

export const write: Writer<'parquet'> = () => Promise.reject(unsupported('writing Parquet'));
