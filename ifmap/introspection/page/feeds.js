// How well the application keeps up with the graph: its feeds, its work queues and its subgraphs.

/** @import {FeedHealth, Status} from './api.js' */
/** @import {Child} from './dom.js' */
import {addressOf} from './address.js';
import {ask} from './api.js';
import {afterTyping, badge, byId, faint, html, inputById, paragraph, table} from './dom.js';
import {Pager} from './pager.js';
import {show} from './patch.js';
import {counted, grouped, spanOfTime} from './words.js';

/** @typedef {{key: string, label: Child, health: FeedHealth}} Feed */

/** In seconds. A feed is often a moment behind, which is nothing to point at. */
const noticeable = 1;

/** @param {FeedHealth} health */
function conditionOf({failing, lag_seconds: lag, synced, backlog}) {
  if (failing > 0) return badge('held', failing > 1 ? `${grouped(failing)} failing` : 'failing');
  if (lag >= noticeable) return badge('waiting', 'behind');
  return synced ? badge('synced', 'keeps up') : badge('connecting', backlog > 0 ? 'busy' : 'not ready');
}

/** @param {Feed[]} feeds */
function healthTable(feeds) {
  /** @param {number} seconds */
  const time = seconds => seconds >= noticeable ? spanOfTime(seconds) : '';
  const columns = {'Name': 'name', 'Now': '', 'Backlog': 'number', 'Lag': 'number', 'In one call': 'number',
    'Errors': 'number'};
  const rows = feeds.map(({key, label, health}) => ({key, cells: [label, conditionOf(health), health.backlog,
    time(health.lag_seconds), time(health.call_seconds), health.errors]}));
  return html('div', {}, table(columns, rows), ...feeds.map(({key, health: {problem}}) =>
    problem ? html('p', {'class': 'problem', 'data-key': key}, problem) : ''));
}

/** @param {Status} status */
function feedsOf({feeds, subgraphs}) {
  /** @type {Feed[]} */
  const all = feeds.map(health =>
    ({key: `feed ${health.name}`, label: health.name ?? faint('unnamed'), health}));
  if (subgraphs.count > 0)
    all.push({key: 'subgraphs', label: faint(counted(subgraphs.count, 'subgraph')), health: subgraphs});
  return all;
}

const box = inputById('subgraph-search');
const named = new Pager(byId('subgraph-list'), 8, async query => {
  const page = await ask('graph/subgraphs', {...query, search: box.value.trim()});
  return {...page, rows: page.subgraphs};
}, ({rows}) => {
  const feeds = rows.map(health => ({key: health.name, health,
    label: html('a', {href: addressOf(health.start, health.name)}, health.name)}));
  return {list: [feeds.length > 0 ? healthTable(feeds) : paragraph(faint('None has such a name.'))]};
});
afterTyping(box, () => named.restart());

/** @param {Status} status */
export function showFeeds(status) {
  const feeds = feedsOf(status);
  byId('application').hidden = feeds.length === 0;
  show(byId('feeds'), healthTable(feeds));
  byId('subgraphs').hidden = status.subgraphs.count === 0;
  if (status.subgraphs.count > 0) named.follow(status, status.time);  // Their health changes without commits.
}

/** @param {Status} status */
export function feedTroubles(status) {
  const all = feedsOf(status).map(feed => feed.health);
  const failing = all.reduce((sum, health) => sum + health.failing, 0);
  const troubles = [];
  if (!status.ready && status.commits > 0)
    troubles.push('Not ready: a feed has not dealt with the confirmed graph.');
  if (failing > 0)
    troubles.push(failing === 1 ? 'A feed is failing.' : `${grouped(failing)} feeds or keys are failing.`);
  if (all.some(health => (health.failing > 0 ? health.call_seconds : health.lag_seconds) >= noticeable))
    troubles.push('A feed is behind.');
  return troubles;
}
