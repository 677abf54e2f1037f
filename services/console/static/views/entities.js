// Entities: the graph around one entity, and the timeline of each of its facts.

import {isOwner, list, read} from '../api.js';
import {badge, button, empty, fill, h, heading, paint, section, some} from '../dom.js';
import {openFact} from '../fact.js';
import {correctionLine} from '../feedback.js';
import {forget} from '../forget.js';
import {capital, dateOf, words} from '../format.js';
import {graph, linkTo} from '../graph.js';
import {address, placeName} from '../places.js';

const kinds = {person: 'People', place: 'Places', device: 'Devices'};

// The search outlives the view, which is mounted anew for each entity.
let wanted = '';

export default function mount(root, params) {
  const index = h('div.entities'), detail = h('div'), corrected = h('div');
  const search = h('input', {type: 'search', value: wanted, placeholder: 'Find by name', 'aria-label': 'Find an entity', oninput: drawIndex});
  const layout = h('div.split', {hidden: true}, h('nav', {'aria-label': 'Entities'}, search, index), h('div', detail, corrected)), nothing = h('div');
  fill(root, nothing, layout);
  let entities = [], chosen;

  function drawIndex() {
    wanted = search.value;
    const found = entities.filter(entity => [entity.id, entity.name, address(entity) ?? '', ...entity.aliases ?? []].some(name => name.toLowerCase().includes(wanted.toLowerCase())));
    const groups = [...new Set([...Object.keys(kinds), ...found.map(entity => entity.kind)])];
    paint(index, [found, chosen?.id], () => !found.length ? h('p.muted', 'No name contains that.') : groups.map(kind => {
      const own = found.filter(entity => entity.kind === kind);
      return own.length > 0 && section(kinds[kind] ?? capital(kind), some(own, entity =>
        h('a', {href: linkTo(entity.id), 'aria-current': entity === chosen && 'true', 'data-key': `entity ${entity.id}`, dir: 'auto'}, entity.name), 30));
    }));
  }

  return async () => {
    let facts, feedback;
    [entities, facts, feedback] = await Promise.all([list('entities'), list('facts'), read('feedback')]);
    entities = entities.map(entity => ({...entity, name: entity.name || capital(placeName(entity))}));
    paint(corrected, feedback.items, () => feedback.items.length > 0 &&
      section('The household’s corrections', h('div.card.list', some(feedback.items, correctionLine, 10))));
    layout.hidden = !entities.length;
    paint(nothing, layout.hidden, () => layout.hidden && empty('No entities yet',
      'People, places and things come from contacts, calendars, conversations and stays. ', isOwner() && h('a', {href: '#/devices'}, 'Upload a contacts or calendar file to begin.')));
    if (!entities.length) return;

    const byID = new Map(entities.map(entity => [entity.id, entity]));
    chosen = params.has('id') ? byID.get(params.get('id')) : bestKnown(entities, facts);
    drawIndex();
    const own = facts.filter(fact => fact.entity === chosen?.id), incoming = facts.filter(fact => chosen && fact.object === chosen.id && fact.entity !== chosen.id);
    paint(detail, [chosen, own, incoming], () => !chosen ? empty('This entity is not in memory', 'It has been merged or forgotten. Choose another from the list.') : [
      heading(chosen.name, isOwner() && button('Forget…', () => forget(`everything about ${chosen.name}`, {entity: chosen.id}), {class: 'danger'})),
      h('p.muted', capital(chosen.kind), chosen.town && ` ${address(chosen)}`, chosen.aliases && ` · also ${chosen.aliases.join(', ')}`),
      graph(chosen, [...own, ...incoming], byID),
      section('Facts', own.length ? timelines(own, fact => words(fact.property), fact => String(fact.value)) : h('p.muted', 'Nothing is known about it yet.')),
      incoming.length > 0 && section('Named by', timelines(incoming, fact => byID.get(fact.entity)?.name ?? fact.entity, fact => words(fact.property))),
    ]);
  };
}

function bestKnown(entities, facts) {
  const about = Map.groupBy(facts, fact => fact.entity), size = entity => about.get(entity.id)?.length ?? 0;
  return entities.reduce((best, entity) => size(entity) > size(best) ? entity : best);
}

// timelines draws when each fact held, all on one axis that ends now.
function timelines(facts, nameOf, valueOf) {
  const starts = facts.map(fact => Date.parse(fact.valid_from));
  const from = starts.reduce((a, b) => Math.min(a, b)), to = starts.reduce((a, b) => Math.max(a, b + 1), Date.now());
  const percent = time => 100 * Math.min((Date.parse(time) - from) / (to - from), 1);
  const groups = [...Map.groupBy(facts, nameOf)].sort(([a], [b]) => a.localeCompare(b));

  return h('div.card.list', some(groups, ([name, values]) => h('div.property', h('span.muted', {dir: 'auto'}, name), h('div', some(values, fact =>
    h('button.line.fact', {type: 'button', class: fact.valid_to && 'ended', 'data-key': `fact ${fact.id}`, onclick: () => openFact(fact.id)},
      h('span.fills', h('bdi', valueOf(fact)), badge(fact.kind, fact.kind === 'corrected' && 'good')),
      h('span.meta', fact.valid_to ? `${dateOf(fact.valid_from)} to ${dateOf(fact.valid_to)}` : `since ${dateOf(fact.valid_from)}`),
      h('span.held', h('i', {style: {left: `${percent(fact.valid_from)}%`, right: `${fact.valid_to ? 100 - percent(fact.valid_to) : 0}%`}}))), 20)))));
}
