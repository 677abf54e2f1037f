// Listing, making and revoking tokens.

import {call, changed, scope} from './api.js';
import {badge, button, field, form, h, modal, pairs, select, table} from './dom.js';
import {dateOf} from './format.js';

const roles = {
  gateway: 'Publishes from its own sources, to one household.',
  assistant: 'Reads one household, with the private evidence of one person or none.',
  analyst: 'Runs read-only SQL over every household.',
  owner: 'May do everything, in every household.',
};

export function tokenTable(tokens) {
  if (!tokens.length) return h('p.muted', 'There is only the owner’s. Give each device and assistant its own, so that it can be revoked alone.');
  return table(['Name', 'Role', 'Household', 'Person', 'Sources', 'Made', '>State'], tokens.map(token => [
    h('strong', token.name), token.role, token.household, token.person, token.sources?.join(', '), dateOf(token.created),
    token.revoked ? badge('revoked') : button('Revoke…', () => revoke(token.name), {class: 'quiet danger', 'aria-label': `Revoke ${token.name}`, 'data-key': `revoke ${token.name}`}),
  ]));
}

function revoke(name) {
  modal(`Revoke ${name}?`, close => form('stack', () => call('DELETE', `v1/tokens/${encodeURIComponent(name)}`).then(close).then(changed),
    h('p', 'Whatever uses this token is cut off at once. What it has published stays.'),
    h('div.actions', button('Cancel', close), h('button.primary.danger', 'Revoke'))));
}

export function tokenForm() {
  const input = (name, attributes) => h('input', {name, autocomplete: 'off', autocapitalize: 'none', ...attributes});
  const household = input('household', {value: scope.household, required: true}), person = input('person', {placeholder: 'optional'});
  const sources = input('sources', {placeholder: 'car/*, phone/mei', required: true}), about = h('p.muted');
  const role = select({name: 'role', onchange: fit}, Object.keys(roles));
  function fit() {
    household.disabled = person.disabled = !['gateway', 'assistant'].includes(role.value);
    sources.disabled = role.value !== 'gateway';
    about.textContent = roles[role.value];
  }
  fit();

  return form('card inline', async values => {
    const made = await call('POST', 'v1/tokens', {}, {...values, sources: values.sources?.split(/[\s,]+/).filter(Boolean)});
    changed();
    modal(`The token ${made.name}`, close => [
      h('p', 'Copy it now. It cannot be shown again.'),
      h('input.secret', {readonly: true, value: made.token, 'aria-label': 'Token', onfocus: event => event.target.select()}),
      pairs([['NATS subject', made.subject], ['Inbox prefix', made.inbox_prefix]]),
      h('div.actions', button('Done', close, {class: 'primary'})),
    ]);
  }, field('Name', input('name', {required: true})), field('Role', role), field('Household', household), field('Person', person), field('Sources', sources),
  h('button', 'Make a token'), about);
}
