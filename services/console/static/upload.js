// Importing files, with progress.

import {address, authorization, changed, route, scope} from './api.js';
import {badge, field, fill, form, h, problem, select, some} from './dom.js';
import {count, number} from './format.js';

// The reports outlive the view, which is mounted anew when an upload creates the first household.
const reports = h('div.reports', {'aria-live': 'polite'});
addEventListener('signedout', () => fill(reports));

export function uploadForm() {
  const files = h('input', {type: 'file', multiple: true, required: true, 'aria-label': 'Files'});
  const input = (name, attributes) => h('input', {name, autocomplete: 'off', autocapitalize: 'none', ...attributes});
  return form('card inline', async ({household, ...options}) => {
    fill(reports);
    for (const file of [...files.files]) {
      const bar = h('progress'), status = h('span.meta'), report = reports.appendChild(h('div', h('strong', file.name), status, bar));
      const query = Object.fromEntries(Object.entries({...options, name: file.name}).filter(([, value]) => value));
      await send(address(route('import', household), query), file, (text, share) => { [status.textContent, bar.value] = [text, share]; })
        .then(last => fill(report, some(last.files ?? [], describeFile, 10), last.error && problem({message: last.error})))
        .catch(error => fill(report, h('strong', file.name), problem(error)));
    }
    changed();
  },
  h('p.muted', 'Exports from phones, watches, cars and homes, or a zip of them. The format is detected, and nothing is added twice.'), files,
  field('Household', input('household', {value: scope.household || 'home', required: true})),
  field('Person', input('person', {placeholder: 'optional'})),
  field('Seen by', select({name: 'visibility'}, [['household', 'the household'], ['private', 'that person only']])),
  field('Time zone', input('tz', {placeholder: 'the household’s'})),
  h('button.primary', 'Import'), reports);
}

// send resolves to the reply's last line. It does not use fetch, which cannot tell how much has been sent.
function send(url, file, progress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    const lastLine = () => {
      const text = request.responseText, end = text.lastIndexOf('\n');
      try {
        return JSON.parse(text.slice(text.lastIndexOf('\n', end - 1) + 1, end));
      } catch {
        return {};
      }
    };
    request.upload.onprogress = event => progress('Sending', event.loaded / (event.total || 1));
    request.onprogress = () => {
      const line = lastLine();
      if (line.total) progress(`Reading: ${count(line.events, 'event')}`, line.done / line.total);
    };
    request.onloadend = () => {
      const line = lastLine();
      if (line.files || line.error) resolve(line);
      else reject(new Error(line.detail ?? 'The connection was lost. Upload the file again: nothing is added twice.'));
    };
    request.open('POST', url);
    request.setRequestHeader('Authorization', authorization());
    request.send(file);
  });
}

function describeFile(file) {
  const total = Object.values(file.events).reduce((sum, n) => sum + n, 0);
  const notes = [
    ...Object.entries(file.events).map(([type, n]) => `${number(n)} ${type}`),
    ...(file.skipped ?? []).map(skipped => `${number(skipped.count)} skipped: ${skipped.reason}`),
    ...(file.damage ?? []).map(damage => damage.line ? `Line ${damage.line}: ${damage.reason}` : damage.reason),
    ...file.notes ?? [], file.ignored,
  ];
  return h('div', h('strong', file.path), file.format && badge(`${file.format}: ${count(total, 'event')}`, total > 0 && 'good'),
    file.damaged > 0 && badge(`${number(file.damaged)} damaged`, 'warn'),
    h('ul.meta', notes.filter(Boolean).map(note => h('li', note))), file.error && problem({message: file.error}));
}
