// How the state came about, and the servers.

/** @import {Standby, Status, Truth} from './api.js' */
import {badge, byId, clock, faint, host, html, paragraph, strong, table} from './dom.js';
import {show} from './patch.js';
import {counted, grouped, spanOfTime} from './words.js';

/** @param {Standby} standby */
const standbyBadge = ({ready}) => badge(ready ? 'synced' : 'waiting', 'standby');

/** @param {Standby} standby */
function describeStandby(standby) {
  const {server, ready, reason, differing_items: differing} = standby;
  const readiness = ready ? 'is ready to take over' : `cannot take over now: ${reason}`;
  return paragraph(standbyBadge(standby), ' ',
    server ? `${host(server)} ${readiness}.` : `There is none: ${reason}.`,
    differing > 0 ? strong(` It differs from the graph in ${counted(differing, 'item')}.`) : '');
}

/** @param {Truth} truth */
function describeTruth(truth) {
  const {question, question_age_seconds: age, problem, kept, unattached, kept_seconds: since} = truth;
  const ago = `${spanOfTime(age ?? 0)} ago`;
  const idle = age === null ? 'Not asked yet.' : `Last asked ${ago}${problem ? '' : ', and it answered'}.`;
  const keeping = ` ${counted(kept, 'item has', 'items have')} been kept for ${spanOfTime(since ?? 0)}.`;
  return paragraph(badge(problem ? 'held' : 'synced', 'source of truth'), ' ',
    question ? `Asked ${ago} ${question}.` : idle,
    problem ? strong(` Problem: ${problem}.`) : '',
    kept > 0 ? strong(keeping) : '',
    unattached > 0 ? ` Unattached among them: ${grouped(unattached)}.` : '');
}

/** @param {Status} status */
function timeline({transitions, time}) {
  return html('div', {class: 'strip'}, ...transitions.map(({at, state, server}, index) => {
    const seconds = Math.max(0, Date.parse(transitions[index + 1]?.at ?? time) - Date.parse(at)) / 1000;
    const part = html('div', {class: state, title: `${state} for ${spanOfTime(seconds)}: ${server ?? ''}`},
      state === 'synced' ? host(server) : state);
    // By the logarithm, or a failover of a second would vanish beside a month of calm.
    part.style.flexGrow = Math.log1p(seconds * 10).toFixed(1);
    return part;
  }));
}

/** @param {Status} status */
function transitionTable({transitions}) {
  return table({'Time (UTC)': '', 'State': '', 'Server': 'name', 'Reason': 'long'},
    [...transitions].reverse().map(({at, state, server, reason, move}) => ({key: `${at} ${state}`,
      cells: [clock(at), badge(state), host(server),
        move ? `${reason} (left ${host(move.from)}: ${move.detail})` : reason]})));
}

/** @param {Status} status */
function serverTable({servers, sessions, standby}) {
  const columns = {'Server': 'name', 'Now': 'tight', 'Times lost': 'number', 'Last loss (UTC)': 'long'};
  return table(columns, servers.map(({server, listed, losses, recent_losses: recent}) => {
    const session = sessions.find(each => each.server === server);
    const loss = recent.at(-1);
    const idle = standby?.server === server ? standbyBadge(standby) :
      faint(listed ? 'no session' : 'not listed');
    return {key: server, cells: [host(server), session ? badge(session.state) : idle, losses,
      loss ? html('span', {}, clock(loss.at), ` ${loss.cause}`) : '']};
  }));
}

/** @param {Status} status */
export function showSync(status) {
  const {standby, truth, discovery_problem: problem} = status;
  show(byId('timeline'), timeline(status));
  show(byId('transitions'), transitionTable(status));
  show(byId('servers'), problem ? paragraph(`Discovery: ${problem}`) : '', serverTable(status));
  show(byId('standby'), standby ? describeStandby(standby) : '');
  show(byId('truth'), truth ? describeTruth(truth) : '');
}
