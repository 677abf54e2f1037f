// Events, each as a line that opens to its JSON.

import {isOwner, read} from './api.js';
import {button, disclosure, h, later} from './dom.js';
import {forget} from './forget.js';
import {gist} from './gist.js';
import {moment} from './format.js';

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
