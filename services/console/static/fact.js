// A fact in the panel: its sources, and the ways to correct or forget it.

import {isOwner, read} from './api.js';
import {button, h, pairs, section} from './dom.js';
import {cited} from './evidence.js';
import {correctFact} from './feedback.js';
import {forget} from './forget.js';
import {capital, moment} from './format.js';
import {openPanel} from './panel.js';

export function openFact(id) {
  openPanel(async () => {
    const {items: [fact]} = await read('facts', {id});
    if (!fact) throw new Error('This fact is no longer in memory.');
    return fact;
  }, fact => h('article',
    h('p.kicker', `${capital(fact.kind)} fact`),
    h('h1', {dir: 'auto'}, fact.summary),
    pairs([
      ['Held from', moment(fact.valid_from)],
      ['Until', fact.valid_to ? moment(fact.valid_to) : 'still holds'],
      ['Known since', fact.known && moment(fact.known)],
      ['Confidence', `${Math.round(fact.confidence * 100)}%`],
    ]),
    fact.superseded_by && button('See what replaced it', () => openFact(fact.superseded_by)),
    section('Sources', fact.evidence.map(ref => cited(ref))),
    h('div.actions',
      button('Correct…', () => correctFact(fact)),
      isOwner() && button('Forget…', () => forget('the sources of this fact', {events: fact.evidence}), {class: 'danger'}))));
}
