// Time travel: a day as it was known at an earlier position of the log, against what is known now.

import {list, read} from '../api.js';
import {dayControls, emptyDay, emptyHousehold, findDay, within} from '../dates.js';
import {badge, button, fill, h, heading, paint, problem, section, singly, some} from '../dom.js';
import {count, duration, longDate, minute, moment, number} from '../format.js';
import {stretchLine} from '../stretch.js';
import {readTimeline, timeline} from '../timeline.js';

const maxStops = 300;
// Evidence is late if it is this much older than some that had arrived before it.
const lateAfter = 30 * minute;

export default function mount(root, params) {
  const head = h('div'), status = h('div.status'), lateMarks = h('div.late'), chart = h('div'), changes = h('div');
  const slider = h('input', {type: 'range', min: 0, step: 1, 'aria-label': 'Position in the log', oninput: () => move(slider.valueAsNumber)});
  const scrubber = h('div.card.scrubber', {hidden: true}, status, slider, lateMarks);
  const body = h('div', scrubber, chart, changes);
  fill(root, head, body);
  // chosen is a position, which keeps its meaning while the stops shift. Until one is chosen, the view follows the log.
  let day, stops = [], present, chosen;

  const index = () => chosen ? Math.max(stops.findLastIndex(stop => stop.position <= chosen), 0) : stops.length - 1;

  function move(to) {
    chosen = to < stops.length - 1 ? stops[to].position : null;
    drawStatus();
    drawPast().catch(error => paint(changes, error.message, () => problem(error)));
  }

  function drawStatus() {
    const stop = stops[index()], lateOnes = stops.flatMap((stop, i) => stop.late.length ? [i] : []);
    Object.assign(slider, {max: stops.length - 1}, {value: index()});
    slider.ariaValueText = `${count(stop.known, 'event')} known, up to ${day.zone.clock(stop.reach)}`;
    const next = lateOnes.find(i => i > index() + 1) ?? lateOnes[0];
    fill(status,
      h('div', h('strong', chosen ? `${count(stop.known, 'event')} of ${number(stops.at(-1).known)}, up to ${day.zone.clock(stop.reach)}` : 'Everything that is known now'),
        h('p.muted', chosen ? [`Arrived by ${moment(stop.received)} · `, h('code', stop.position)] : 'Drag the slider back to see what was known earlier.')),
      next > 0 && button('Just before late evidence', () => move(next - 1), {'data-key': 'late'}));
    paint(lateMarks, stops, () => lateOnes.map(i => h('i', {title: sayLate(stops[i]), style: {left: `${100 * i / (stops.length - 1)}%`}})));
  }

  const drawPast = singly(async () => {
    const at = index(), asOf = chosen && stops[at].position;
    chart.ariaBusy = 'true';
    const past = asOf ? await readMemory(day, asOf) : present;
    chart.ariaBusy = null;
    const diff = compare(past.scenes, present.scenes, stops[at].reach);
    const marks = new Map([...diff.revised.map(([then]) => [then.id, 'revised later']), ...diff.removed.map(scene => [scene.id, 'removed later']),
      ...diff.added.map(scene => [scene.id, 'not yet known'])]);
    const scenes = [...past.scenes, ...diff.added].sort((a, b) => Date.parse(a.start) - Date.parse(b.start));
    paint(chart, [past, [...marks]], () => timeline({...past, scenes}, day, day.zone, {asOf, marks}));
    paint(changes, [asOf, diff, stops, present.facts], () => h('div.columns',
      asOf && section('What later evidence changed', describeChanges(diff, past.facts, present.facts, asOf)),
      section('Late evidence', lateList(stops, at, day.zone, move))));
  });

  return async () => {
    day = await findDay(params.get('date'));
    body.hidden = !day;
    if (!day) return paint(head, null, emptyHousehold);
    const [arrivals, now] = await Promise.all([read('arrivals', {...within(day), limit: maxStops}), readMemory(day)]);
    [stops, present] = [withLateness(arrivals.items), now];
    paint(head, [day.date, day.latest], () => heading(longDate(day.date), dayControls('travel', day)));
    scrubber.hidden = changes.hidden = !stops.length;
    if (!stops.length) return paint(chart, null, () => emptyDay('travel', day));
    drawStatus();
    await drawPast();
  };
}

async function readMemory(day, asOf) {
  const [drawn, facts] = await Promise.all([readTimeline(day, asOf), list('facts', {...within(day), as_of: asOf})]);
  return {...drawn, facts};
}

// withLateness adds to each arrival how many events were known with it, how far they reached, and which came late.
function withLateness(arrivals) {
  let known = 0, reach = -Infinity;
  return arrivals.map(arrival => {
    const late = arrival.sources.map(source => ({...source, by: reach - Date.parse(source.first)})).filter(source => source.by > lateAfter);
    for (const source of arrival.sources) [known, reach] = [known + source.events, Math.max(reach, Date.parse(source.last))];
    return {...arrival, known, reach, late};
  });
}

const sayLate = stop => stop.late.map(source => `${source.source} sent ${count(source.events, 'event')}, up to ${duration(source.by)} behind`).join('; ');

function lateList(stops, at, zone, move) {
  const late = stops.map((stop, i) => ({stop, i})).filter(({stop}) => stop.late.length);
  if (!late.length) return h('p.muted', 'This day’s evidence arrived in order, to within half an hour.');
  return h('div.card.list', some(late, ({stop, i}) => h('button.line', {type: 'button', 'data-key': `stop ${i}`, title: 'Go to just before it arrived', onclick: () => move(i - 1)},
    h('time', {title: 'How far the evidence had reached'}, zone.clock(stops[i - 1].reach)), h('span', sayLate(stop), i > at && badge('not yet arrived', 'warn'))), 20));
}

// compare leaves out the scenes that had yet to happen at reach: they are news, not revisions.
function compare(past, present, reach) {
  const now = new Map(present.map(scene => [scene.id, scene])), known = new Set(past.map(scene => scene.id));
  const gist = scene => JSON.stringify([scene.kind, scene.start, scene.end, scene.people, scene.sources, scene.summary]);
  const unknown = present.filter(scene => !known.has(scene.id));
  const differing = past.filter(scene => now.has(scene.id) && gist(scene) !== gist(now.get(scene.id))).map(scene => [scene, now.get(scene.id)]);
  const wentOn = ([then, later]) => then.kind === later.kind && then.start === later.start &&
    Date.parse(then.end) > reach - lateAfter && Date.parse(later.end) > reach;
  return {
    revised: differing.filter(pair => !wentOn(pair)),
    continued: differing.filter(wentOn),
    removed: past.filter(scene => !now.has(scene.id)),
    added: unknown.filter(scene => Date.parse(scene.start) <= reach),
    future: unknown.filter(scene => Date.parse(scene.start) > reach).length,
  };
}

function describeChanges({revised, continued, removed, added, future}, pastFacts, facts, asOf) {
  const known = new Map(pastFacts.map(fact => [fact.id, fact])), kept = new Set(facts.map(fact => fact.id));
  const factLine = (fact, word, tone) => h('p.line', h('span', h('bdi', fact.summary), badge(word, tone)));
  const lines = [
    ...added.map(scene => () => stretchLine(scene, null, badge('not yet known', 'good'))),
    ...revised.map(([then, now]) => () => stretchLine(then, asOf, badge('revised later', 'warn'), h('span.meta', `Now: ${revision(then, now)}`))),
    ...removed.map(scene => () => stretchLine(scene, asOf, badge('merged or removed later', 'bad'))),
    ...continued.map(([then, now]) => () => stretchLine(then, asOf, badge('went on'), h('span.meta', `Now: ${revision(then, now)}`))),
    ...facts.filter(fact => !known.has(fact.id)).map(fact => () => factLine(fact, 'fact learnt later', 'good')),
    ...facts.filter(fact => known.has(fact.id) && known.get(fact.id).valid_to !== fact.valid_to).map(fact => () => factLine(fact, 'fact revised later', 'warn')),
    ...pastFacts.filter(fact => !kept.has(fact.id)).map(fact => () => factLine(fact, 'fact no longer held that day', 'bad')),
  ];
  return h('div.card.list', some(lines, render => render(), 50),
    h('p.line.muted', !lines.length && 'Nothing that was known then has changed. ', future > 0 && `${count(future, 'more scene')} had yet to happen.`));
}

function revision(then, now) {
  if (then.summary !== now.summary) return now.summary;
  const joined = now.sources.filter(source => !then.sources.includes(source));
  return joined.length ? `also seen by ${joined.join(', ')}` : `${now.start.slice(11, 19)} to ${now.end.slice(11, 19)}, seen by ${now.sources.join(', ')}`;
}
