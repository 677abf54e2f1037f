// Day: the timeline, the routes, and the scenes in order.

import {dayControls, emptyDay, emptyHousehold, findDay} from '../dates.js';
import {button, fill, h, heading, paint, section, singly, some} from '../dom.js';
import {capital, clockOf, count, distance, longDate, minute} from '../format.js';
import {selected} from '../panel.js';
import {placeName} from '../places.js';
import {hasRoute, sketch} from '../sketch.js';
import {hueOf, kindOf, openStretch, stretchLine} from '../stretch.js';
import {readTimeline, timeline} from '../timeline.js';

const closestZoom = 10 * minute;

export default function mount(root, params) {
  const head = h('div'), tools = h('div'), chart = h('div'), routes = h('div'), story = h('div');
  const body = h('div', tools, chart, routes, story);
  fill(root, head, body);
  let day, zoomed;

  function zoom({from, to}) {
    const length = Math.min(Math.max(to - from, closestZoom), day.to - day.from);
    from = Math.round(Math.min(Math.max((from + to - length) / 2, day.from), day.to - length));
    zoomed = length < day.to - day.from ? {from, to: Math.round(from + length)} : null;
    draw();
  }

  function zoomControls({from, to}) {
    const length = to - from;
    const scale = factor => () => {
      const middle = selected?.start ? (Date.parse(selected.start) + Date.parse(selected.end)) / 2 : from + length / 2;
      zoom({from: middle - length * factor / 2, to: middle + length * factor / 2});
    };
    const shift = share => () => zoom({from: from + length * share, to: to + length * share});
    const control = (text, label, act) => button(text, act, {class: 'quiet', 'aria-label': label, title: label, 'data-key': label});
    return h('div.controls',
      zoomed && [control('Whole day', 'Whole day', () => zoom(day)), control('←', 'Earlier', shift(-0.5)), control('→', 'Later', shift(0.5))],
      control('−', 'Zoom out', scale(3)), control('+', 'Zoom in', scale(1 / 3)));
  }

  const draw = singly(async () => {
    day = await findDay(params.get('date'));
    body.hidden = !day;
    if (!day) return paint(head, null, emptyHousehold);
    const range = zoomed ?? day, data = await readTimeline(range);
    const {scenes, episodes, lanes} = data;
    const events = lanes.flatMap(lane => lane.counts).reduce((sum, n) => sum + n, 0), blank = !zoomed && !events && !scenes.length;
    const tally = `${count(events, 'event')} from ${count(lanes.length, 'device')}, woven into ${count(scenes.length, 'scene')} and ${count(episodes.length, 'episode')}`;

    paint(head, [day.date, day.latest], () => heading(longDate(day.date), dayControls('day', day)));
    paint(tools, [tally, zoomed], () => !blank && h('div.tools', h('p.muted', tally), zoomControls(range)));
    paint(chart, [data, range.from, range.to], () => blank ? emptyDay('day', day) : timeline(data, range, day.zone, {zoom}));
    const journeys = scenes.filter(hasRoute);
    paint(routes, journeys, () => journeys.length > 0 && section('Routes', h('div.routes', some(journeys, routeCard, 12))));
    paint(story, [scenes, day.summary], () => scenes.length > 0 && h('div.columns',
      section('Scenes', h('div.card.list', some(scenes, scene => stretchLine(scene), 200))),
      day.summary && section('Summary', h('p.prose', day.summary))));
  });
  return draw;
}

function routeCard(scene) {
  const ends = [scene.origin, scene.place].map(end => (end?.name || end?.town) && placeName(end));
  return h('button.card.route', {type: 'button', title: scene.summary, 'data-hue': hueOf(scene.kind), 'data-key': `route ${scene.id}`, onclick: () => openStretch(scene)},
    sketch(scene),
    h('strong', ends[1] ? `To ${ends[1]}` : ends[0] ? `From ${ends[0]}` : capital(kindOf(scene))),
    h('span.meta', `${clockOf(scene.start)} · ${distance(scene.figures.distance_m)}`),
    h('span.meta', [scene.people.map(capital).join(', '), kindOf(scene)].filter(Boolean).join(' · ')));
}
