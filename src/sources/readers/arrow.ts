import { unsupported } from '../../data/errors.ts';
import type { Reader } from './reader.ts';

export const read: Reader<'arrow'> = () => Promise.reject(unsupported('Arrow'));
