// Scenes and episodes: as a line of a list, and in detail in the panel.

import {isOwner, list, read} from './api.js';
import {badge, button, disclosure, h, later, pairs, section, some} from './dom.js';
import {cited, eventPages} from './evidence.js';
import {correctScene} from './feedback.js';
import {forget} from './forget.js';
import {capital, clockOf, dateOf, distance, duration, number} from './format.js';
import {openPanel} from './panel.js';
import {address, placeName} from './places.js';
import {hasRoute, sketch} from './sketch.js';

const hues = {
  travel: ['drive', 'walk', 'ride', 'transit', 'charging'],
  home: ['activity'],
  sleep: ['sleep'],
  workout: ['workout'],
  talk: ['call', 'conversation', 'moment'],
  appointment: ['appointment'],
};

// hueOf gives related kinds one colour. New kinds are plain.
export const hueOf = kind => Object.keys(hues).find(hue => hues[hue].includes(kind)) ?? 'plain';

export const isEpisode = stretch => 'scenes' in stretch;

const trips = ['walk', 'ride', 'drive', 'transit'];
// Under this mode_confidence a trip's kind is only a guess.
const sureMode = 0.8;

const isGuess = stretch => trips.includes(stretch.kind) && !(stretch.mode_confidence >= sureMode);

// kindOf is what to call a stretch, claiming no mode that is only a guess.
export const kindOf = stretch => isGuess(stretch) ? 'trip' : stretch.activity ?? stretch.kind;

export function stretchLine(stretch, asOf, ...more) {
  return h('button.line', {type: 'button', 'data-hue': hueOf(stretch.kind), 'data-key': `line ${stretch.id}`, onclick: () => openStretch(stretch, asOf)},
    h('time', clockOf(stretch.start)), h('i.dot'),
    h('span', h('bdi', stretch.summary), stretch.open && badge('under way', 'good'), stretch.inferred && badge('inferred', 'warn'), stretch.conflicts && badge('conflict', 'warn'), more));
}

export const openStretch = (stretch, asOf) => openById(isEpisode(stretch) ? 'episodes' : 'scenes', stretch.id, asOf);

export function openById(route, id, asOf) {
  const load = async query => {
    const {items: [stretch]} = await read(route, {id, as_of: asOf, ...query});
    if (!stretch) throw new Error('This is no longer in memory: it has been merged into another, or forgotten.');
    return stretch;
  };
  const forgetIt = () => forget(route === 'scenes' ? 'this scene' : 'this episode', load({members: true}).then(stretch => ({events: stretch.members})));

  openPanel(load, stretch => h('article', {'data-hue': hueOf(stretch.kind)},
    h('p.kicker', h('i.dot'), capital(kindOf(stretch)), isEpisode(stretch) && ' episode', stretch.open && badge('under way', 'good'),
      stretch.inferred && badge('inferred', 'warn'), asOf && badge('as known then', 'warn')),
    h('h1', {dir: 'auto'}, stretch.title ?? stretch.summary),
    h('p.muted', `${dateOf(stretch.start)}, ${clockOf(stretch.start)} to ${clockOf(stretch.end)} · ${duration(Date.parse(stretch.end) - Date.parse(stretch.start))}`),
    isEpisode(stretch) ? episodeDetails(stretch, asOf) : sceneDetails(stretch, asOf),
    !asOf && !holdsNothing(stretch) && h('div.actions',
      !isEpisode(stretch) && button('Correct…', () => correctScene(stretch)),
      isOwner() && button('Forget…', forgetIt, {class: 'danger'}))));
}

const holdsNothing = stretch => stretch.figures?.events === 0;

function placePairs({place, origin}) {
  const say = end => end && (end.name ? [end.name, address(end)].filter(Boolean).join(', ') : capital(address(end) ?? placeName(end)));
  return [['From', say(origin)], [origin ? 'To' : 'Place', say(place)]];
}

function episodeDetails(episode, asOf) {
  // The range is half-open, and the last scene may be an instant.
  const scenes = list('scenes', {from: episode.start, to: new Date(Date.parse(episode.end) + 1000).toISOString(), as_of: asOf});
  return [
    h('p', {dir: 'auto'}, episode.summary),
    pairs([['People', episode.people.map(capital).join(', ')], ...placePairs({place: episode.place}), ['Keywords', episode.keywords?.join(', ')]]),
    section('Scenes', later(scenes.then(all => some(all.filter(scene => episode.scenes.includes(scene.id)), scene => stretchLine(scene, asOf))))),
  ];
}

function sceneDetails(scene, asOf) {
  const figure = (name, say) => scene.figures[name] && say(scene.figures[name]);
  const percent = share => `${Math.round(share * 100)}%`;
  return [
    scene.inferred && h('p.muted', 'Nothing saw this trip. It took place at some time between these two.'),
    hasRoute(scene) && sketch(scene, asOf),
    pairs([
      ...placePairs(scene),
      ['Mode', trips.includes(scene.kind) && `${capital(scene.activity ?? scene.kind)}, ${percent(scene.mode_confidence ?? 0)} sure${isGuess(scene) ? ': only a guess' : ''}`],
      ['Distance', figure('distance_m', metres => distance(metres) + (scene.inferred ? ' in a straight line' : ''))],
      ['Top speed', figure('max_speed_mps', speed => `${Math.round(speed * 3.6)} km/h`)],
      ['Steps', figure('steps', number)],
      ['Heart rate', figure('mean_heart_rate_bpm', rate => `${Math.round(rate)} bpm`)],
      ['Energy', figure('energy_kcal', energy => `${Math.round(energy)} kcal`)],
      ['Asleep', figure('asleep_s', seconds => duration(seconds * 1000))],
      ['Charged', figure('charged_percent', charged => `${number(charged)}%`)],
      ['Room', scene.room],
      ['Confidence', percent(scene.confidence)],
    ]),
    scene.why && section('Why it is one scene', h('p', scene.why)),
    scene.conflicts && section('Conflicts', some(scene.conflicts, conflict => h('div.reason',
      h('p', badge(conflict.about, 'warn'), `Believed ${conflict.believed} over ${conflict.rejected}: ${conflict.reason}`),
      conflict.evidence?.map(ref => cited(ref, asOf))), 10)),
    scene.links && section('Links', some(scene.links, link => h('div.reason',
      disclosure(h('span', badge(link.relation), link.reason), async () => cited(link.event, asOf))), 10)),
    holdsNothing(scene) ? h('p.muted', 'It holds no events, so there is nothing here to correct or forget. It follows from the scenes before and after it.') :
    section(`Evidence · ${number(scene.figures.events)}`, scene.sources.map(source =>
      disclosure(source, () => eventPages(`scenes/${encodeURIComponent(scene.id)}/evidence`, {source, as_of: asOf})))),
  ];
}
