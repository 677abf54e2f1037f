// Ask: what recall finds for a question, the context that an assistant would get, and why.

import {call, route, viewed} from '../api.js';
import {badge, disclosure, empty, fill, form, h, heading, pairs, section, table} from '../dom.js';
import {eventLine} from '../evidence.js';
import {openFact} from '../fact.js';
import {count, moment, number, words} from '../format.js';
import {hueOf, openById} from '../stretch.js';

const shownCandidates = 15;

export default function mount(root) {
  const result = h('div', {'aria-live': 'polite'}, empty('Ask in your own words',
    'Try “Where did we drive yesterday?”, or a name. You get the best evidence, the context that an assistant would be given, and how each candidate was scored.'));
  let asked;
  const draw = async () => {
    if (!asked) return;
    const reply = await call('POST', route('recall'), viewed(), {query: asked});
    fill(result, describe(reply));
  };
  // The question stays out of the address, and so out of the browser's history.
  fill(root, heading('Ask'), form('question', ({query}) => {
    asked = query;
    return draw().catch(error => {
      asked = null;
      throw error;
    });
  }, h('input', {name: 'query', type: 'search', required: true, autocomplete: 'off', dir: 'auto', placeholder: 'What do you want to recall?', 'aria-label': 'Question'}),
  h('button.primary', 'Recall')), result);

  // An answer does not move under its reader while events stream in, but it must drop what this page forgets.
  addEventListener('changed', function redraw() {
    if (root.isConnected) draw().catch(() => fill(result));
    else removeEventListener('changed', redraw);
  });
  return async () => {};
}

function describe({evidence, memories, found, photos, context, trace, mode, note}) {
  const rest = trace.candidates?.slice(shownCandidates) ?? [];
  return [
    h('p.muted', `Searched ${count(trace.units, 'unit')} of memory`, badge(mode), note),
    !found && empty('Nothing matches well', evidence.length ? 'The closest evidence is below. ' : '', 'Try a name, a place or other words.'),
    h('div.columns.even',
      h('div',
        memories?.length > 0 && section('Memories', h('div.card.list', memories.map(memoryLine))),
        photos && section('Photos', h('p', `${count(photos.count, 'photo')}: ${photos.criteria.join(', ')}`)),
        evidence.length > 0 && section('Evidence, best first', h('div.card.list', evidence.map(event => eventLine(event))))),
      section(`Context · ${number(trace.tokens)} of ${number(trace.budget)} tokens`, h('pre.card', {tabindex: 0}, context.split('\n').map(line => h('span', line))))),
    section('Trace',
      pairs([
        ['Terms', trace.terms?.join(', ')],
        ['Entities', trace.entities?.join(', ')],
        ['Periods', trace.periods?.map(period => `${moment(period.from)} to ${moment(period.to)}`).join('; ')],
        ['Stages with a signal', trace.stages?.filter(stage => stage.units).map(stage => `${words(stage.name)} (${number(stage.units)})`).join(', ')],
      ]),
      trace.candidates?.length > 0 && candidateTable(trace.candidates.slice(0, shownCandidates)),
      rest.length > 0 && disclosure(count(rest.length, 'more candidate'), async () => candidateTable(rest))),
  ];
}

function memoryLine(unit) {
  const id = unit.key.slice(unit.key.indexOf(' ') + 1);
  const opens = {
    scene: () => openById('scenes', id), episode: () => openById('episodes', id), fact: () => openFact(id),
  };
  const open = opens[unit.granularity] ?? (() => { location.hash = `#/day?date=${unit.start.slice(0, 10)}`; });
  return h('button.line', {type: 'button', 'data-hue': hueOf(unit.kind), onclick: open}, h('i.dot'),
    h('span', h('span.meta', [moment(unit.start), unit.granularity, unit.where].filter(Boolean).join(' · ')), h('span.gist', {dir: 'auto'}, unit.text)));
}

const candidateTable = candidates => table(['Candidate', '>Score', 'What each stage added', 'Fate'], candidates.map(candidate => [
  h('code', candidate.key), candidate.score.toFixed(2),
  h('span.meta.wraps', candidate.path?.map(step => `${words(step.stage)} ${step.added < 0 ? '−' : '+'}${Math.abs(step.added).toFixed(2)}`).join(' · ')),
  [badge(candidate.fate, candidate.fate === 'packed' && 'good'), h('span.meta', candidate.why)],
]));
