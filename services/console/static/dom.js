// Elements are only ever built here, from nodes and strings, so a string is always text.

function build(node, attributes, children) {
  if (attributes?.constructor !== Object) {
    [attributes, children] = [{}, [attributes, children]];
  }
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (name === 'style') Object.assign(node.style, value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? '' : value);
  }
  node.append(...present(children));
  return node;
}

// Children may be nested, or left out with &&.
const present = children => children.flat(Infinity).filter(Boolean);

// h('p.muted', {title: 'optional attributes'}, ...children) makes an element.
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = build(document.createElement(tag), attributes, children);
  node.classList.add(...classes);
  return node;
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

// fill replaces a node's children. The focus follows data-key, so a live update does not take it away.
export function fill(node, ...children) {
  const key = node.contains(document.activeElement) && document.activeElement.dataset.key;
  node.replaceChildren(...present(children));
  if (key) node.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({preventScroll: true});
}

const painted = new WeakMap();

// paint is fill, unless the node already shows this data.
export function paint(node, data, render) {
  const state = JSON.stringify(data);
  if (painted.get(node) === state) return;
  painted.set(node, state);
  fill(node, render());
}

export const button = (label, onclick, attributes = {}) => h('button', {type: 'button', onclick, ...attributes}, label);

export const field = (label, control) => h('label.field', h('span', label), control);

export const section = (title, ...children) => h('section', h('h2', title), children);

export const badge = (text, tone) => h('span.badge', {'data-tone': tone}, text);

export const problem = error => h('p.problem', {role: 'alert'}, error.message);

export const empty = (title, ...advice) => h('div.empty', h('strong', title), h('p', {}, advice));

export const heading = (title, ...controls) => h('div.heading', h('h1', title), h('div.controls', {}, controls));

// select takes options that are values, or pairs of a value and a label.
export function select(attributes, options, chosen) {
  return h('select', attributes, options.map(option => {
    const [value, label = value] = [option].flat();
    return h('option', {value, selected: value === chosen}, label);
  }));
}

// pairs lists the labels that have a value.
export function pairs(entries) {
  return h('dl.pairs', entries.filter(([, value]) => value).map(([label, value]) => h('div', h('dt', label), h('dd', value))));
}

// table aligns the columns whose heading starts with > to the right.
export function table(headings, rows) {
  const align = column => ({class: headings[column].startsWith('>') && 'number'});
  return h('div.table', h('table',
    h('thead', h('tr', headings.map((text, column) => h('th', align(column), text.replace(/^>/, ''))))),
    h('tbody', rows.map(row => h('tr', row.map((cell, column) => h('td', align(column), cell)))))));
}

// some renders a long list a page at a time.
export function some(items, render, size = 100) {
  if (items.length <= size) return items.map(render);
  const more = button(`Show more (${(items.length - size).toLocaleString('en')} left)`, () => {
    const next = present([some(items.slice(size), render, size)]);
    more.replaceWith(...next);
    (next[0].querySelector('a, button, summary') ?? next[0]).focus();
  }, {class: 'quiet more'});
  return [items.slice(0, size).map(render), more];
}

// later stands in for content that is on its way, or for the reason why it did not come.
export function later(promise) {
  const node = h('div', {'aria-busy': 'true'});
  promise.catch(problem).then(content => {
    node.removeAttribute('aria-busy');
    fill(node, content);
  });
  return node;
}

// disclosure loads its content when it is first opened.
export function disclosure(summary, load) {
  const node = h('details', h('summary', {}, summary));
  node.addEventListener('toggle', () => node.append(later(load())), {once: true});
  return node;
}

// form calls submit with its values, one submission at a time, and shows a failure.
export function form(className, submit, ...children) {
  const failure = h('div.failure');
  const node = h('form', {class: className}, children, failure);
  node.addEventListener('submit', async event => {
    event.preventDefault();
    if (node.ariaBusy) return;
    node.ariaBusy = 'true';
    fill(failure);
    await submit(Object.fromEntries(new FormData(node))).catch(error => fill(failure, problem(error)));
    node.ariaBusy = null;
  });
  return node;
}

// modal shows a dialog. render is given the function that closes it.
export function modal(title, render) {
  const node = h('dialog', {'aria-label': title, onclose: () => node.remove()});
  fill(node, h('h1', title), render(() => node.close()));
  document.body.append(node);
  node.showModal();
}

// singly runs one call of work at a time. Calls made meanwhile become one more, after it.
export function singly(work) {
  let running, again;
  return () => {
    again = true;
    return running ??= (async () => {
      while (again) {
        again = false;
        await work();
      }
    })().finally(() => { running = null; });
  };
}
