import type * as schema from "./schema.js";

/** The base of every failure of a request. A wrong argument is a `TypeError` or a `RangeError` instead. */
export class WeftError extends Error {
  override name = "WeftError";

  /** Whether the same request may succeed later. */
  readonly temporary: boolean = false;
}

/** The server could not be reached, did not answer in time, or broke off its answer. */
export class Unreachable extends WeftError {
  override name = "Unreachable";
  override readonly temporary = true;
}

/** An RFC 9457 problem document, with whatever else the server put in it. */
export type ProblemDocument = Partial<schema.Problem> & Record<string, unknown>;

/** The server's refusal of a request, or its report of a failure. */
export class Problem extends WeftError {
  override name = "Problem";
  override readonly temporary: boolean;
  readonly status: number;
  /** The server's explanation. */
  readonly detail: string;
  /** Under which the server's log has the cause of an internal failure. */
  readonly reference: string | undefined;
  /** How long the server asked the caller to wait, if it did. */
  readonly retryAfterMs: number | undefined;
  readonly document: ProblemDocument;

  constructor(status: number, document: ProblemDocument, retryAfterMs?: number) {
    const label = `${status} ${text(document.title) ?? ""}`.trim();
    const detail = text(document.detail) ?? "";
    super(detail === "" ? label : `${detail} (${label})`);
    this.status = status;
    this.detail = detail;
    this.reference = text(document.reference);
    this.retryAfterMs = retryAfterMs;
    this.document = document;
    this.temporary = (status >= 500 && status !== 501) || status === 429 || status === 408;
  }
}

/** Reads a reply that is not a success. */
export async function readProblem(response: Response): Promise<Problem> {
  // The status is worth reporting even if the body is cut short.
  const body = await response.text().catch(() => "");
  const location = response.headers.get("Location");
  const redirected = location !== null || response.type === "opaqueredirect";
  const document = redirected
    ? { detail: `the server redirects to ${location ?? "another URL"}: give the client that address` }
    : // Anything but JSON is from a proxy, and the start of its page usually says why.
      (parseObject(body) ?? { detail: excerpt(body) });
  const retryAfterMs = parseRetryAfter(response.headers.get("Retry-After") ?? "");
  return new Problem(response.status, { title: response.statusText, ...document }, retryAfterMs);
}

/** Gives the JSON object in a text, or undefined if the text is anything else. */
export function parseObject(json: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

export function excerpt(page: string): string {
  return page.slice(0, 200).replace(/\s+/g, " ").trim();
}

/** Says what went wrong. Node's fetch says only "fetch failed", and keeps the reason in the cause. */
export function describe(error: unknown): string {
  if (error instanceof AggregateError) {
    return error.errors.map(describe).join("; ");
  }
  if (error instanceof Error) {
    return error.cause === undefined ? error.message : describe(error.cause);
  }
  return String(error);
}

/** Weft sends seconds, but a proxy may send a date. */
function parseRetryAfter(header: string): number | undefined {
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(ms, 0);
}

function text(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
