// Events, each as a line that opens to its JSON.

import {isOwner, read} from './api.js';
import {within} from './dates.js';
import {button, disclosure, h, later, section} from './dom.js';
import {forget} from './forget.js';
import {moment} from './format.js';
import {gist} from './gist.js';
import {openPanel} from './panel.js';

const pageSize = 25;

// eventLine shows only the clock if the date and device are known from around it.
export function eventLine(event, brief) {
  const when = brief ? event.time.slice(11, 19) : moment(event.time);
  const line = disclosure([
    h('span.meta', h('time', when), !brief && ` · ${event.source}`, ` · ${event.type}`, event.visibility === 'private' && ' · private'),
    h('span.gist', {dir: 'auto'}, gist(event)),
  ], async () => [
    h('pre', JSON.stringify(event, null, 2)),
    isOwner() && button('Forget this event…', () => forget('this event', {events: [{source: event.source, id: event.id}]}), {class: 'quiet danger'}),
  ]);
  line.classList.add('event');
  return line;
}

// cited shows the event that a reference names.
export function cited({source, id}, asOf) {
  return later(read('evidence', {source, id, as_of: asOf, limit: 1}).then(({items: [event]}) =>
    event ? eventLine(event) : h('p.muted', `The event ${id} of ${source} is not in this view.`)));
}

// eventPages shows a route's events, which are of one device and about one day, a page at a time.
export async function eventPages(route, query) {
  const page = await read(route, {...query, limit: pageSize});
  const more = page.next && button('Show more', () => {
    more.parentNode.tabIndex = -1;
    more.parentNode.focus({preventScroll: true});
    more.replaceWith(later(eventPages(route, {...query, cursor: page.next})));
  }, {class: 'quiet more'});
  return [page.items.map(event => eventLine(event, true)), more];
}

// openLane shows a device's events within a range, whether or not a scene holds them.
export function openLane(source, range, zone, asOf) {
  const query = {source, ...within(range), as_of: asOf};
  // The first page is read so that the panel is redrawn when it changes.
  openPanel(async () => ({sources: [source], first: (await read('evidence', {...query, limit: pageSize})).items}), () => h('article',
    h('p.kicker', 'Device'), h('h1', source),
    section(`Events from ${zone.clock(range.from)}`, later(eventPages('evidence', query)))));
}
