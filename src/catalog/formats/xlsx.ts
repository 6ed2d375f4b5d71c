/** The named options of xlsx. */
export const XLSX_OPTIONS = { read: {}, write: {} };
