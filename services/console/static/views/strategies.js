// Strategies: the one in force, every decision with its grounds, and rollback.

import {call, changed, route} from '../api.js';
import {badge, button, empty, field, form, h, heading, later, modal, paint, section, some, table} from '../dom.js';
import {count, moment, number, words} from '../format.js';

const tones = {adopted: 'good', passed: 'good', rejected: 'bad', failed: 'bad', restored: 'warn', waived: 'warn'};

export default function mount(root) {
  return async () => {
    const [inForce, {items: history}] = await Promise.all(['strategy', 'strategy/history'].map(name => call('GET', route(name))));
    paint(root, [inForce.id, history], () => [
      heading('Strategies'),
      h('p.muted', 'A strategy is the settings of fusion, episodes, graph and recall. The one in force governs all history.'),
      section('In force', h('article.card.decision',
        h('header', h('strong', inForce.id === 'default' ? 'The default strategy' : inForce.id)),
        changeTable(inForce.changes, 'Default', 'In force'),
        h('details', h('summary', 'The whole document'), h('pre', JSON.stringify(inForce.strategy, null, 2))))),
      section('History, newest first', history.length ? some(history.toReversed(), entry => decision(entry, inForce), 20) : h('div', empty('No strategy has been proposed',
        'Try a change on the past with ', h('code', 'weft strategy try'), ', or let ', h('code', 'weft evolve'), ' search for one. Each decision appears here with its gates.'))),
    ]);
  };
}

function decision(entry, inForce) {
  const offer = (label, id, strategy) => button(label, () => rollBack(id, strategy), {'data-key': `restore ${entry.position}`});
  const action = entry.in_force ? entry.rollback_to && entry.rollback_to !== entry.id && offer('Roll back…', entry.rollback_to, entry.rollback)
    : entry.decision !== 'rejected' && entry.id !== inForce.id && offer('Restore…', entry.id, entry.strategy);

  return h('article.card.decision',
    h('header',
      h('div', h('strong', {dir: 'auto'}, entry.motive ?? 'No motive was given'), badge(entry.decision, tones[entry.decision]), entry.in_force && badge('in force'), entry.undone && badge('rolled back'),
        h('span.meta', moment(entry.time), entry.id && ` · ${entry.id}`)),
      action),
    h('div.columns.even',
      h('div', changeTable(entry.changes, 'Before', entry.decision === 'rejected' ? 'Proposed' : 'After'), resultTable(entry.results)),
      entry.gates.length > 0 && table(['Gate', 'Outcome', 'Why'], entry.gates.map(gate =>
        [words(gate.gate), badge(gate.outcome, tones[gate.outcome]), h('span.wraps.muted', gate.detail)]))));
}

function changeTable(changes, ...sides) {
  const value = json => h('code.wraps', JSON.stringify(json));
  return changes.length > 0 && table(['Field', ...sides], changes.map(change => [h('code', change.path), value(change.from), value(change.to)]));
}

function resultTable(results) {
  const signed = n => `${n < 0 ? '−' : '+'}${Math.abs(n).toFixed(3)}`;
  return results.length > 0 && table(['Labels', '>Before', '>After', '>Gain, 95%', '>p'], results.map(result => [
    `${result.category ?? 'all'} (${number(result.labels)})`, result.before.toFixed(3), result.after.toFixed(3),
    `${signed(result.low)} to ${signed(result.high)}`, result.p.toFixed(3),
  ]));
}

// rollBack first replays the household under the strategy, apart from the live state.
function rollBack(to, strategy) {
  const [tryPath, rollbackPath] = [route('strategy/try'), route('strategy/rollback')];
  modal(`Go back to ${to === 'default' ? 'the default strategy' : to}?`, close => form('stack',
    ({motive}) => call('POST', rollbackPath, {}, {to, motive}).then(close).then(changed),
    later(call('POST', tryPath, {limit: 3}, {strategy}).then(describeTrial)),
    field('Motive', h('input', {name: 'motive', placeholder: 'optional', autocomplete: 'off'})),
    h('div.actions', button('Cancel', close), h('button.primary', 'Roll back'))));
}

function describeTrial(trial) {
  const classes = ['scenes', 'episodes', 'facts'], examples = classes.flatMap(name => trial[name].examples ?? []);
  return [
    h('p', `This changes ${count(trial.changes.length, 'field')}. All history is derived again, and no evidence is touched.`),
    table(['Memory', '>Now', '>Added', '>Changed', '>Removed'], classes.map(name =>
      [name, ...['before', 'added', 'changed', 'removed'].map(what => number(trial[name][what]))])),
    examples.length > 0 && h('ul.sample', examples.map(({before, after}) => h('li', before && h('del.gist', before.summary), after && h('span.gist', after.summary)))),
  ];
}
