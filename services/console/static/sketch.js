// A route as a line, north up. There is no map, since its tiles would tell another host where people went.

import {read} from './api.js';
import {later, svg} from './dom.js';

const width = 200, height = 110, margin = 12;

const drawn = new Map();
const maxKept = 200;

export const hasRoute = scene => scene.figures?.distance_m > 0 && !scene.inferred;

export function sketch(scene, asOf) {
  const key = JSON.stringify([scene, asOf]);
  if (drawn.has(key)) return line(drawn.get(key));
  return later(read(`scenes/${encodeURIComponent(scene.id)}/sketch`, {as_of: asOf}).then(({points}) => {
    if (drawn.size >= maxKept) drawn.clear();
    drawn.set(key, points);
    return line(points);
  }));
}

function line(points) {
  const frame = (...children) => svg('svg', {class: 'sketch', viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': 'A sketch of the route'}, children);
  if (points.length < 2) return frame(svg('text', {x: width / 2, y: height / 2}, 'No positions were recorded'));

  // Longitudes count from the first, the short way round, so that a route may cross the date line.
  const [lat0, lon0] = points[0];
  const xs = points.map(([, lon]) => ((lon - lon0 + 540) % 360 - 180) * Math.cos(lat0 * Math.PI / 180));
  const ys = points.map(([lat]) => -lat);
  const extent = values => Math.max(...values) - Math.min(...values) || 1e-9;
  const middle = values => (Math.max(...values) + Math.min(...values)) / 2;
  const scale = Math.min((width - 2 * margin) / extent(xs), (height - 2 * margin) / extent(ys));
  const [x0, y0] = [middle(xs), middle(ys)];
  const placed = xs.map((x, i) => [width / 2 + (x - x0) * scale, height / 2 + (ys[i] - y0) * scale]);
  const dot = (name, [cx, cy]) => svg('circle', {class: name, cx, cy, r: 3.5});
  return frame(svg('polyline', {points: placed.join(' ')}), dot('from', placed[0]), dot('to', placed.at(-1)));
}
