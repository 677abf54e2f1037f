// Forgetting: a preview of what would go, and then the receipt.

import {call, changed, route} from './api.js';
import {button, fill, form, h, later, modal, table} from './dom.js';
import {count, moment, number} from './format.js';
import {gist} from './gist.js';

// forget takes a selector, or a promise of one.
export function forget(what, selector) {
  const path = route('forget');
  modal(`Forget ${what}?`, close => {
    const leave = button('Cancel', close), confirm = h('button.primary.danger', {hidden: true});
    let previewed;
    const body = later(Promise.resolve(selector).then(async selector => {
      const preview = await call('POST', path, {preview: true}, selector);
      if (!preview.events) return h('p', 'No event matches, so there is nothing to forget.');
      // until spares whatever arrives after the preview.
      previewed = {...selector, until: preview.position};
      Object.assign(confirm, {hidden: false, textContent: `Forget ${count(preview.events, 'event')}`});
      return describePreview(preview);
    }));

    return form('stack', async () => {
      leave.textContent = 'Close'; // A forget cannot be called back.
      fill(body, describeReceipt(await call('POST', path, {}, previewed)));
      leave.focus();
      confirm.remove();
      changed();
    }, body, h('div.actions', leave, confirm));
  });
}

function describePreview(preview) {
  const tally = counts => Object.entries(counts).map(([name, n]) => `${name} (${number(n)})`).join(', ');
  return [
    h('p', h('strong', count(preview.events, 'event')), ' would be erased from the log and from every store, with all that was derived from them. This cannot be undone.'),
    preview.covered > 0 && h('p', `That includes ${number(preview.covered)} that revise or cite a selected event.`),
    h('p.muted', `${moment(preview.first)} to ${moment(preview.last)}. From ${tally(preview.sources)}. Types: ${tally(preview.types)}.`),
    h('ul.sample', preview.sample.map(event => h('li', h('span.meta', `${moment(event.time)} · ${event.source}`), h('span.gist', gist(event))))),
  ];
}

const describeReceipt = receipt => [
  h('p', {role: 'status'}, `Forgot ${count(receipt.events, 'event')}, and destroyed ${count(receipt.keys_destroyed, 'key')}.`),
  table(['Store', 'State', 'Note'], (receipt.stores ?? []).map(store => [store.store, store.state, store.note])),
];
