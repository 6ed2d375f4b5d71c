/** Summary statistics, and plain tables that print a row as soon as it is measured. */

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export function seconds(value: number): string {
  return `${value.toFixed(3)} s`;
}

export function megabytes(bytes: number, digits = 0): string {
  return `${(bytes / 1e6).toFixed(digits)} MB`;
}

export function times(ratio: number): string {
  return `${ratio.toFixed(2)}x`;
}

export function printRow(label: string, ...cells: string[]): void {
  console.log((label.padEnd(28) + cells.map((cell) => cell.padStart(14)).join('')).trimEnd());
}

/** Runs one measurement, and prints its failure in place of its rows so that the others still run. */
export async function attempt<T>(label: string, run: () => Promise<T>): Promise<T | undefined> {
  try {
    return await run();
  } catch (error) {
    printRow(label, `FAILED: ${(error as Error).message}`);
    return undefined;
  }
}
