/** The ways in which the command ends. */

export const ExitStatus = { final: 0, failed: 1, usage: 2, incomplete: 3, interrupted: 130 } as const;

export type ExitStatus = (typeof ExitStatus)[keyof typeof ExitStatus];

/** The command line is wrong, so nothing has run. */
export class UsageError extends Error {
  readonly hint: string;

  constructor(message: string, hint = 'Run eddyline --help for usage.') {
    super(message);
    this.hint = hint;
  }
}
