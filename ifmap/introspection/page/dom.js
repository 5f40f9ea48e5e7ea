// Everything on the page is built through these, and they set only text and attributes: never markup.

import {grouped, timeOfDay} from './words.js';

/** @typedef {Element | string} Child An empty string stands for nothing. */
/** @typedef {Record<string, string>} Attributes */

/**
 * @template {Element} Made
 * @param {Made} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children.filter(Boolean));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** @param {string} id */
export const byId = id => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = id => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Without `onClick` it only looks disabled, since one that really is drops the focus.
 * @type {(label: string, onClick: ?(event: Event) => void, attributes?: Attributes) => HTMLElement}
 */
export function button(label, onClick, attributes = {}) {
  const made = html('button', {'type': 'button', 'aria-disabled': `${!onClick}`, ...attributes}, label);
  made.onclick = onClick;
  return made;
}

/** @param {Child[]} children */
export const paragraph = (...children) => html('p', {}, ...children);
/** @param {Child[]} children */
export const faint = (...children) => html('span', {class: 'faint'}, ...children);
/** @param {Child[]} children */
export const strong = (...children) => html('strong', {}, ...children);
/** @type {(state: string, words?: string) => HTMLElement} */
export const badge = (state, words = state) => html('span', {class: `badge ${state}`}, words);
/** @param {string} time */
export const clock = time =>
  html('time', {class: 'tight faint', title: time}, `${time.slice(5, 10)} ${timeOfDay(time)}`);
/** @param {?string} url */
export const host = url => url?.replace('https://', '') ?? '';

/**
 * `columns` gives each heading the classes of its cells; page.css explains them. A row's key says which row
 * it is, so that it keeps the focus and the selection when others come and go.
 * @typedef {{key: string, cells: (Child | number)[]}} Row
 * @type {(columns: Record<string, string>, rows: Row[]) => HTMLElement}
 */
export function table(columns, rows) {
  const headings = Object.keys(columns);
  /** @type {(cell: Child | number, column: number) => HTMLElement} */
  const td = (cell, column) =>
    html('td', {'class': columns[headings[column]], 'data-label': headings[column]},
      typeof cell === 'number' ? grouped(cell) : cell);
  return html('table', {class: headings.length > 3 ? 'stacks' : ''},
    html('thead', {}, html('tr', {}, ...headings.map(each => html('th', {class: columns[each]}, each)))),
    html('tbody', {}, ...rows.map(({key, cells}) => html('tr', {'data-key': key}, ...cells.map(td)))));
}

/**
 * Takes the eye and the keyboard to an element, which may be out of sight.
 * @param {HTMLElement} element
 */
export function reveal(element) {
  element.tabIndex = -1;
  element.focus({preventScroll: true});
  const {top} = element.getBoundingClientRect();
  const isWellInSight = top >= byId('top').offsetHeight && top < window.innerHeight / 2;
  if (!isWellInSight) element.scrollIntoView();
}

/**
 * For a list that is beside its filter on a wide screen, and may be far from it on a narrow one.
 * @param {HTMLElement} element
 */
export function revealIfUnseen(element) {
  const {top} = element.getBoundingClientRect();
  if (top < byId('top').offsetHeight || top > window.innerHeight - 100) reveal(element);
}

/**
 * Calls back when the typing pauses, since a search of a large graph is work for the client.
 * @type {(box: HTMLInputElement, callback: () => void) => void}
 */
export function afterTyping(box, callback) {
  let timer = 0;
  box.addEventListener('input', () => {
    clearTimeout(timer);
    timer = window.setTimeout(callback, 150);
  });
}
