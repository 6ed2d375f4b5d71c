/** The value that keeps a file's column text, for the error of a query that takes it for numbers or dates. */
export interface Misfit {
  readonly source: string;
  readonly line: number;
  /** Names the column and the value, and says what is wrong with it. */
  readonly reason: string;
  readonly hint: string;
  /**
   * Set if the values could be read in two ways, so that a cast would have to guess. They are `ordered` if they are
   * surely numbers or dates, so that comparing them as text would mislead, and otherwise may be mere `codes`.
   */
  readonly doubt?: 'ordered' | 'codes';
}
