// The form for the read token, which takes the place of everything else while the client refuses to answer.

import {byId, inputById} from './dom.js';
import {show} from './patch.js';
import {readToken, setReadToken} from './token.js';

const form = byId('login');
const box = inputById('token');

export function askForToken() {
  if (readToken()) show(byId('login-problem'), 'The client refused that token.');
  setReadToken('');
  if (!form.hidden) return;
  form.hidden = false;
  byId('page').hidden = true;
  box.focus();
}

export function hideLogin() {
  // A plain link cannot carry the token.
  byId('json').hidden = readToken() !== '';
  byId('forget-token').hidden = readToken() === '';
  if (form.hidden) return;
  form.hidden = true;
  box.value = '';
  show(byId('login-problem'));
  byId('page').hidden = false;
  byId('views').querySelector('a')?.focus();
}

/** @param {() => void} askAgain */
export function whenTokenIsGiven(askAgain) {
  form.addEventListener('submit', event => {
    event.preventDefault();
    const token = box.value.trim();
    const fitsInAHeader = /^[!-~]+$/.test(token);
    show(byId('login-problem'), fitsInAHeader ? '' : 'A token is one word, in ASCII.');
    box.select();
    if (!fitsInAHeader) return;
    setReadToken(token);
    askAgain();
  });
}

byId('unencrypted').hidden = window.isSecureContext;
byId('forget-token').addEventListener('click', () => {
  setReadToken('');
  location.reload();  // Which also forgets all that was read with it.
});
