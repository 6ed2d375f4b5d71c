import type { Transfer } from '../catalog/source.ts';

/** The running sum of several transfers. */
export function totalOf(parts: () => readonly Transfer[]): Transfer {
  const sum = (count: (part: Transfer) => number | undefined): number =>
    parts().reduce((total, part) => total + (count(part) ?? 0), 0);
  return {
    get bytes() {
      return sum(({ bytes }) => bytes);
    },
    get requests() {
      return sum(({ requests }) => requests);
    },
    get retries() {
      return sum(({ retries }) => retries);
    },
    get throttled() {
      return parts().some(({ throttled }) => throttled);
    },
  };
}
