// The routes of docs/introspection.md, and the shapes of their replies.

import {readToken} from './token.js';

/**
 * @typedef {{type: string, name: string}} NodeId
 * @typedef {Record<string, number>} Counts
 * @typedef {{added: number, changed: number, deleted: number}} Difference
 * @typedef {null | string | unknown[] | {[name: string]: unknown}} Value
 * @typedef {{link: ?string, local: boolean, node: NodeId}} Step
 * @typedef {NodeId & {uuid: ?string, properties: Record<string, Value>, links: Counts,
 *                     local_properties: string[], path?: ?Step[]}} GraphNode
 * @typedef {{type: string, data: Value, peer: NodeId, local: boolean}} Link
 * @typedef {{total: number, next: ?string}} Page
 * @typedef {{id: string, host: string, pid: number, started: string}} Process
 * @typedef {{at: string, state: string, server: ?string, reason: string,
 *            move: ?{from: string, cause: string, detail: string}}} Transition
 * @typedef {{cause: string, items: number, remedies: string[], reason: string, examples: string[]}} Dispute
 * @typedef {{server: string, listed: boolean, sessions: number, losses: number, last_commit: ?string,
 *            recent_losses: {at: string, cause: string}[]}} Server
 * @typedef {{server: string, state: string, reason: string, seconds_left: ?number, releasable: boolean,
 *            marker: ?object, hold: ?string, items: number, snapshot: {bytes: number, items: number},
 *            pending: Difference, poll_reply_age_seconds: ?number, doubt: ?string,
 *            disputes: Dispute[]}} Session
 * @typedef {{server: ?string, ready: boolean, reason: ?string, differing_items: number}} Standby
 * @typedef {{question: ?string, question_age_seconds: ?number, problem: ?string, kept: number,
 *            unattached: number, kept_seconds: ?number}} Truth
 * @typedef {{user: ?string, address: string, session_seconds: number, polling: boolean, backlog: number,
 *            lag_seconds: number}} Subscriber
 * @typedef {{host: string, user: ?string, reason: string, age_seconds: number}} Refused
 * @typedef {{url: string, serving: boolean, subscribers: Subscriber[], refused: Refused[]}} Relay
 * @typedef {{count: number, synced: boolean, backlog: number, lag_seconds: number, call_seconds: number,
 *            failing: number, problem: ?string, errors: number}} FeedHealth
 * @typedef {{process: Process, state: string, server: ?string, reason: string, time: string,
 *            seconds_in_state: number, ready: boolean, cached: boolean, data_age_seconds: ?number,
 *            database: ?string, generation: ?number, digest: ?string, discovery_problem: ?string,
 *            graph: {nodes: number, properties: number, links: number}, commits: number,
 *            sessions: Session[], servers: Server[], transitions: Transition[], takes_releases: boolean,
 *            standby: ?Standby, truth: ?Truth, relay: ?Relay, cache_problem: ?string, login_problem: ?string,
 *            feeds: (FeedHealth & {name: ?string})[], subgraphs: FeedHealth, disputes: Dispute[]}} Status
 * @typedef {{name: string, peer: ?NodeId}} Item
 * @typedef {NodeId & {whole: boolean, properties: number, links: number, items?: Item[]}} Loss
 * @typedef {Record<string, {whole: number, partly: number}>} LossesByType
 * @typedef {{path: string, before: ?string, after: ?string}} Field
 * @typedef {{id: number | string, time: string, server: ?string, publisher: ?string, event: string,
 *            node?: ?NodeId, link?: ?{type: string, ends: NodeId[]}, replaced?: boolean, fields?: Field[],
 *            more_fields?: number, items?: Difference, listed?: number}} Change
 * @typedef {{
 *   'status': Status,
 *   'changes': Page & {since: string, changes: Change[]},
 *   'deletes/objects': Page & {types: LossesByType, objects: Loss[]},
 *   'graph/subgraphs': Page & {subgraphs: (FeedHealth & {name: string, start: ?NodeId})[]},
 *   'graph/types': {nodes: Counts, links: Counts},
 *   'graph/nodes': Page & {nodes: NodeId[]},
 *   'graph/node': GraphNode,
 *   'graph/links': Page & {links: Link[]},
 * }} Replies
 */

const patienceInSeconds = 15;

/** Why a question got no good answer, in words for the reader. */
export class Failure extends Error {
  /**
   * @param {string} message
   * @param {number} [status] The HTTP status, if the refusal is the client's own and not a proxy's.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** @type {(error: unknown, status: number) => error is Failure} */
export const isRefusal = (error, status) => error instanceof Failure && error.status === status;

/**
 * That the node or the subgraph in a question has gone is an answer, not a failure.
 * @param {unknown} error
 */
export function nullIfGone(error) {
  if (isRefusal(error, 404)) return null;
  throw error;
}

/**
 * @template {keyof Replies} Route
 * @param {Route} route
 * @param {Record<string, string>} query
 * @returns {Promise<Replies[Route]>}
 */
export async function ask(route, query = {}) {
  const signal = AbortSignal.timeout(patienceInSeconds * 1000);
  const headers = new Headers(readToken() ? {Authorization: `Bearer ${readToken()}`} : {});
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== ''));
  const reply = await fetch(`${route}?${given}`, {signal, headers}).catch(() => null);
  const body = await reply?.json().catch(() => null);
  if (reply?.ok && body) return body;
  if (typeof body?.error === 'string') throw new Failure(body.error, reply?.status);
  if (signal.aborted) throw new Failure(`no reply came within ${patienceInSeconds} s`);
  throw new Failure(reply ? `the reply is not the client's (HTTP ${reply.status})` : 'the connection failed');
}
