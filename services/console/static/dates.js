// Which day a view shows, and the controls that choose another.

import {isOwner, list, read} from './api.js';
import {empty, h} from './dom.js';
import {Zone, addDays, dayLength, hour, iso, longDate, offsetOf} from './format.js';

// findDay resolves a date, or else the latest with evidence. It is null for a household with none.
export async function findDay(asked) {
  const [devices, zones] = await Promise.all([read('devices'), list('facts', {entity: 'household', property: 'timezone'})]);
  const times = devices.items.flatMap(device => device.last ?? []).sort((a, b) => Date.parse(b) - Date.parse(a));
  if (!times.length) return null;

  // One device with a clock in the future must not hide today.
  const newest = times.find(time => Date.parse(time) < Date.now() + hour) ?? times.at(-1);
  const stated = zones.find(fact => !fact.valid_to)?.value;
  let zone = new Zone(stated, offsetOf(newest));
  const latest = zone.date(Date.parse(newest));
  const date = /^(19|2[01])\d\d-\d\d-\d\d$/.test(asked) && Date.parse(asked) ? asked : latest;

  const near = await list('days', {from: iso(Date.parse(date) - dayLength), to: iso(Date.parse(date) + dayLength)});
  const summary = near.find(day => day.date === date);
  // A day away from home keeps its own clock.
  if (summary && offsetOf(summary.start) !== zone.offset(Date.parse(summary.start))) zone = new Zone(null, offsetOf(summary.start));
  return {date, latest, zone, summary: summary?.summary, from: zone.midnight(date), to: zone.midnight(addDays(date, 1))};
}

export const within = ({from, to}) => ({from: iso(from), to: iso(to)});

export function dayControls(view, day) {
  const link = date => `#/${view}?date=${date}`;
  const step = (days, label, text) => h('a.button', {href: link(addDays(day.date, days)), 'aria-label': label, 'data-key': label}, text);
  const input = h('input', {type: 'date', value: day.date, min: '1900-01-01', max: '2199-12-31', required: true, 'aria-label': 'Date', 'data-key': 'date'});
  // Typing passes through other dates, so it counts only once it is finished.
  let typing = false;
  const go = () => { if (input.validity.valid && input.value !== day.date) location.hash = link(input.value); };
  input.addEventListener('keydown', event => { if (event.key === 'Enter') go(); else typing = true; });
  input.addEventListener('pointerdown', () => { typing = false; });
  input.addEventListener('change', () => typing || go());
  input.addEventListener('blur', go);
  return [day.date !== day.latest && h('a.button', {href: `#/${view}`}, 'Latest'), step(-1, 'Previous day', '‹'), input, step(1, 'Next day', '›')];
}

export const emptyDay = (view, day) => empty('Nothing was recorded on this day',
  'The latest evidence is from ', h('a', {href: `#/${view}`}, longDate(day.latest)), '.');

export function emptyHousehold() {
  if (!isOwner()) return empty('No evidence yet', 'This page fills in once the owner connects a device or imports a file.');
  return empty('No evidence yet', h('a', {href: '#/devices'}, 'Upload a file or make a token for a device'),
    ', and this page fills in by itself. To look around first, run ', h('code', 'weft demo'), '.');
}
