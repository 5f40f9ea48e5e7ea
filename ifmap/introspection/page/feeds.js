// How well the application keeps up with the graph: its feeds, its work queues and its subgraphs.

/** @import {FeedHealth, Status} from './api.js' */
/** @import {Child} from './dom.js' */
import {ask} from './api.js';
import {Pager, addressOf, byId, faint, grouped, html, show, table} from './dom.js';
import {spanOfTime} from './sync.js';

/** In seconds. A feed is often a moment behind, which is nothing to point at. */
const noticeable = 1;

/** @param {FeedHealth} feed */
function conditionOf({failing, lag_seconds: lag, synced, backlog}) {
  if (failing > 0) return {state: 'held', words: failing > 1 ? `${grouped(failing)} failing` : 'failing'};
  if (lag >= noticeable) return {state: 'waiting', words: 'behind'};
  return synced ? {state: 'synced', words: 'keeps up'} : {state: 'connecting', words: backlog > 0 ? 'busy' : 'not ready'};
}

/** @type {(heading: string, feeds: [Child, FeedHealth][]) => HTMLElement} */
function healthTable(heading, feeds) {
  /** @param {number} seconds */
  const time = seconds => seconds >= noticeable ? spanOfTime(seconds) : '';
  return html('div', {}, table(feeds.map(([name, feed]) => {
    const {state, words} = conditionOf(feed);
    return [name, html('span', {class: `badge ${state}`}, words), feed.backlog, time(feed.lag_seconds),
      time(feed.call_seconds), feed.errors];
  }), [heading, 'Now', 'Backlog', 'Lag', 'In one call', 'Errors']),
  ...feeds.flatMap(([, {problem}]) => problem ? [html('p', {class: 'problem'}, problem)] : []));
}

const box = /** @type {HTMLInputElement} */ (byId('subgraph-search'));
const named = new Pager(byId('subgraph-list'), 8, async query => {
  const page = await ask('graph/subgraphs', {...query, search: box.value.trim()});
  /** @type {[Child, FeedHealth][]} */
  const rows = page.subgraphs.map(each => [html('a', {href: addressOf(each.start, each.name)}, each.name), each]);
  return {...page, content: [rows.length > 0 ? healthTable('Name', rows) : html('p', {}, faint('None has such a name.'))]};
});
box.addEventListener('input', () => named.restart());

/** @param {Status} status */
export function showFeeds({feeds, subgraphs, ready, commits, cache_problem: cacheProblem}) {
  /** @type {[Child, FeedHealth][]} */
  const rows = feeds.map(each => [each.name ?? faint('unnamed'), each]);
  if (subgraphs.count > 0) rows.push([faint(`${grouped(subgraphs.count)} ${subgraphs.count === 1 ? 'subgraph' : 'subgraphs'}`), subgraphs]);
  byId('application').hidden = rows.length === 0;
  show(byId('feeds'), healthTable('Name', rows));
  byId('subgraphs').hidden = subgraphs.count === 0;
  if (subgraphs.count > 0) named.refresh();

  // Beside the state, or a green "synced" would say that all is well.
  const failing = rows.reduce((sum, [, feed]) => sum + feed.failing, 0);
  const troubles = [
    !ready && commits > 0 && 'Not ready: a feed has not dealt with the confirmed graph.',
    failing > 0 && (failing === 1 ? 'A feed is failing.' : `${grouped(failing)} feeds or keys are failing.`),
    rows.some(([, feed]) => (feed.failing > 0 ? feed.call_seconds : feed.lag_seconds) >= noticeable) && 'A feed is behind.',
    cacheProblem && `Cache: ${cacheProblem}.`];
  show(byId('troubles'), troubles.filter(Boolean).join(' '));
}
