// The relay's subscribers, if there is a relay.

/** @import {Refused, Status, Subscriber} from './api.js' */
import {byId, paragraph, strong, table} from './dom.js';
import {show} from './patch.js';
import {counted, spanOfTime} from './words.js';

const columns = {'Address': 'name', 'User': 'name labelled', 'Connected for': 'tight labelled',
  'Backlog': 'number', 'Lag': 'tight labelled'};

/** @param {Subscriber} subscriber */
function rowOf({address, user, session_seconds: age, backlog, lag_seconds: lag, polling}) {
  const delay = lag === 0 ? 'up to date' : strong(`${spanOfTime(lag)}${polling ? '' : ', not polling'}`);
  return {key: address, cells: [address, user ?? '', spanOfTime(age), backlog, delay]};
}

/** @param {Refused} client */
function refusalOf({host, user, reason, age_seconds: age}) {
  const who = user === null ? host : `${user} at ${host}`;
  return paragraph(strong(`${who} was refused`), ` ${spanOfTime(age)} ago: ${reason}.`);
}

/** @param {Status} status */
export function showRelay({relay}) {
  byId('relay').hidden = !relay;
  if (!relay) return;
  const {url, serving, subscribers, refused} = relay;
  // Those that are behind come first, since there may be hundreds.
  const rows = [...subscribers].sort((a, b) => b.lag_seconds - a.lag_seconds).map(rowOf);
  show(byId('subscribers'),
    paragraph(serving ? `${url} serves ${counted(subscribers.length, 'subscriber')}.` :
      `${url} refuses sessions until a graph is confirmed.`),
    ...refused.map(refusalOf),
    rows.length > 0 ? table(columns, rows) : '');
}
