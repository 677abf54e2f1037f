// An entity among its neighbours. They stand in columns, so that no two labels meet.

import {h, svg} from './dom.js';
import {words} from './format.js';

const hues = {person: 'talk', place: 'workout', device: 'travel'};
// The facts below the graph list the rest.
const maxNeighbours = 14;
const rowHeight = 44;
// centre is the entity's x, and reach is how far from it the neighbours stand.
const wide = {width: 760, centre: 380, reach: 220, sides: 2}, narrow = {width: 360, centre: 22, reach: 180, sides: 1};

export const linkTo = id => `#/entities?${new URLSearchParams({id})}`;

const short = (text, most) => [...text].length > most ? `${[...text].slice(0, most - 1).join('')}…` : text;

const node = (entity, cx, cy, r) => svg('circle', {cx, cy, r, 'data-hue': hues[entity.kind] ?? 'plain'});

export function graph(entity, facts, byID) {
  const edges = facts.filter(fact => fact.object && !fact.valid_to && fact.object !== fact.entity);
  const all = [...Map.groupBy(edges, fact => fact.entity === entity.id ? fact.object : fact.entity)].filter(([id]) => byID.has(id));
  if (!all.length) return null;

  const {width, centre, reach, sides} = matchMedia('(width < 640px)').matches ? narrow : wide;
  const neighbours = all.slice(0, maxNeighbours), perSide = Math.ceil(neighbours.length / sides);
  const height = (perSide + 1) * rowHeight, middle = height / 2;

  function spoke([id, between], i) {
    const side = i < perSide ? 1 : -1, rows = side > 0 ? perSide : neighbours.length - perSide;
    const along = share => centre + side * reach * share, x = along(1), y = middle + (i % perSide - (rows - 1) / 2) * rowHeight;
    // An edge is named from the entity's side if it can be, and otherwise points back at it.
    const outward = between.filter(fact => fact.entity === entity.id);
    const names = short([...new Set((outward.length ? outward : between).map(fact => words(fact.property)))].join(', '), 18);
    const label = outward.length ? names : side > 0 ? `← ${names}` : `${names} →`;
    return svg('a', {href: linkTo(id), 'data-key': `node ${id}`},
      svg('title', between.map(fact => fact.summary).join('\n')),
      svg('path', {d: `M${centre} ${middle}C${along(0.3)} ${middle} ${along(0.2)} ${y} ${along(0.5)} ${y}H${x}`}),
      svg('text', {class: 'edge', x: x - side * 14, y: y - 6, 'text-anchor': side > 0 ? 'end' : 'start'}, label),
      node(byID.get(id), x, y, 5),
      svg('text', {x: x + side * 12, y: y + 4, 'text-anchor': side > 0 ? 'start' : 'end'}, short(byID.get(id).name, 22)));
  }

  return h('div.card',
    svg('svg', {class: 'graph', viewBox: `0 0 ${width} ${height}`, role: 'group', 'aria-label': `The neighbours of ${entity.name}`},
      neighbours.map(spoke), node(entity, centre, middle, 9),
      sides > 1 && svg('text', {class: 'centre', x: centre, y: middle - 17, 'text-anchor': 'middle'}, short(entity.name, 16))),
    all.length > maxNeighbours && h('p.line.muted', `and ${all.length - maxNeighbours} more, below`));
}
