// The relay's subscribers, if there is a relay.

/** @import {Relay} from './api.js' */
import {byId, grouped, html, show, table} from './dom.js';
import {spanOfTime} from './sync.js';

/** @param {?Relay} relay */
export function showRelay(relay) {
  byId('relay').hidden = !relay;
  if (!relay) return;
  const {url, serving, subscribers} = relay;
  const count = `${grouped(subscribers.length)} ${subscribers.length === 1 ? 'subscriber' : 'subscribers'}`;
  // Those that are behind come first, since there may be hundreds.
  const rows = [...subscribers].sort((a, b) => b.lag_seconds - a.lag_seconds).map(each => [
    each.address, each.user ?? '', spanOfTime(each.session_seconds), each.backlog,
    each.lag_seconds === 0 ? 'up to date' :
      html('strong', {}, `${spanOfTime(each.lag_seconds)}${each.polling ? '' : ', not polling'}`)]);
  show(byId('subscribers'),
    html('p', {}, serving ? `${url} serves ${count}.` : `${url} refuses sessions until a graph is confirmed.`),
    rows.length > 0 ? table(rows, ['Address', 'User', 'Connected for', 'Backlog', 'Lag']) : '');
}
