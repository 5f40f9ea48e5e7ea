// Everything on the page is built through these, and they set only text and attributes: never markup.

/** @import {NodeId, Page} from './api.js' */
/** @typedef {Node | string} Child */

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes?: Record<string, string>, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Record<string, string>, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Leaves equal content alone, so that a refresh takes neither the selection nor the focus.
 * @type {(place: Element, ...children: Child[]) => void}
 */
export function show(place, ...children) {
  const fresh = /** @type {Element} */ (place.cloneNode());
  fresh.append(...children);
  if (!fresh.isEqualNode(place)) place.replaceChildren(...fresh.childNodes);
}

/** @type {(label: string, onClick: ?() => void, attributes?: Record<string, string>) => HTMLElement} */
export function button(label, onClick, attributes = {}) {
  const made = html('button', onClick ? attributes : {disabled: ''}, label);
  if (onClick) made.addEventListener('click', onClick);
  return made;
}

/** @param {number} count */
export const grouped = count => count.toLocaleString('en');
/** @param {Child[]} children */
export const faint = (...children) => html('span', {class: 'faint'}, ...children);
/** @param {string} state */
export const badge = state => html('span', {class: `badge ${state}`}, state);
/** The subgraph that the address confines the page to, or else an empty string. */
export const chosenSubgraph = () => new URLSearchParams(location.hash.slice(1)).get('subgraph') ?? '';
/** @type {(node: ?NodeId, subgraph?: string) => string} */
export const addressOf = (node, subgraph = chosenSubgraph()) =>
  `#${new URLSearchParams({...node && {type: node.type, name: node.name}, ...subgraph && {subgraph}})}`;
/** @param {NodeId} node */
export const linkTo = node => html('a', {href: addressOf(node)}, faint(`${node.type}:`), node.name);

/** @type {(rows: (Child | number)[][], headings?: string[]) => HTMLElement} */
export function table(rows, headings = []) {
  /** @param {Child | number} cell */
  const td = cell => typeof cell === 'number' ? html('td', {class: 'number'}, grouped(cell)) : html('td', {}, cell);
  /** @type {(heading: string, column: number) => HTMLElement} */
  const th = (heading, column) => html('th', typeof rows[0]?.[column] === 'number' ? {class: 'number'} : {}, heading);
  return html('table', {}, html('tr', {}, ...headings.map(th)),
    ...rows.map(row => html('tr', {}, ...row.map(td))));
}

/**
 * A list of types with their counts, of which one may be chosen.
 * @type {(counts: Record<string, number>, chosen: string, choose: (type: string) => void) => HTMLElement}
 */
export const typeTable = (counts, chosen, choose) => table(Object.entries(counts).map(([type, count]) =>
  [button(type, () => choose(type === chosen ? '' : type), {'aria-pressed': `${type === chosen}`}), count]));

/** Shows one page of a list at a time, so that the document stays small however long the list is. */
export class Pager {
  /** @type {string[]} The cursors of the pages that led here. */
  #trail = [];
  #asked = 0;

  /**
   * @param {Element} place
   * @param {number} size
   * @param {(query: Record<string, string>) => Promise<Page & {content: Child[]}>} load
   */
  constructor(place, size, load) {
    this.place = place;
    this.size = size;
    this.load = load;
  }

  restart() {
    return this.#turnTo([]);
  }

  async refresh() {
    const turn = ++this.#asked;
    const content = await this.load({after: this.#trail.at(-1) ?? '', limit: `${this.size}`}).then(
      page => [...this.#controls(page), ...page.content], error => [html('p', {class: 'faint'}, error.message)]);
    if (turn === this.#asked) show(this.place, ...content);  // A slow answer must not replace a newer one.
  }

  /** @param {string[]} trail */
  #turnTo(trail) {
    this.#trail = trail;
    return this.refresh();
  }

  /** @param {Page} page */
  #controls({total, next}) {
    if (next === null && this.#trail.length === 0) return [];
    const first = this.#trail.length * this.size;
    return [html('div', {'class': 'pager', 'data-next': next ?? ''},
      faint(`${grouped(first + 1)}–${grouped(Math.min(first + this.size, total))} of ${grouped(total)}`),
      button('Back', first > 0 ? () => this.#turnTo(this.#trail.slice(0, -1)) : null),
      button('Next', next === null ? null : () => this.#turnTo([...this.#trail, next])))];
  }
}
