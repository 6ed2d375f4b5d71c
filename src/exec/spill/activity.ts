import type { Task } from '../operator.ts';

/** Counts an operator's unfinished tasks. Their batches read its pages, so it may spill only while there are none. */
export class Activity {
  #tasks = 0;

  get idle(): boolean {
    return this.#tasks === 0;
  }

  /** The task counts from now, not from its first step. */
  track(task: Task): Task {
    this.#tasks++;
    return this.#run(task);
  }

  *#run(task: Task): Task {
    yield* task;
    this.#tasks--;
  }
}
