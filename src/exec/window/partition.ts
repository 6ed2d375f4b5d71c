import type { WindowRow } from '../../expr/window-functions.ts';

/** One partition of the sorted rows, and a cursor that moves through it. Rows count from 0 within it. */
export class Partition implements WindowRow {
  /** Where it begins among all the sorted rows. */
  readonly start: number;
  readonly size: number;
  /** The first row of each group of peers, and then the size. */
  readonly groupStarts: readonly number[];
  row = 0;
  peerGroup = 0;

  /** `ties` is how many keys each sorted row shares with the one before. The partition's keys come first. */
  constructor(ties: Uint16Array, start: number, partitionKeys: number, allKeys: number) {
    const groupStarts = [0];
    let end = start + 1;
    for (; end < ties.length && ties[end] >= partitionKeys; end++)
      if (ties[end] < allKeys) groupStarts.push(end - start);
    groupStarts.push(end - start);
    this.start = start;
    this.size = end - start;
    this.groupStarts = groupStarts;
  }

  get peersStart(): number {
    return this.groupStarts[this.peerGroup];
  }

  get peersEnd(): number {
    return this.groupStarts[this.peerGroup + 1];
  }

  advance(): void {
    if (++this.row === this.peersEnd) this.peerGroup++;
  }
}
