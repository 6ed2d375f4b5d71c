/** The SQLSTATE codes in use. The class (first two characters) tells a user's mistake from a source's failure. */
export const SqlState = {
  featureNotSupported: '0A000',
  connectionFailure: '08006',
  connectionClosed: '08003',
  cardinalityViolation: '21000',
  dataException: '22000',
  stringTooLong: '22001',
  numericOutOfRange: '22003',
  nullNotAllowed: '22004',
  invalidDatetime: '22007',
  datetimeOutOfRange: '22008',
  substringError: '22011',
  divisionByZero: '22012',
  invalidEncoding: '22021',
  invalidParameterValue: '22023',
  invalidEscape: '22025',
  invalidRegex: '2201B',
  invalidLogarithm: '2201E',
  invalidPower: '2201F',
  invalidWidthBucket: '2201G',
  invalidLimit: '2201W',
  invalidOffset: '2201X',
  arraySubscript: '2202E',
  invalidText: '22P02',
  badFileFormat: '22P04',
  notNullViolation: '23502',
  uniqueViolation: '23505',
  dependentObjects: '2BP01',
  sourceChanged: '40001',
  notAllowed: '42501',
  syntaxError: '42601',
  duplicateColumn: '42701',
  ambiguousColumn: '42702',
  undefinedColumn: '42703',
  undefinedObject: '42704',
  duplicateAlias: '42712',
  groupingError: '42803',
  datatypeMismatch: '42804',
  wrongObjectType: '42809',
  cannotCoerce: '42846',
  undefinedFunction: '42883',
  undefinedTable: '42P01',
  undefinedParameter: '42P02',
  duplicateTable: '42P07',
  invalidColumnReference: '42P10',
  invalidRecursion: '42P19',
  windowingError: '42P20',
  diskFull: '53100',
  outOfMemory: '53200',
  limitExceeded: '54000',
  tooComplex: '54001',
  canceled: '57014',
  ioError: '58030',
  undefinedFile: '58P01',
  badCatalog: 'F0000',
  externalFunction: '38000',
  internalError: 'XX000',
} as const;

export type SqlStateCode = (typeof SqlState)[keyof typeof SqlState];

export interface ErrorDetails {
  /** Where in the SQL text, as a JavaScript string index plus one (PostgreSQL also counts from 1). */
  readonly position?: number;
  /** The table, path or URL at fault, without secrets. */
  readonly source?: string;
  /** The line within `source`, from 1. */
  readonly line?: number;
  /** What to do about it. */
  readonly hint?: string;
}

/** An error as plain data, for crossing threads. */
export interface ErrorData extends ErrorDetails {
  readonly code: SqlStateCode;
  readonly message: string;
}

export class EddylineError extends Error implements ErrorData {
  override readonly name = 'EddylineError';
  readonly code: SqlStateCode;
  declare readonly position?: number;
  declare readonly source?: string;
  declare readonly line?: number;
  declare readonly hint?: string;

  constructor(code: SqlStateCode, message: string, details: ErrorDetails & { readonly cause?: unknown } = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    for (const key of ['position', 'source', 'line', 'hint'] as const) {
      if (details[key] !== undefined) Object.assign(this, { [key]: details[key] });
    }
  }

  /** Anything thrown that is not already ours is the engine's own fault. */
  static from(thrown: unknown): EddylineError {
    if (thrown instanceof EddylineError) return thrown;
    return new EddylineError(SqlState.internalError, `internal error: ${messageOf(thrown)}`, { cause: thrown });
  }

  toData(): ErrorData {
    const { code, message, position, source, line, hint } = this;
    return { code, message, position, source, line, hint };
  }
}

/** Whether it is the query that is at fault, and not a source, so that no answer can be given without that source. */
export function isMistake({ code }: EddylineError): boolean {
  return code.startsWith('42') || code === SqlState.invalidParameterValue;
}

export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function unsupported(construct: string, position?: number, hint?: string): EddylineError {
  return new EddylineError(SqlState.featureNotSupported, `${construct} is not supported`, { position, hint });
}
