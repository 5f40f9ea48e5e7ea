// The state, how it came about, and the servers.

/** @import {Standby, Status, Truth} from './api.js' */
import {badge, byId, faint, grouped, html, show, table} from './dom.js';

/** @param {number} seconds */
export function spanOfTime(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)} h` : `${Math.floor(seconds / 86_400)} days`;
}

/** @param {string} time */
const clock = time => html('time', {class: 'tight faint', title: time}, `${time.slice(5, 10)} ${time.slice(11, 19)}Z`);
/** @param {?string} url */
const host = url => html('span', {class: 'tight'}, url?.replace('https://', '') ?? '');

/** @param {Status} status */
function describeGraph({graph, generation, database, digest, data_age_seconds: age, state, cached, sessions}) {
  if (age === null) return 'No graph yet';
  const pollAge = sessions.find(each => each.state === 'synced')?.poll_reply_age_seconds ?? null;
  return [
    `${grouped(graph.nodes)} nodes, ${grouped(graph.properties)} properties, ${grouped(graph.links)} links`,
    generation !== null && `generation ${generation}${database ? ` of ${database}` : ''}`,
    digest !== null && `digest ${digest}`,
    state !== 'synced' && `last known to be current ${spanOfTime(age)} ago`,
    pollAge !== null && `last poll answered ${spanOfTime(pollAge)} ago`,
    cached && 'from the cache',
  ].filter(Boolean).join(' · ');
}

/** @param {Standby} standby */
const standbyBadge = ({ready}) => html('span', {class: `badge ${ready ? 'synced' : 'waiting'}`}, 'standby');

/** @param {Standby} standby */
function describeStandby(standby) {
  const {server, ready, reason, differing_items: differing} = standby;
  const readiness = ready ? 'is ready to take over' : `cannot take over now: ${reason}`;
  return html('p', {}, standbyBadge(standby), ' ',
    ...(server ? [host(server), ` ${readiness}.`] : [`There is none: ${reason}.`]),
    differing > 0 ? html('strong', {}, ` It differs from the graph in ${grouped(differing)} ${differing === 1 ? 'item' : 'items'}.`) : '');
}

/** @param {Truth} truth */
function describeTruth({question, question_age_seconds: age, problem, kept, unattached, kept_seconds: keptFor}) {
  const ago = `${spanOfTime(age ?? 0)} ago`;
  const idle = age === null ? 'Not asked yet.' : `Last asked ${ago}${problem ? '' : ', and it answered'}.`;
  return html('p', {}, html('span', {class: `badge ${problem ? 'held' : 'synced'}`}, 'source of truth'), ' ',
    question ? `Asked ${ago} ${question}.` : idle,
    problem ? html('strong', {}, ` Problem: ${problem}.`) : '',
    kept > 0 ? html('strong', {}, ` ${grouped(kept)} ${kept === 1 ? 'item has' : 'items have'} been kept for ${spanOfTime(keptFor ?? 0)}.`) : '',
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
function serverTable({servers, sessions, standby}) {
  return table(servers.map(({server, listed, losses, recent_losses: recent}) => {
    const session = sessions.find(each => each.server === server);
    const loss = recent.at(-1);
    const idle = standby?.server === server ? standbyBadge(standby) :
      html('span', {class: 'tight faint'}, listed ? 'no session' : 'not listed');
    return [host(server), session ? badge(session.state) : idle, losses,
      loss ? html('span', {}, clock(loss.at), ` ${loss.cause}`) : ''];
  }), ['Server', 'Now', 'Lost', 'Last loss']);
}

/** @param {Status} status */
export function showSync(status) {
  const {state, server, reason, discovery_problem: problem} = status;
  document.title = `${state} · ifmap`;
  show(byId('headline'),
    html('div', {}, badge(state), ` for ${spanOfTime(status.seconds_in_state)}`, server ? ` on ${server}` : '',
      state === 'synced' || state === 'connecting' ? faint(` (${reason})`) : ''),  // The others have a card.
    html('div', {class: 'faint'}, describeGraph(status)));
  show(byId('timeline'), timeline(status));
  show(byId('transitions'), table([...status.transitions].reverse().map(each =>
    [clock(each.at), badge(each.state), host(each.server), each.reason])));
  show(byId('servers'), problem ? html('p', {}, `Discovery: ${problem}`) : '', serverTable(status));
  show(byId('standby'), status.standby ? describeStandby(status.standby) : '');
  show(byId('truth'), status.truth ? describeTruth(status.truth) : '');
}
