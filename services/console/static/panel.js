// The panel beside a view, which shows one thing in detail.

import {button, fill, h, paint, problem} from './dom.js';

const panel = document.getElementById('panel');
let shown;

// openPanel calls load now and whenever memory changes. It gives the data, and render draws it.
export async function openPanel(load, render) {
  const opener = panel.contains(document.activeElement) ? shown?.opener : document.activeElement;
  const body = h('div', {'aria-busy': 'true'});
  shown = {load, render, body, opener};
  fill(panel, button('×', closePanel, {class: 'quiet close', 'aria-label': 'Close'}), body);
  panel.hidden = false;
  panel.scrollTop = 0;
  panel.focus({preventScroll: true});
  await refreshPanel();
}

export async function refreshPanel() {
  if (!shown) return;
  const {load, render, body} = shown;
  try {
    const data = await load();
    if (shown?.body !== body) return;
    // A scene that is still growing is redrawn often, and must not snap shut on its reader.
    const opened = new Set([...body.querySelectorAll('[open] > summary')].map(summary => summary.textContent));
    paint(body, data, () => render(data));
    for (const summary of body.querySelectorAll('summary')) summary.parentNode.open ||= opened.has(summary.textContent);
    select(data);
  } catch (error) {
    paint(body, error.message, () => problem(error));
  }
  body.removeAttribute('aria-busy');
}

export function closePanel() {
  if (!shown) return;
  const {opener} = shown, hadFocus = panel.contains(document.activeElement);
  [shown, panel.hidden] = [null, true];
  fill(panel);
  select(null);
  // The opener may have been redrawn meanwhile.
  if (hadFocus) (document.querySelector(`[data-key="${CSS.escape(opener?.dataset.key)}"]`) ?? opener)?.focus();
}

// selected is what the panel shows, which a timeline marks.
export let selected = null;

function select(data) {
  selected = data;
  document.querySelector('.timeline')?.dispatchEvent(new Event('selected'));
}

addEventListener('keydown', event => {
  if (event.key === 'Escape' && !document.querySelector('dialog')) closePanel();
});
