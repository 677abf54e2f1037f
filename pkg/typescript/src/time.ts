/** A moment. A string goes to the server as it is, and a `Date` with this machine's offset. */
export type Time = Date | string;

/**
 * Writes a moment in RFC 3339 with its local offset, such as `2026-07-10T17:21:04.000+08:00`.
 * Weft needs that to know what "that evening" was, and `toISOString` loses it.
 *
 * @param timeZone An IANA name. The default is this machine's zone.
 */
export function localTime(date: Date = new Date(), timeZone?: string): string {
  if (Number.isNaN(date.getTime())) {
    throw new RangeError("the Date is invalid");
  }
  const offset = timeZone === undefined ? Math.round(-date.getTimezoneOffset()) : offsetMinutes(date, timeZone);
  const clock = new Date(date.getTime() + offset * 60_000).toISOString().slice(0, -1);
  const pad = (n: number) => String(Math.trunc(n)).padStart(2, "0");
  return `${clock}${offset < 0 ? "-" : "+"}${pad(Math.abs(offset) / 60)}:${pad(Math.abs(offset) % 60)}`;
}

// Making a format costs far more than using one.
const formats = new Map<string, Intl.DateTimeFormat>();

function offsetMinutes(date: Date, timeZone: string): number {
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  formats.set(timeZone, format);
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(date)) ?? [];
  return (sign === "-" ? -1 : 1) * (Number(hours) * 60 + Number(minutes));
}
