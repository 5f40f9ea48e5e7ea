// Which process the page is talking to, and since when it has not heard from it.

/** @import {Process, Status} from './api.js' */
import {button, byId, strong} from './dom.js';
import {show} from './patch.js';
import {dateAndTime, spanOfTime} from './words.js';

/** @type {?{status: Status, at: number}} With the browser's time, since the two clocks may differ. */
let lastAnswer = null;
let problem = '';

/** @param {Process} process */
const nameOf = ({pid, host}) => `process ${pid} on ${host}`;

function showLost() {
  byId('lost').hidden = !problem;
  document.body.classList.toggle('out-of-touch', problem !== '');
  if (!problem) return;
  if (!lastAnswer)
    return show(byId('lost-since'), strong('The client has not answered yet'), `: ${problem}.`);
  show(byId('lost-since'), strong(`No answer from the client since ${dateAndTime(lastAnswer.status.time)}`),
    `: ${problem}. All below is from then.`);
  show(byId('lost-for'), ` That was ${spanOfTime((Date.now() - lastAnswer.at) / 1000)} ago.`);
}
setInterval(showLost, 1000);

/** @type {(before: Process, now: Process) => void} */
function showReplaced(before, now) {
  const lead = before.host === now.host && now.started >= before.started ?
    `The client was restarted at ${dateAndTime(now.started)}.` : 'Another client answers at this address.';
  show(byId('replaced'), strong(lead), ` This page now shows ${nameOf(now)}, not ${nameOf(before)}. `,
    button('Dismiss', () => {
      show(byId('replaced'));
      byId('status-tab').focus({preventScroll: true});
    }));
}

/** @param {Status} status */
export function noteAnswer(status) {
  const {process} = status;
  const before = lastAnswer?.status.process;
  if (before && before.id !== process.id) showReplaced(before, process);
  show(byId('process'), `This is ${nameOf(process)}, started ${dateAndTime(process.started)}`);
  lastAnswer = {status, at: Date.now()};
  noteProblem('');
}

/** @param {string} why An empty string if there is none. */
export function noteProblem(why) {
  problem = why;
  showLost();
}
