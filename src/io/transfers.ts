import type { Transfer } from '../catalog/source.ts';

/** The running sum of several transfers, which will be over when the `awaited` among them are. */
export function totalOf(parts: () => readonly Transfer[], awaited = parts): Transfer {
  const sum = (count: (part: Transfer) => number | undefined): number =>
    parts().reduce((total, part) => total + (count(part) ?? 0), 0);
  return {
    get bytes() {
      return sum(({ bytes }) => bytes);
    },
    get totalBytes() {
      const left = awaited().map(({ bytes, totalBytes = Infinity }) => Math.max(0, totalBytes - bytes));
      return left.length === 0 || left.includes(Infinity) ? undefined : left.reduce((a, b) => a + b, this.bytes);
    },
    get requests() {
      return sum(({ requests }) => requests);
    },
    get retries() {
      return sum(({ retries }) => retries);
    },
    get throttled() {
      return awaited().some(({ throttled }) => throttled);
    },
  };
}
