import { readFooter } from '../../formats/parquet/footer.ts';
import { openRanges } from '../../io/ranges.ts';
import { ParquetRelation } from '../parquet/relation.ts';
import type { Reader } from './reader.ts';

export const read: Reader<'parquet'> = async (file, { nanoseconds }, context) => {
  const ranges = await openRanges(file, context);
  return new ParquetRelation(ranges, await readFooter(ranges), nanoseconds, context);
};
