/** Does `work` for each item as a step of a task, so that memory can be reclaimed or the query cancelled in between. */
export function* stepwise<T>(items: Iterable<T | undefined>, work: (item: T) => unknown): Generator<undefined> {
  for (const item of items) {
    if (item !== undefined) work(item);
    yield undefined;
  }
}
