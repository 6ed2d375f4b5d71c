/** An exponential one, in which `recency` is the newest sample's weight. An `average` of NaN has had no sample yet. */
export function movingAverage(average: number, sample: number, recency: number): number {
  return Number.isNaN(average) ? sample : average + recency * (sample - average);
}
