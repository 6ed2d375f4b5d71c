/** What the kernels ask of their caller. */

/** The cell of a row that holds the JSON key whose literal spans start..end. An empty span stands for a bare value. */
export declare function cellOfKey(start: i32, end: i32): i32;

/** Throws. */
export declare function outOfMemory(): void;
