/** The named options of Parquet. */
export const PARQUET_OPTIONS = { read: {}, write: {} };
