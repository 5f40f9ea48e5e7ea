// A node in the middle, and its neighbours in a column on either side.

/** @import {Link, NodeId} from './api.js' */
import {addressOf, svg} from './dom.js';

const width = 660;
const box = {width: 196, height: 36};
const rowHeight = 44;

/**
 * Contrail's names differ at the end.
 * @param {string} text
 */
function tail(text) {
  const characters = [...text];
  return characters.length > 25 ? `…${characters.slice(-24).join('')}` : text;
}

/** @type {(node: NodeId, x: number, y: number, hint: string) => SVGElement} */
const nodeBox = (node, x, y, hint) => svg('g', {transform: `translate(${x} ${y})`},
  svg('title', {}, `${node.type}:${node.name}${hint}`),
  svg('rect', {x: `${-box.width / 2}`, y: `${-box.height / 2}`, width: `${box.width}`, height: `${box.height}`, rx: '5'}),
  svg('text', {y: '-3', class: 'faint'}, tail(node.type)),
  svg('text', {y: '12'}, tail(node.name)));

/** @type {(centre: NodeId, links: Link[]) => SVGElement} */
export function drawing(centre, links) {
  const half = Math.ceil(links.length / 2);
  const height = Math.max(half, 1) * rowHeight;
  const neighbours = [links.slice(0, half), links.slice(half)].flatMap((column, isRight) => column.flatMap((link, row) => {
    const side = isRight ? 1 : -1;
    const x = side * (width - box.width - 4) / 2;
    const y = (row - (column.length - 1) / 2) * rowHeight;
    const [from, to] = [side * box.width / 2, x - side * box.width / 2];
    const hint = `\n${link.type}${link.local ? ' (local)' : ''}${link.data === null ? '' : ` ${JSON.stringify(link.data)}`}`;
    return [svg('path', {d: `M${from} 0C${to} 0 ${from} ${y} ${to} ${y}`, class: link.local ? 'local' : ''}),
      svg('a', {href: addressOf(link.peer)}, nodeBox(link.peer, x, y, hint))];
  }));
  return svg('svg', {'viewBox': `${-width / 2} ${-height / 2} ${width} ${height}`, 'role': 'group', 'aria-label': 'Neighbours'},
    ...neighbours, svg('g', {class: 'centre'}, nodeBox(centre, 0, 0, '')));
}
