import { setTimeout as sleep } from "node:timers/promises";

/**
 * Polls until the condition gives a truthy value, and returns that. Throwing counts as "not yet",
 * so a condition may be an assertion.
 */
export async function until(condition, { timeout = 30_000, what = String(condition) } = {}) {
  const deadline = Date.now() + timeout;
  let cause;
  for (let pause = 5; Date.now() < deadline; pause = Math.min(pause * 2, 100)) {
    try {
      const value = await condition();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    await sleep(pause);
  }
  throw new Error(`timed out waiting for ${what}${cause ? `: ${cause.message}` : ""}`);
}
