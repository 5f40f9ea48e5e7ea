// The routes of docs/introspection.md, and the shapes of their replies.

/**
 * @typedef {{type: string, name: string}} NodeId
 * @typedef {Record<string, number>} Counts
 * @typedef {null | string | unknown[] | {[name: string]: unknown}} Value
 * @typedef {{link: ?string, local: boolean, node: NodeId}} Step
 * @typedef {NodeId & {uuid: ?string, properties: Record<string, Value>, links: Counts, local_properties: string[],
 *                     path?: ?Step[]}} GraphNode
 * @typedef {{type: string, data: Value, peer: NodeId, local: boolean}} Link
 * @typedef {{total: number, next: ?string}} Page
 * @typedef {{at: string, state: string, server: ?string, reason: string}} Transition
 * @typedef {{server: string, listed: boolean, sessions: number, losses: number, last_commit: ?string,
 *            recent_losses: {at: string, cause: string}[]}} Server
 * @typedef {{server: string, state: string, reason: string, seconds_left: ?number, releasable: boolean, marker: ?object,
 *            hold: ?string, items: number, snapshot: {bytes: number, items: number},
 *            pending: {added: number, changed: number, deleted: number}, deletes_by_type: Counts,
 *            poll_reply_age_seconds: ?number}} Session
 * @typedef {{server: ?string, ready: boolean, reason: ?string, differing_items: number}} Standby
 * @typedef {{question: ?string, question_age_seconds: ?number, problem: ?string, kept: number, unattached: number,
 *            kept_seconds: ?number}} Truth
 * @typedef {{user: ?string, address: string, session_seconds: number, polling: boolean, backlog: number,
 *            lag_seconds: number}} Subscriber
 * @typedef {{url: string, serving: boolean, subscribers: Subscriber[]}} Relay
 * @typedef {{count: number, synced: boolean, backlog: number, lag_seconds: number, call_seconds: number,
 *            failing: number, problem: ?string, errors: number}} FeedHealth
 * @typedef {{state: string, server: ?string, reason: string, time: string, seconds_in_state: number,
 *            ready: boolean, cached: boolean, data_age_seconds: ?number, database: ?string, generation: ?number,
 *            discovery_problem: ?string, graph: {nodes: number, properties: number, links: number},
 *            commits: number, sessions: Session[], servers: Server[], transitions: Transition[],
 *            standby: ?Standby, truth: ?Truth, relay: ?Relay, digest: ?string,
 *            feeds: (FeedHealth & {name: ?string})[], subgraphs: FeedHealth, cache_problem: ?string}} Status
 * @typedef {{
 *   'status': Status,
 *   'deletes': Page & {deletes: {node: NodeId, peer: ?NodeId, name: string}[]},
 *   'graph/subgraphs': Page & {subgraphs: (FeedHealth & {name: string, start: ?NodeId})[]},
 *   'graph/types': {nodes: Counts, links: Counts},
 *   'graph/nodes': Page & {nodes: NodeId[]},
 *   'graph/node': GraphNode,
 *   'graph/links': Page & {links: Link[]},
 * }} Replies
 */

/**
 * @template {keyof Replies} Route
 * @param {Route} route
 * @param {Record<string, string>} query
 * @returns {Promise<Replies[Route]>}
 */
export async function ask(route, query = {}) {
  const reply = await fetch(`${route}?${new URLSearchParams(query)}`, {signal: AbortSignal.timeout(10_000)});
  const body = await reply.json();
  if (!reply.ok) throw new Error(body.error);
  return body;
}
