import { openIpc } from '../../formats/arrow/ipc.ts';
import { ArrowRelation } from '../arrow-relation.ts';
import type { Reader } from './reader.ts';

export const read: Reader<'arrow'> = async (file, { nanoseconds }, context) => {
  const resource = await file.stream();
  return new ArrowRelation(await openIpc(resource.input, context.signal), context, resource, nanoseconds);
};
