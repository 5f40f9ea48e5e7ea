// Brings a part of the document up to date by changing only what differs. To replace it instead would take
// the reader's focus, selection and unfolded details at every refresh.

/** @import {Child} from './dom.js' */

/**
 * What makes a node the same one in the next refresh. Nodes without a key are paired in order.
 * @param {Node} node
 */
function keyOf(node) {
  const key = node instanceof Element ? node.getAttribute('data-key') ?? node.getAttribute('href') : null;
  return `${node.nodeName} ${key ?? ''}`;
}

/**
 * From "for 9 s on cfg1" to "for 10 s on cfg1" only the 9 is replaced, so a selected "cfg1" stays selected.
 * @type {(text: Text, wanted: string) => void}
 */
function patchText(text, wanted) {
  const shown = text.data;
  if (shown === wanted) return;
  const shorter = Math.min(shown.length, wanted.length);
  let head = 0;
  while (head < shorter && shown[head] === wanted[head]) ++head;
  let tail = 0;
  while (head + tail < shorter && shown.at(-1 - tail) === wanted.at(-1 - tail)) ++tail;
  text.replaceData(head, shown.length - head - tail, wanted.slice(head, wanted.length - tail));
}

/** @type {(element: HTMLElement, wanted: HTMLElement) => void} */
function patchElement(element, wanted) {
  for (const name of new Set([...element.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === 'open' || value === element.getAttribute(name)) continue;  // What is unfolded stays so.
    if (value === null) element.removeAttribute(name);
    else if (name === 'style') element.style.cssText = value;  // The security policy forbids the attribute.
    else element.setAttribute(name, value);
  }
  element.onclick = wanted.onclick;
  patchChildren(element, [...wanted.childNodes]);
}

/** @type {(parent: Element, wanted: ChildNode[]) => void} */
function patchChildren(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const unused = new Map();
  for (const node of parent.childNodes) {
    const alike = unused.get(keyOf(node)) ?? [];
    alike.push(node);
    unused.set(keyOf(node), alike);
  }
  const children = wanted.map(node => {
    const twin = unused.get(keyOf(node))?.shift();
    if (twin instanceof Text) patchText(twin, node.textContent ?? '');
    else if (twin) patchElement(/** @type {HTMLElement} */ (twin), /** @type {HTMLElement} */ (node));
    return twin ?? node;
  });
  // Removing comes first, so that those that stay need not be moved.
  for (const node of [...unused.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of children) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * If `change` removes or hides what has the focus, the keyboard goes on from `place`, not from the top.
 * @type {(place: HTMLElement, change: () => void) => void}
 */
export function keepingFocus(place, change) {
  const focused = /** @type {?HTMLElement} */ (place.contains(document.activeElement) ?
    document.activeElement : null);
  change();
  if (!focused) return;
  if (focused.checkVisibility()) return focused.focus({preventScroll: true});
  let heir = place;
  while (!heir.checkVisibility() && heir.parentElement) heir = heir.parentElement;
  heir.tabIndex = -1;
  heir.focus({preventScroll: true});
}

/**
 * The children are a model to copy from. Do not keep one, since it may never be in the document.
 * @type {(place: HTMLElement, ...children: Child[]) => void}
 */
export function show(place, ...children) {
  const wanted = children.filter(Boolean).map(child => typeof child === 'string' ? new Text(child) : child);
  keepingFocus(place, () => patchChildren(place, wanted));
}
