// Correcting, confirming and retracting, each shown before it is sent, and undoing them.

import {call, changed, route, scope, viewed} from './api.js';
import {button, field, fill, form, h, modal, select} from './dom.js';
import {moment, words} from './format.js';

const actions = [['correct', 'It should be something else'], ['retract', 'It is wrong'], ['confirm', 'It is right']];

export function correctFact(fact) {
  const sameType = text => {
    if (typeof fact.value === 'number' && text.trim() && Number.isFinite(Number(text))) return Number(text);
    return typeof fact.value === 'boolean' && ['true', 'false'].includes(text) ? text === 'true' : text;
  };
  const say = text => `${fact.entity} · ${words(fact.property)}: ${text}`;
  correct('fact', fact.id, String(fact.value), say, text => ({value: sameType(text)}));
}

export const correctScene = scene => correct('scene', scene.id, scene.summary, text => text, text => ({text}));

// correct previews a text with say, and turns it into feedback with body.
function correct(noun, memory, was, say, body) {
  const path = route('feedback'), query = viewed(), person = scope.viewer || scope.token.person;
  const action = select({name: 'action', oninput: preview}, actions), shown = h('div.sample', {'aria-live': 'polite'});
  const input = h('input', {name: 'text', value: was, required: true, autocomplete: 'off', dir: 'auto', oninput: preview});
  const right = field(noun === 'fact' ? 'The right value' : 'What really happened', input), save = h('button.primary', 'Save');

  function preview() {
    const correcting = action.value === 'correct';
    right.hidden = input.disabled = !correcting;
    save.disabled = correcting && input.value === was;
    fill(shown, h('span.meta', 'Now'), h('p', say(was)), h('span.meta', 'Afterwards'), h('p', {
      correct: h('strong', say(input.value)), retract: h('del', say(was)), confirm: `${say(was)} (confirmed)`,
    }[action.value]));
  }
  preview();

  modal(`Correct this ${noun}`, close => form('stack', async values => {
    await call('POST', path, query, {action: values.action, memory, private: Boolean(values.private), ...values.text && body(values.text)});
    close();
    changed();
  }, field('What is true?', action), right, shown,
  person && h('label', h('input', {type: 'checkbox', name: 'private'}), ` Keep this to ${person}`),
  h('p.muted', 'The evidence stays as it is. Corrections are listed under Entities, where they can be undone.'),
  h('div.actions', button('Cancel', close), save)));
}

export function correctionLine({source, id, time, summary, action, noticed}) {
  return form('line', () => call('POST', route('undo'), viewed(), {source, id}).then(changed),
    h('span.fills', h('span.meta', `${moment(time)} · ${source} · ${noticed ? 'said in a conversation' : action}`), h('bdi', summary)),
    !noticed && h('button.quiet', {'aria-label': `Undo: ${summary}`}, 'Undo'));
}
