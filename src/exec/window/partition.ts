import type { WindowRow } from '../../expr/window-functions.ts';
import { Head, PARTITION, PEERS, type Tape } from './tape.ts';

/** A cursor that moves through the partitions of a tape. It begins before the first. Rows count from 0 within each. */
export class Partition implements WindowRow {
  /** Where it begins on the tape. */
  start = 0;
  size = 0;
  row = -1;
  peerGroup = 0;
  peersStart = 0;
  peersEnd = 0;
  readonly #head: Head;

  constructor(tape: Tape) {
    this.#head = new Head(tape);
  }

  /** The next row's partition must be on the tape, whole. */
  advance(): void {
    if (++this.row < this.peersEnd) return;
    if (this.row === this.size) {
      this.start += this.size;
      this.size = this.#head.next(PARTITION, this.start) - this.start;
      this.row = 0;
      this.peerGroup = -1;
    }
    this.peerGroup++;
    this.peersStart = this.row;
    this.peersEnd = this.#head.next(PEERS, this.start + this.row) - this.start;
  }
}
