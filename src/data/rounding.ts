/** The nearest whole number, with halves going to the even one, as PostgreSQL rounds doubles. */
export function roundHalfEven(x: number): number {
  const rounded = Math.round(x);
  return rounded - x === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}
