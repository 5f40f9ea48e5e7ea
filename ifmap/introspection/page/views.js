// Shows the view that the address names, and takes the eye and the keyboard to what a link has opened.

import {addressOf, chosenNode, chosenView} from './address.js';
import {byId, inputById, reveal} from './dom.js';

/** @type {Map<string, HTMLElement>} For each address, the link by which the reader left it. */
const exits = new Map();
/** @type {?Element} The link or the box that has changed the address. It is null for the browser's Back. */
let cause = null;

function showView() {
  for (const view of ['status', 'graph', 'changes']) {
    byId(`${view}-view`).hidden = view !== chosenView();
    byId(`${view}-tab`).ariaCurrent = view === chosenView() ? 'page' : null;
  }
  // So that a look at the status does not close the node.
  if (chosenView() === 'graph') byId('graph-tab').setAttribute('href', location.hash);
}

function moveFocus() {
  const exit = exits.get(location.hash);
  if (cause?.closest('nav')) {
    window.scrollTo(0, 0);
    /** @type {HTMLElement} */ (cause).focus();
  } else if (!cause && exit?.checkVisibility()) {
    exit.focus();
  } else {
    reveal(byId(chosenNode() ? 'node' : `${chosenView()}-view`));
  }
  cause = null;
}

/** @param {() => void} fillView Fills the chosen view from the last status. */
export function startViews(fillView) {
  window.addEventListener('hashchange', () => {
    showView();
    fillView();
    moveFocus();
  });
  document.addEventListener('click', event => {
    const link = /** @type {?HTMLElement} */ (/** @type {Element} */ (event.target).closest('a[href^="#"]'));
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    cause = link;
    if (link.getAttribute('href') !== location.hash) {
      exits.set(location.hash, link);
      return;
    }
    event.preventDefault();  // The address stays, but what it names may have been scrolled away.
    moveFocus();
  });
  showView();
}

const search = inputById('search');
search.addEventListener('input', () => {
  window.scrollTo(0, 0);
  if (chosenView() === 'graph') return;
  cause = search;
  location.hash = addressOf(null);
});
search.addEventListener('keydown', event => {
  if (event.key !== 'Enter') return;
  if (chosenView() === 'graph') reveal(byId('results'));
  else location.hash = addressOf(null);
});
document.addEventListener('keydown', event => {
  const isTyping = event.target instanceof HTMLInputElement && event.target.type !== 'checkbox';
  if (event.key !== '/' || event.ctrlKey || event.metaKey || isTyping) return;
  event.preventDefault();
  search.focus();
  search.select();
});

// The header stays on top, and its height varies. Nothing must be scrolled to beneath it.
new ResizeObserver(() => {
  document.documentElement.style.scrollPaddingTop = `${byId('top').offsetHeight + 8}px`;
}).observe(byId('top'));
