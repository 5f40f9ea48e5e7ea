// What a wait will come to, and what the operator can do about it. It follows docs/runbook.md.

/** @import {Session, Status} from './api.js' */
/** @import {Child} from './dom.js' */
import {clientUrl} from './address.js';
import {button, faint, html, paragraph, strong} from './dom.js';
import {spanOfTime} from './words.js';

/** @param {string} word */
const forAShell = word => /^[\w:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** @param {Event} event A click on the button that follows a command. */
function copyCommand(event) {
  const pressed = /** @type {HTMLElement} */ (event.currentTarget);
  getSelection()?.selectAllChildren(/** @type {Element} */ (pressed.previousElementSibling));
  // The newer navigator.clipboard does not exist on a plain http page.
  if (document.execCommand('copy')) pressed.textContent = 'Copied';  // Until the next refresh.
}

/** @type {(name: string, words: string[]) => HTMLElement} */
const command = (name, words) => html('div', {class: `command ${name}`},
  html('code', {}, ...words.flatMap(word => [' ', html('span', {}, forAShell(word))]).slice(1)),
  button('Copy', copyCommand, {'aria-label': `Copy the ${name} command`}));

/** @type {(seconds: number, now: string) => string} */
function when(seconds, now) {
  if (seconds < 1) return 'at any moment';
  const end = new Date(Date.parse(now) + seconds * 1000).toISOString();
  return `in ${spanOfTime(seconds)}, at about ${end.slice(11, 16)} UTC`;
}

/** @type {(session: Session, status: Status, hasDeletes: boolean) => Child[]} */
export function describeOutcome({state, seconds_left: left, releasable}, status, hasDeletes) {
  if (state === 'synced') {
    return [strong('The server disputes items.'), ' There is no proof for it, so the graph keeps them.'];
  }
  if (left === null && !releasable) return [];
  if (left === null) {
    return [strong('This wait does not end by itself.'),
      hasDeletes ? ' Nothing is deleted for as long as it lasts.' : ''];
  }
  const time = when(left, status.time);
  if (!hasDeletes) return [`Unless something changes, the wait ends ${time}.`];
  // A hold is the last check. After any other wait the deletes may yet be found to be too many.
  return [strong(`Unless something changes, the deletes below happen ${time}`),
    ', when the wait ends by itself. ',
    state === 'held' ? 'Nothing has been deleted yet.' :
      'Only another check can then stop them, such as the hold on a mass delete.'];
}

/** @type {(session: Session) => Child[]} */
export function ifWrong({server, state, marker, seconds_left: left}) {
  const heading = html('h3', {}, 'If the server is wrong');
  const refill = 'have its publisher refill it. This client then recovers by itself.';
  const lead = 'If the objects below should still exist, the server is incomplete. ';
  if (left === null) return [heading, paragraph(lead, `Release nothing, and ${refill}`)];
  if (!marker || state !== 'held')
    return [heading, paragraph(lead, strong('Stop the server before the wait ends'), `, and ${refill}`)];
  return [heading,
    paragraph(lead, strong('Before the wait ends'), ', stop the server, or withdraw the marker that ',
      `calls it complete. Either stops the clock. Then ${refill}`),
    command('withdraw', ['ifmap', 'mark', '--withdraw', '--server', server, '--user', 'USER']),
    paragraph(faint('Give a login that may publish and that no daemon is using, and --ca or --pin as usual. ',
      'A running publisher may set the marker again, so give it the right graph.'))];
}

/** @type {(session: Session, status: Status) => Child[]} */
export function ifRight({server, marker, pending, hold, disputes, seconds_left: left}, status) {
  const heading = html('h3', {}, 'If the server is right');
  if (!status.takes_releases) {
    return [heading, paragraph('This port takes no releases. ',
      'Run ifmap status on the client\'s host, as its user or as root.',
      left === null ? '' : ' Let the wait end by itself.')];
  }
  const doubt =
    'Careful: no marker says that it is complete. If it is being refilled, a release deletes valid items.';
  const mayBePartial = !marker && (pending.deleted > 0 || status.data_age_seconds === null);
  const goesBack = disputes.some(({cause}) => cause === 'earlier_state');
  return [heading,
    paragraph('This makes the client take it now, with its deletes. It is refused if those have changed.'),
    mayBePartial ?
      paragraph(strong(doubt), status.truth ? ' It deletes none that the source of truth still has.' : '') : '',
    goesBack ? paragraph(strong('Careful: a release takes the graph back to that earlier state.')) : '',
    disputes.some(({cause}) => cause === 'stale') ?
      paragraph(strong('Careful: a release mends nothing, and ends the warning about these items for good.')) : '',
    command('release', ['ifmap', 'release', clientUrl, '--server', server, '--deletes', `${pending.deleted}`,
      '--hold', hold ?? '', '--release-token-file', 'FILE']),
    paragraph(faint('FILE holds this client\'s release token.', location.protocol === 'https:' ?
      ' Add --ca or --pin if your system does not trust this page\'s certificate.' : ''))];
}
