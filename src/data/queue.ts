/** First in, first out. It is two stacks, since `shift` is slow on a long array. */
export class Queue<T> {
  #newer: T[] = [];
  #older: T[] = [];

  get size(): number {
    return this.#newer.length + this.#older.length;
  }

  push(item: T): void {
    this.#newer.push(item);
  }

  /** It must not be empty. */
  shift(): T {
    if (this.#older.length === 0) [this.#older, this.#newer] = [this.#newer.reverse(), this.#older];
    return this.#older.pop() as T;
  }
}
