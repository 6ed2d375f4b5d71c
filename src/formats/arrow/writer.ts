import { unsupported } from '../../data/errors.ts';
import type { Writer } from '../writer.ts';

export const write: Writer<'arrow'> = () => Promise.reject(unsupported('writing Arrow'));
