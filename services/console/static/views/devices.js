// Devices and health: what has been heard from whom, what was refused, and how far behind the services are.

import {call, isOwner, read, route, scope} from '../api.js';
import {badge, empty, fill, h, heading, paint, section, table} from '../dom.js';
import {ago, capital, count, moment, number} from '../format.js';
import {tokenForm, tokenTable} from '../tokens.js';
import {uploadForm} from '../upload.js';

export default function mount(root) {
  const [devices, refusals, health, tokens] = [h('div'), h('div'), h('div'), h('div')];
  fill(root, heading('Devices and health'), !isOwner() ? section('Devices', devices) : [
    h('div.columns', h('div', section('Devices', devices), section('Refusals', refusals)), h('div', section('Upload', uploadForm()), section('Health', health))),
    section('Tokens', tokens, tokenForm()),
  ]);

  let position, seen = [];
  return async () => {
    // Summing up the devices reads all their events, so it waits until there are new ones.
    const now = scope.household && (await call('GET', route('position'))).position;
    if (now && now !== position) [seen, position] = [(await read('devices', isOwner() ? {viewer: '*'} : {})).items, now];
    paint(devices, [seen, seen.map(device => ago(device.received))], () => deviceTable(seen));
    if (!isOwner()) return;

    const [status, refused, held] = await Promise.all([
      call('GET', 'v1/status'), now ? call('GET', route('refusals')) : {items: []}, call('GET', 'v1/tokens'),
    ]);
    paint(health, status, () => healthTable(status));
    paint(refusals, [refused, refused.items.map(refusal => ago(refusal.last))], () => refusalTable(refused.items));
    paint(tokens, held, () => tokenTable(held.items));
  };
}

function deviceTable(devices) {
  if (!devices.length) return empty('No device has been heard from', isOwner() ? 'Upload an export, or make a gateway’s token below and publish with it.' : 'The owner can connect one.');
  return table(['Device', 'Last heard', 'Latest event', 'Person', '>Events'], devices.map(device => [
    h('strong', device.source), h('span', {title: moment(device.received)}, ago(device.received)), device.last && moment(device.last),
    device.people.map(capital).join(', '), number(device.events),
  ]));
}

function refusalTable(refusals) {
  if (!refusals.length) return h('p.muted', 'No event has been refused since the server started.');
  return table(['Sender', 'Field', 'Reason', '>Events', 'Last'], refusals.map(refusal => [
    refusal.sender, h('code', refusal.field), h('span.wraps', refusal.warning && badge('accepted', 'warn'), ' ', refusal.reason),
    number(refusal.count), ago(refusal.last),
  ]));
}

function healthTable({services, index, ingest}) {
  const row = (name, {records, lag}) => [name, number(records), lag ? badge(`${count(lag, 'record')} behind`, 'warn') : badge('up to date', 'good')];
  return [
    table(['Service', '>Records', 'Lag'], [...services.map(service => row(service.service, service)), ...index.model ? [row('index', index)] : []]),
    h('p.muted', index.model ? `Recall uses the model ${index.model}. ` : `Recall is lexical${index.problem ? `: ${index.problem}` : ''}. `,
      ingest && `Since the start: ${count(ingest.stored, 'event')} stored, ${count(ingest.repeats, 'repeat')}, ${count(ingest.conflicts, 'conflict')}, ${number(ingest.rejected)} refused.`),
  ];
}
