// A day on one axis: each person's episodes and scenes, above a lane for each device.

import {list, read} from './api.js';
import {within} from './dates.js';
import {h, svg} from './dom.js';
import {openLane} from './evidence.js';
import {capital, clockOf, count, minute, number} from './format.js';
import {selected} from './panel.js';
import {shortName} from './places.js';
import {hueOf, isEpisode, kindOf, openStretch} from './stretch.js';

// A lane is drawn from this many counts, however many events there are.
const bins = 288;
// Bars that overlap go on further rows, up to this many.
const maxRows = 4;
// A stay and the trip that ends it overlap a little, and still share a row.
const slack = 4 * minute;
// These say where someone was. They go on a row above what they were doing.
const whereabouts = ['stay', 'drive', 'walk', 'ride', 'transit', 'appointment'];

export async function readTimeline(range, asOf) {
  const query = {...within(range), as_of: asOf};
  const [scenes, episodes, lanes] = await Promise.all([list('scenes', query), list('episodes', query), read('density', {...query, limit: bins})]);
  return {scenes, episodes, lanes: lanes.items};
}

// timeline draws range, in zone. It may be given asOf, marks (a word for some ids) and zoom (a function of a range).
export function timeline({scenes, episodes, lanes}, range, zone, options = {}) {
  const share = ms => Math.min(Math.max((ms - range.from) / (range.to - range.from), 0), 1);
  const place = (from, to) => ({left: `${100 * share(from)}%`, width: `${100 * (share(to) - share(from))}%`});
  const placeOf = stretch => place(Date.parse(stretch.start), Date.parse(stretch.end));

  const bars = (person, stretches) => pack(stretches).map(row => h('div.track', row.map(stretch => {
    const mark = options.marks?.get(stretch.id), said = `${clockOf(stretch.start)} ${stretch.title ?? stretch.summary}${mark ? ` (${mark})` : ''}`;
    return h(isEpisode(stretch) ? 'button.bar.episode' : 'button.bar', {
      type: 'button', tabindex: -1, title: said, 'aria-label': said, style: placeOf(stretch),
      'data-hue': hueOf(stretch.kind), 'data-id': stretch.id, 'data-key': `bar ${person} ${stretch.id}`, 'data-mark': mark,
      'data-inferred': stretch.inferred && 'true',
      onclick: () => openStretch(stretch, mark === 'not yet known' ? null : options.asOf),
    }, h('span', labelOf(stretch)));
  })));

  const peopleOf = stretch => stretch.people.length ? stretch.people : [''];
  const people = [...new Set([...scenes, ...episodes].flatMap(peopleOf))].sort((a, b) => !a - !b || a.localeCompare(b));
  const band = h('div.band'), marks = ticks(range, zone), now = Date.now();
  const plot = h('div.plot', {'aria-hidden': 'true'},
    marks.map(ms => h('i', {style: {left: `${100 * share(ms)}%`}}, h('span', zone.clock(ms)))), band,
    now > range.from && now < range.to && h('b', {style: place(now, now)}));

  const node = h('div.timeline', {role: 'group', 'aria-label': 'Timeline. The arrow keys move between scenes.', onkeydown: moveFocus}, plot,
    people.map(person => {
      const own = all => all.filter(stretch => peopleOf(stretch).includes(person));
      const about = wanted => own(scenes).filter(scene => whereabouts.includes(scene.kind) === wanted);
      return h('div.row.person', h('span.name', capital(person || 'someone')), h('div', [own(episodes), about(true), about(false)].map(stretches => bars(person, stretches))));
    }),
    h('div.lanes', lanes.map(density => lane(density, () => openLane(density.source, range, zone, options.asOf)))));

  const markSelected = () => {
    for (const bar of node.querySelectorAll('.bar')) bar.classList.toggle('selected', bar.dataset.id === selected?.id);
    for (const row of node.querySelectorAll('.lane')) row.classList.toggle('selected', Boolean(selected?.sources?.includes(row.dataset.source)));
    band.hidden = !selected?.start;
    if (!band.hidden) Object.assign(band.style, placeOf(selected));
  };
  markSelected();
  node.addEventListener('selected', markSelected);
  node.querySelector('.bar')?.setAttribute('tabindex', 0);
  if (options.zoom) dragToZoom(node, plot, range, place, options.zoom);
  return h('div.card', node);
}

function labelOf(stretch) {
  if (isEpisode(stretch)) return stretch.title;
  if (['stay', 'appointment'].includes(stretch.kind) && stretch.place?.name) return stretch.place.name;
  if (stretch.kind === 'stay' && !stretch.activity && stretch.place?.town) return capital(shortName(stretch.place));
  return capital(stretch.activity ? kindOf(stretch) : stretch.room ?? kindOf(stretch));
}

// pack puts stretches, which are in order, on the first row that is free.
function pack(stretches) {
  const rows = [], ends = [];
  for (const stretch of stretches) {
    const [start, end] = [Date.parse(stretch.start), Date.parse(stretch.end)];
    const free = ends.findIndex(taken => taken <= start + Math.min(slack, (end - start) / 2));
    const row = free >= 0 ? free : Math.min(rows.length, maxRows - 1);
    (rows[row] ??= []).push(stretch);
    ends[row] = Math.max(ends[row] ?? -Infinity, end);
  }
  return rows;
}

function ticks({from, to}, zone) {
  const step = [1, 2, 5, 10, 15, 30, 60, 120, 180].map(n => n * minute).find(ms => (to - from) / ms <= 9);
  const marks = [];
  // In short strides, since the clocks may change on the way.
  const stride = Math.min(step, step % (15 * minute) ? minute : 15 * minute);
  for (let ms = Math.ceil(from / stride) * stride; ms < to - step / 3; ms += stride) {
    if ((ms + zone.offset(ms)) % step === 0) marks.push(ms);
  }
  return marks;
}

function lane({source, counts}, open) {
  const most = Math.max(...counts, 8), total = counts.reduce((sum, n) => sum + n);
  const columns = counts.map((n, bin) => n ? `M${bin} 1h.8v${-Math.sqrt(n / most) * 0.88 - 0.12}h-.8z` : '').join('');
  const [family, device] = source.split('/');
  return h('div.row.lane', {'data-source': source},
    h('button.name', {type: 'button', title: `The events of ${source}`, 'data-key': `lane ${source}`, onclick: open},
      h('span', h('span.muted', `${family}/`), device), h('small', number(total))),
    svg('svg', {viewBox: `0 0 ${counts.length} 1`, preserveAspectRatio: 'none', role: 'img', 'aria-label': count(total, 'event')}, svg('path', {d: columns})));
}

// moveFocus makes the bars one stop for the Tab key, and moves among them with the arrows.
function moveFocus(event) {
  const bar = event.target.closest('.bar');
  if (!bar) return;
  const tracks = [...event.currentTarget.querySelectorAll('.track')], away = other => Math.abs(other.offsetLeft - bar.offsetLeft);
  const nearest = step => [...tracks[tracks.indexOf(bar.parentNode) + step]?.children ?? []].sort((a, b) => away(a) - away(b))[0];
  const moves = {
    ArrowLeft: () => bar.previousSibling, ArrowRight: () => bar.nextSibling, ArrowUp: () => nearest(-1), ArrowDown: () => nearest(1),
    Home: () => bar.parentNode.firstChild, End: () => bar.parentNode.lastChild,
  };
  if (!moves[event.key] || event.altKey) return;
  event.preventDefault();
  const next = moves[event.key]();
  if (!next) return;
  for (const other of event.currentTarget.querySelectorAll('[tabindex="0"]')) other.tabIndex = -1;
  next.tabIndex = 0;
  next.focus();
}

function dragToZoom(node, plot, range, place, zoom) {
  const timeAt = event => {
    const box = plot.getBoundingClientRect();
    return range.from + (range.to - range.from) * Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
  };
  node.addEventListener('pointerdown', down => {
    if (down.pointerType !== 'mouse' || down.button || down.target.closest('button, .name')) return;
    const band = plot.appendChild(h('div.band')), dragging = new AbortController();
    const swept = event => [timeAt(down), timeAt(event)].sort((a, b) => a - b);
    addEventListener('pointermove', event => Object.assign(band.style, place(...swept(event))), {signal: dragging.signal});
    addEventListener('pointerup', event => {
      dragging.abort();
      band.remove();
      const [from, to] = swept(event);
      if (Math.abs(event.clientX - down.clientX) > 6) zoom({from, to});
    }, {signal: dragging.signal});
  });
}
