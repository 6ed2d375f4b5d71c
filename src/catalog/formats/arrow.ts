/** The named options of Arrow. */
export const ARROW_OPTIONS = { read: {}, write: {} };
