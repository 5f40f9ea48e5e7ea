// Asks for the status every second, and hands it to the parts of the page.

/** @import {Status} from './api.js' */
import {chosenView} from './address.js';
import {Failure, ask, isRefusal} from './api.js';
import {showChanges} from './changes.js';
import {noteAnswer, noteProblem} from './contact.js';
import {showFeeds} from './feeds.js';
import {showHeadline, showNoState} from './headline.js';
import {askForToken, hideLogin, whenTokenIsGiven} from './login.js';
import {showNode} from './node.js';
import {showRelay} from './relay.js';
import {showSearch} from './search.js';
import {showSync} from './sync.js';
import {startViews} from './views.js';
import {showWaits} from './waits.js';

const interval = 1000;
/** A client that hangs must not look well until the request times out. */
const lateAfter = 3000;

/** Only the chosen view is kept current, since its questions are work for the client. */
const parts = {
  status: [showWaits, showSync, showRelay, showFeeds],
  graph: [showSearch, showNode],
  changes: [showChanges],
};

/** @type {?Status} */
let status = null;
let polls = 0;
let timer = 0;

function fillView() {
  if (!status) return;
  for (const showPart of parts[chosenView()]) showPart(status);
}

/** @param {string} why */
function showLost(why) {
  noteProblem(why);
  showNoState('no answer', status);
}

/** @param {Status | Error} outcome */
function showOutcome(outcome) {
  if (isRefusal(outcome, 401)) {
    status = null;
    noteProblem('');
    showNoState('token needed', null);
    askForToken();
  } else if (outcome instanceof Error) {
    showLost(outcome.message);
  } else {
    status = outcome;
    noteAnswer(status);
    hideLogin();
    showHeadline(status);
    fillView();
  }
}

async function poll() {
  const thisPoll = ++polls;
  clearTimeout(timer);
  timer = window.setTimeout(() => showLost('its reply is overdue'), lateAfter);
  const outcome = await ask('status').catch(error => /** @type {Error} */ (error));
  if (thisPoll !== polls) return;  // It may have been asked with the token before this one.
  clearTimeout(timer);
  timer = window.setTimeout(poll, interval);
  const isOurs = outcome instanceof Error || outcome.process;
  showOutcome(isOurs ? outcome : new Failure('what answers here does not fit this page, so reload it'));
}

startViews(fillView);
whenTokenIsGiven(poll);
// A browser slows the timers of a hidden tab, so what it shows may be a minute old.
document.addEventListener('visibilitychange', () => document.hidden || poll());
poll();
