// The state at the top of every view, and whatever else must not be missed there.

/** @import {Status} from './api.js' */
import {badge, byId, faint, html} from './dom.js';
import {feedTroubles} from './feeds.js';
import {show} from './patch.js';
import {deletesOf} from './waits.js';
import {counted, spanOfTime} from './words.js';

/**
 * Each fact is a text of its own, so that one stays selected while those on both sides change.
 * @param {Status} status
 */
function describeGraph(status) {
  const {graph, generation, database, digest, data_age_seconds: age, state, cached, sessions} = status;
  if (age === null) return ['No graph yet'];
  const pollAge = sessions.find(each => each.state === 'synced')?.poll_reply_age_seconds ?? null;
  return [
    [counted(graph.nodes, 'node'), counted(graph.properties, 'property', 'properties'),
      counted(graph.links, 'link')].join(', '),
    generation !== null && `generation ${generation}${database ? ` of ${database}` : ''}`,
    digest !== null && `digest ${digest}`,
    state !== 'synced' && `last known to be current ${spanOfTime(age)} ago`,
    pollAge !== null && `last poll answered ${spanOfTime(pollAge)} ago`,
    cached && 'from the cache',
  ].filter(Boolean).map((fact, index) => index > 0 ? ` · ${fact}` : `${fact}`);
}

/** @param {Status} status */
export function showHeadline(status) {
  const {state, server, reason, cache_problem: cacheProblem, login_problem: loginProblem} = status;
  document.title = `${state} · ${status.process.host} · ifmap`;
  show(byId('state'), badge(state));
  show(byId('state-detail'), ` for ${spanOfTime(status.seconds_in_state)}`, server ? ` on ${server}` : '',
    state === 'synced' ? faint(` (${reason})`) : '');
  show(byId('connecting'), state === 'connecting' ? `Not connected: ${reason}` : '');  // The rest have cards.
  show(byId('facts'), ...describeGraph(status));

  // Beside the state, or a green "synced" would say that all is well.
  const deletes = Math.max(0, ...status.sessions.map(deletesOf));
  const waiting = `${counted(deletes, 'delete is', 'deletes are')} waiting.`;
  show(byId('waiting'), deletes > 0 ? html('a', {href: '#view=status'}, waiting) : '');
  const troubles = feedTroubles(status);
  const past = status.disputes.find(({cause}) => cause === 'earlier_state');
  if (past) troubles.push(`Its server would take ${counted(past.items, 'item')} back.`);
  const stale = status.disputes.find(({cause}) => cause === 'stale');
  if (stale) troubles.push(`The data is stale: its server has missed changes to ${counted(stale.items, 'item')}.`);
  if (cacheProblem) troubles.push(`Cache: ${cacheProblem}.`);
  if (loginProblem) troubles.push(`Login: ${loginProblem}.`);
  show(byId('troubles'), troubles.join(' '));
}

/**
 * Takes the place of a state that is no longer known.
 * @param {string} words
 * @param {?Status} last
 */
export function showNoState(words, last) {
  document.title = `${words} · ifmap`;
  show(byId('state'), badge('unknown', words));
  show(byId('state-detail'), last ? ` It was last ${last.state}.` : '');
  show(byId('waiting'));
  show(byId('troubles'));
}
