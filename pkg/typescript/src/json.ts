import { localTime } from "./time.js";

/** A value that JSON cannot hold, under the name of its field. */
export class UnencodableError extends TypeError {
  constructor(
    readonly field: string,
    readonly reason: string,
  ) {
    super(`${field}: ${reason}`);
  }
}

/**
 * JSON.stringify, except that a Date keeps its local offset. It refuses NaN, Infinity and an invalid Date, which
 * would be written as null: to Weft that means "unavailable", or "left out".
 */
export function encode(root: unknown): string {
  const paths = new Map<unknown, string>();
  return JSON.stringify(root, function (this: Record<string, unknown>, key, value: unknown) {
    const parent = paths.get(this);
    const path = parent ? `${parent}.${key}` : key;
    const original = this[key];
    const number = original instanceof Date ? original.getTime() : value;
    if (typeof number === "number" && !Number.isFinite(number)) {
      throw new UnencodableError(path, `is ${String(original)}, which JSON cannot hold`);
    }
    if (typeof value === "object") {
      paths.set(value, path);
    }
    return original instanceof Date ? localTime(original) : value;
  });
}
