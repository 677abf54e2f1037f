// The shell: signing in, choosing a view, and keeping it up to date.
//
// A view is a function of its root element and the address's parameters. It returns a function that
// reads and draws, which the shell calls at first and whenever memory may have changed.

import {call, hasSession, isOwner, read, route, scope, signIn, signOut} from './api.js';
import {button, empty, fill, h, paint, select, singly} from './dom.js';
import {emptyHousehold} from './dates.js';
import {closePanel, refreshPanel} from './panel.js';
import ask from './views/ask.js';
import day from './views/day.js';
import devices from './views/devices.js';
import entities from './views/entities.js';
import signInForm from './views/signin.js';
import strategies from './views/strategies.js';
import travel from './views/travel.js';

const pollEvery = 1500, longestPause = 15_000;

// Hiding a view is a courtesy. The server refuses what a role may not do.
const views = {
  day: {title: 'Day', mount: day},
  travel: {title: 'Time travel', mount: travel},
  entities: {title: 'Entities', mount: entities},
  ask: {title: 'Ask', mount: ask},
  devices: {title: 'Devices', mount: devices, always: true},
  strategies: {title: 'Strategies', mount: strategies, forOwner: true},
};

const [top, trouble, root] = ['top', 'trouble', 'view'].map(id => document.getElementById(id));
let current, households = [], people = [];

const mayRead = () => ['owner', 'assistant'].includes(scope.token.role);
const offered = () => Object.entries(views).filter(([, view]) => mayRead() && (isOwner() || !view.forOwner));

function drawTop() {
  const choose = (name, label, options) => select({'aria-label': label, 'data-key': name, onchange: event => {
    Object.assign(scope, {viewer: '', [name]: event.target.value});
    sessionStorage.setItem('weft.household', scope.household);
    show();
  }}, options, scope[name]);

  paint(top, [scope, current?.name, households, people], () => [
    h('span.brand', h('img', {src: 'icon.svg', alt: ''}), 'Weft'),
    scope.token && [
      h('nav', {'aria-label': 'Views'}, offered().map(([name, {title}]) =>
        h('a', {href: `#/${name}`, 'aria-current': name === current?.name && 'page', 'data-key': name}, title))),
      h('div.who',
        households.length > 1 ? choose('household', 'Household', households) : h('span.muted', scope.household),
        people.length > 0 && choose('viewer', 'Whose view', [['', 'Shared memory'], ...people.map(person => [person, `As ${person} sees it`])]),
        button('Sign out', signOut, {class: 'quiet', title: `Signed in as ${scope.token.name} (${scope.token.role})`})),
    ],
  ]);
}

function show() {
  const [path, query] = location.hash.slice(2).split('?');
  const name = offered().some(([name]) => name === path) ? path : 'day';
  const view = views[name], node = h('div', {'data-view': name});
  // Within a view, the old page stays until the new one is drawn, and hands over the focus.
  const attach = () => node.isConnected || fill(root, node);
  closePanel();
  let draw = async () => {};
  if (!mayRead()) {
    fill(node, empty(`A token of the role ${scope.token.role} cannot read memory`, 'Sign out, and sign in with an owner’s or an assistant’s token.'));
  } else if (!scope.household && !view.always) {
    fill(node, emptyHousehold());
  } else {
    draw = view.mount(node, new URLSearchParams(query));
  }
  if (name !== current?.name) attach();
  current = {name, draw, attach, always: view.always};
  document.title = `${view.title} · Weft`;
  drawTop();
  update();
}

async function findHouseholds() {
  households = (await call('GET', 'v1/households')).items.map(item => item.household);
  if (households.includes(scope.household)) return false;
  const before = scope.household;
  scope.household = households.find(name => name === sessionStorage.getItem('weft.household')) ?? households[0] ?? '';
  return scope.household !== before;
}

async function redraw(view) {
  if (!scope.household && await findHouseholds()) return show();
  const position = scope.household && (await call('GET', route('position'))).position;
  if (position === view.position && !view.always) return;
  await Promise.all([view.draw(), refreshPanel()]);
  if (view === current) view.attach();
  if (position && position !== view.position && isOwner()) {
    people = [...new Set((await read('devices', {viewer: '*'})).items.flatMap(device => device.people))].sort();
  }
  view.position = position;
  drawTop();
}

const update = singly(async () => {
  const view = current;
  if (!view) return;
  try {
    if (mayRead()) await redraw(view);
    trouble.hidden = true;
  } catch (error) {
    trouble.textContent = `${error.message} Trying again…`;
    trouble.hidden = view !== current;
  }
  if (view === current) view.attach();
});

function showSignIn(failure) {
  Object.assign(scope, {token: null, household: '', viewer: ''});
  [current, people, trouble.hidden] = [null, [], true];
  closePanel();
  document.querySelector('dialog')?.close();
  drawTop();
  fill(root, signInForm(start, failure));
}

async function start() {
  const code = new URLSearchParams(location.hash.slice(1)).get('code');
  try {
    if (code) {
      history.replaceState(null, '', location.pathname);
      // A link that is opened twice is no reason to turn away a browser that is signed in.
      await signIn({code}).catch(error => { if (!hasSession()) throw error; });
    }
    if (!hasSession()) return showSignIn();
    scope.token = await call('GET', 'v1/token');
    [scope.viewer, people] = ['', []];
    await findHouseholds();
    show();
  } catch (error) {
    showSignIn(error);
  }
}

addEventListener('hashchange', () => scope.token && !location.hash.startsWith('#code=') ? show() : start());
// Tabs share one session, so another tab may have signed out, or in as someone else.
addEventListener('storage', () => location.reload());
addEventListener('signedout', () => showSignIn());
addEventListener('changed', async () => {
  if (!scope.token) return;
  if (await findHouseholds().catch(() => false)) show();
  else update();
});

await start();
for (let took = 0; ;) {
  // The longer a redraw takes, the longer the pause, so that an open page cannot keep the server busy.
  await new Promise(resolve => setTimeout(resolve, Math.min(Math.max(pollEvery, 3 * took), longestPause)));
  const began = performance.now();
  if (!document.hidden) await update();
  took = performance.now() - began;
}
