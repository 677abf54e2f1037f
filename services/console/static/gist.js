// What an event says, in a line.

import {words} from './format.js';

const join = (...parts) => parts.filter(part => part != null && part !== '').join(' ');

const plain = value => [value].flat().map(part => typeof part === 'string' ? part : JSON.stringify(part)).join(', ');

const sayers = {
  'location.fix': data => join(`${data.lat.toFixed(5)}, ${data.lon.toFixed(5)}`, data.speed_mps ? `at ${Math.round(data.speed_mps * 3.6)} km/h` : ''),
  'vehicle.signal': data => join(`${data.path.replace(/^Vehicle\./, '')}:`, String(data.value), data.unit),
  'sensor.state': data => join(`${data.name ?? data.entity}:`, data.state, data.unit),
  'health.sample': data => join(`${words(data.metric)}:`, String(data.value), data.unit),
  'dialogue.turn': data => `${data.speaker}: ${data.text}`,
  'message.text': data => join(data.from && `${data.from}:`, data.text),
  'calendar.entry': data => join(data.title, data.place && `at ${data.place}`),
  'fact.stated': data => `${data.entity} · ${words(data.property)}: ${data.value}`,
  'note.written': data => join(data.title && `${data.title}:`, data.text),
};

export function gist({type, data, deleted}) {
  if (deleted) return 'Deleted at its source';
  if (Object.hasOwn(sayers, type)) return sayers[type](data);
  if (data?.constructor !== Object) return JSON.stringify(data);
  return Object.entries(data).map(([name, value]) => `${words(name)}: ${plain(value)}`).join(' · ');
}
