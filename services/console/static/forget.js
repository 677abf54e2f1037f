// Forgetting: a preview of what would go, and then the receipt.

import {call, changed, route, viewed} from './api.js';
import {button, fill, form, h, later, modal, some, table} from './dom.js';
import {count, moment, number} from './format.js';
import {gist} from './gist.js';

// forget takes a selector, or a promise of one.
export function forget(what, selector) {
  const path = route('forget');
  modal(`Forget ${what}?`, close => {
    const leave = button('Cancel', close), confirm = h('button.primary.danger', {hidden: true});
    const body = h('div');
    let previewed;

    // Including a doubtful match changes what goes, so the preview is made again.
    const show = selector => {
      confirm.hidden = true;
      fill(body, later(Promise.resolve(selector).then(async selector => {
        if (selector.events?.length === 0) return h('p', 'It holds no events, so there is nothing to forget.');
        const preview = await readPreview(path, selector);
        if (!preview.events && !preview.doubtful.total) return h('p', 'No event matches, so there is nothing to forget.');
        // until spares whatever arrives after the preview.
        previewed = {...selector, until: preview.position};
        Object.assign(confirm, {hidden: !preview.events, textContent: `Forget ${count(preview.events, 'event')}`});
        const include = refs => show({...selector, include: [...selector.include ?? [], ...refs]});
        return [preview.events > 0 && describePreview(preview), describeDoubtful(preview.doubtful, include)];
      })));
    };
    show(selector);

    return form('stack', async () => {
      if (confirm.hidden) return;
      leave.textContent = 'Close'; // A forget cannot be called back.
      fill(body, describeReceipt(await call('POST', path, {}, previewed)));
      leave.focus();
      confirm.remove();
      changed();
    }, body, h('div.actions', leave, confirm));
  });
}

// readPreview joins the pages, which are all of the same position.
async function readPreview(path, selector) {
  const query = viewed({preview: true, limit: 5000});
  const preview = await call('POST', path, query, selector);
  for (const list of ['texts', 'doubtful']) {
    for (let after = preview[list].next; after;) {
      const page = await call('POST', path, {...query, after}, {...selector, until: preview.position});
      preview[list].items.push(...page[list].items);
      after = page[list].next;
    }
  }
  return preview;
}

const line = ({event, why}, ...more) => h('li',
  h('span.meta', [moment(event.time), event.source, why].filter(Boolean).join(' · ')), h('span.gist', gist(event)), more);

function describePreview(preview) {
  const tally = counts => Object.entries(counts).map(([name, n]) => `${name} (${number(n)})`).join(', ');
  const shown = preview.texts.total ? preview.texts.items : preview.sample.map(event => ({event}));
  return [
    h('p', h('strong', count(preview.events, 'event')), ' would be erased from the log and from every store, with all that was derived from them. This cannot be undone.'),
    preview.covered > 0 && h('p', `That includes ${number(preview.covered)} that revise or depend on a selected event.`),
    preview.private > 0 && h('p', `It includes ${count(preview.private, 'private event')}, shown only in their person’s view.`),
    preview.first && h('p.muted', `${moment(preview.first)} to ${moment(preview.last)}. From ${tally(preview.sources)}. Types: ${tally(preview.types)}.`),
    shown.length > 0 && h('ul.sample', some(shown, match => line(match))),
    preview.gaps && h('p', 'The log has a gap, which could not be searched. If its events are restored or sent again, forget again.'),
    describeEffects('Scenes', preview.scenes),
    describeEffects('Facts', preview.facts),
  ];
}

const fates = {goes: 'would go', changes: 'would change', appears: 'would appear', stays: 'would stay'};

function describeEffects(title, effects) {
  if (!effects?.items.length) return null;
  const counts = Object.entries(fates).filter(([fate]) => effects.counts[fate]).map(([fate, words]) => `${number(effects.counts[fate])} ${words}`);
  return h('details', h('summary', `${title}: ${counts.join(', ')}`), h('ul.sample', some(effects.items, effect => h('li',
    h('span.meta', `${moment(effect.start)} · ${fates[effect.fate]}`),
    h('span.gist', [effect.summary, effect.after].filter(Boolean).join(' → '))))));
}

function describeDoubtful(doubtful, include) {
  if (!doubtful.total && !doubtful.private) return null;
  const refOf = ({event}) => ({source: event.source, id: event.id});
  return [
    h('p', h('strong', count(doubtful.total + doubtful.private, 'event')), ' may mean something else, and would stay.',
      doubtful.private > 0 && ` Of those, ${number(doubtful.private)} can be seen only in their person’s view.`),
    doubtful.total > 0 && h('ul.sample.doubtful', some(doubtful.items,
      match => line(match, button('Forget this too', () => include([refOf(match)]), {class: 'quiet danger'})))),
    doubtful.total > 1 && button(`Forget all ${number(doubtful.total)} too`, () => include(doubtful.items.map(refOf)), {class: 'quiet danger'}),
  ];
}

const describeReceipt = receipt => [
  h('p', {role: 'status'}, `Forgot ${count(receipt.events, 'event')}, and destroyed ${count(receipt.keys_destroyed, 'key')}.`),
  receipt.doubtful > 0 && h('p', `Kept ${count(receipt.doubtful, 'event')} that matched only doubtfully.`),
  table(['Store', 'State', 'Note'], (receipt.stores ?? []).map(store => [store.store, store.state, store.note])),
];
