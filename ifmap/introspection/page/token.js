// Keeps the read token for as long as the tab is open.

import {clientUrl} from './address.js';

// Behind a proxy several clients may share an origin, and each must get only its own token.
const key = `ifmap read token for ${clientUrl}`;
let token = '';
try {
  token = sessionStorage.getItem(key) ?? '';
} catch {
  // The browser may forbid storage. The token then lasts until the page is reloaded.
}

export const readToken = () => token;

/** @param {string} text An empty one forgets the token. */
export function setReadToken(text) {
  token = text;
  try {
    if (text) sessionStorage.setItem(key, text);
    else sessionStorage.removeItem(key);
  } catch {
    // As above.
  }
}
