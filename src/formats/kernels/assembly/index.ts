/** The kernels' entry point. kernels.ts describes these exports to TypeScript. */
export { beginColumns, deferred, deferredCount, hasNulls, nullText, nulls, values } from './column';
export { lastLiteralQuote, raggedWidth, scanCsv, width } from './csv';
export { begin, consumed, lines, problem, problemAt, rowCount } from './input';
export { scanJson } from './json';
export { countLines } from './lines';
export { positionOf, readScalars } from './scalars';
export { readText, rewritten } from './text';
export { checkUtf8 } from './utf8';
