// A node in the middle, and its neighbours in a column on either side.

/** @import {Link, NodeId} from './api.js' */
import {addressOf, labelOf} from './address.js';
import {svg} from './dom.js';

/** In pixels, as in page.css. The drawing is never scaled, or its text would be too. */
const width = 660;
const box = {width: 204, height: 38};
const rowHeight = 44;

/**
 * Contrail's names differ in their last part. If even that is too long, both of its ends stay, because a UUID
 * is known by its start.
 * @param {string} text
 */
function shortened(text) {
  const characters = [...text];
  if (characters.length <= 26) return text;
  const last = characters.slice(characters.lastIndexOf(':') + 1);
  if (last.length <= 25) return `…${characters.slice(-25).join('')}`;
  const lead = last.length < characters.length ? '…:' : '';
  return `${lead}${last.slice(0, 13).join('')}…${last.slice(-10).join('')}`;
}

/** @type {(node: NodeId, x: number, y: number, hint: string) => SVGElement} */
const nodeBox = (node, x, y, hint) => svg('g', {transform: `translate(${x} ${y})`},
  svg('title', {}, `${labelOf(node)}${hint}`),
  svg('rect', {x: `${-box.width / 2}`, y: `${-box.height / 2}`, width: `${box.width}`,
    height: `${box.height}`, rx: '5'}),
  svg('text', {y: '-3', class: 'faint'}, shortened(node.type)),
  svg('text', {y: '12'}, shortened(node.name)));

/** @type {(links: Link[], side: -1 | 1, subgraph: string) => SVGElement[]} */
const column = (links, side, subgraph) => links.flatMap(({type, local, data, peer}, row) => {
  const x = side * (width - box.width - 4) / 2;
  const y = (row - (links.length - 1) / 2) * rowHeight;
  const [from, to] = [side * box.width / 2, x - side * box.width / 2];
  const hint = `\n${type}${local ? ' (local)' : ''}${data === null ? '' : ` ${JSON.stringify(data)}`}`;
  return [svg('path', {d: `M${from} 0C${to} 0 ${from} ${y} ${to} ${y}`, class: local ? 'local' : ''}),
    svg('a', {href: addressOf(peer, subgraph)}, nodeBox(peer, x, y, hint))];
});

/** @type {(centre: NodeId, links: Link[], subgraph: string) => SVGElement} */
export function drawing(centre, links, subgraph) {
  const half = Math.ceil(links.length / 2);
  const height = Math.max(half, 1) * rowHeight;
  return svg('svg', {'viewBox': `${-width / 2} ${-height / 2} ${width} ${height}`, 'width': `${width}`,
    'role': 'group', 'aria-label': 'Neighbours'},
  ...column(links.slice(0, half), -1, subgraph), ...column(links.slice(half), 1, subgraph),
  svg('g', {class: 'centre'}, nodeBox(centre, 0, 0, '')));
}
