/** A server's rate limit. It starts full, and the function that it gives takes a token if there is one. */
export function tokenBucket(perSecond: number, capacity: number): (now: number) => boolean {
  let tokens = capacity;
  let last: number | undefined;
  return (now) => {
    tokens = Math.min(capacity, tokens + ((now - (last ?? now)) * perSecond) / 1000);
    last = now;
    // Times since 1970 are rounded to a fraction of a microsecond.
    if (tokens < 0.999) return false;
    tokens--;
    return true;
  };
}
