import { unsupported } from '../../data/errors.ts';
import type { Reader } from './reader.ts';

export const read: Reader<'xml'> = () => Promise.reject(unsupported('XML'));
