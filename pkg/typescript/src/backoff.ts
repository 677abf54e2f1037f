import { Problem } from "./errors.js";

const firstDelayMs = 100;
const maxDelayMs = 30_000;

/** The longest delay that timers hold. A longer one would fire at once. */
export const maxTimerMs = 2 ** 31 - 1;

/** How long to wait after some failures in a row: longer each time, with jitter, and as long as the server asked. */
export function backoffMs(failures: number, error: unknown): number {
  const ceiling = Math.min(firstDelayMs * 2 ** failures, maxDelayMs);
  const asked = error instanceof Problem ? (error.retryAfterMs ?? 0) : 0;
  return Math.max(ceiling * (0.5 + Math.random() / 2), asked);
}

/** Waits, but no longer than until the signal aborts. */
export function pause(ms: number, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, signal?.aborted ? 0 : Math.min(ms, maxTimerMs));
    signal?.addEventListener("abort", finish);
  });
}
