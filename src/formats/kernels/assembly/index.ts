/** The kernels' entry point. kernels.ts describes these exports to TypeScript. */
export { beginOutput, crc32, decodeLz4, decodeSnappy, encodeSnappy } from './blocks';
export { beginColumns, deferred, deferredCount, hasNulls, nullText, nulls, values } from './column';
export { filledAt, filledWidth, lastLiteralQuote, raggedWidth, scanCsv, width } from './csv';
export { dropRows, firstValue, trimFields } from './csv-rows';
export { allocate, begin, consumed, fail, last, length, lines, problem, problemAt, rowCount } from './input';
export { beginRecords, endRecords, readRecords, recordCount, scanJson } from './json';
export { skipColon, skipKey, skipValue } from './json-grammar';
export { countLines } from './lines';
export { endAt, microsAt, positionOf, readScalars } from './scalars';
export { readText, rewritten } from './text';
export { checkUtf8 } from './utf8';
export { decodeZstd } from './zstd';
