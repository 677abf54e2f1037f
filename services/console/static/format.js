// Times and figures as people read them. Times are shown where they happened, not in the browser's zone.

export const minute = 60_000, hour = 60 * minute, dayLength = 24 * hour;

export const iso = ms => new Date(ms).toISOString();

export const number = n => n.toLocaleString('en', {maximumFractionDigits: 2});

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

export const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

export const words = name => name.replaceAll('_', ' ');

export const distance = metres => metres < 1000 ? `${Math.round(metres)} m` : `${(metres / 1000).toFixed(1)} km`;

export function duration(ms) {
  const minutes = Math.round(ms / minute);
  if (ms < minute) return `${Math.round(ms / 1000)} s`;
  if (minutes < 60) return `${minutes} min`;
  if (ms >= 2 * dayLength) return `${number(Math.round(ms / dayLength))} days`;
  return `${Math.floor(minutes / 60)} h${minutes % 60 ? ` ${minutes % 60} min` : ''}`;
}

export function ago(time) {
  const ms = Date.now() - Date.parse(time);
  if (Math.abs(ms) < minute) return 'just now';
  return ms < 0 ? `in ${duration(-ms)}` : `${duration(ms)} ago`;
}

const sayDate = (date, options) => new Date(`${date}T00:00Z`).toLocaleDateString('en-GB', {timeZone: 'UTC', ...options});

export const longDate = date => `${sayDate(date, {weekday: 'long'})} ${sayDate(date, {dateStyle: 'long'})}`;

// dateOf, clockOf and moment read an RFC 3339 time in its own offset.
export const dateOf = time => sayDate(time.slice(0, 10), {dateStyle: 'medium'});

export const clockOf = time => time.slice(11, 16);

export const moment = time => `${dateOf(time)}, ${clockOf(time)}${time.endsWith('Z') ? ' UTC' : ''}`;

export const addDays = (date, days) => iso(Date.parse(date) + days * dayLength).slice(0, 10);

// offsetOf is a time's distance from UTC, in milliseconds.
export function offsetOf(time) {
  const [, sign, hours = 0, minutes = 0] = time.match(/([+-])(\d\d):(\d\d)$/) ?? [];
  return (sign === '-' ? -1 : 1) * (hours * hour + minutes * minute);
}

// Zone is an IANA zone or, failing that, a fixed offset.
export class Zone {
  constructor(name, fixed = 0) {
    this.fixed = fixed;
    try {
      this.format = name && new Intl.DateTimeFormat('en', {timeZone: name, timeZoneName: 'longOffset'});
    } catch {
      // A household may have stated anything as its zone.
    }
  }

  offset(ms) { return this.format ? offsetOf(this.format.format(ms)) : this.fixed; }

  date(ms) { return iso(ms + this.offset(ms)).slice(0, 10); }

  clock(ms) { return clockOf(iso(ms + this.offset(ms))); }

  midnight(date) {
    const utc = Date.parse(date);
    return utc - this.offset(utc - this.offset(utc));
  }
}
