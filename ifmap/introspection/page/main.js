// Keeps the page current.

import {ask} from './api.js';
import {byId} from './dom.js';
import {showFeeds} from './feeds.js';
import {refreshNode} from './node.js';
import {showRelay} from './relay.js';
import {showTypes} from './search.js';
import {showSync} from './sync.js';
import {showWaits} from './waits.js';

let graphShown = '';

async function refresh() {
  let problem = '';
  try {
    const status = await ask('status');
    showSync(status);
    showRelay(status.relay);
    showWaits(status.sessions);
    showFeeds(status);
    const graph = JSON.stringify([status.commits, status.graph, status.subgraphs.count]);  // Local items are no commits.
    if (graph !== graphShown) await Promise.all([showTypes(), refreshNode()]);
    graphShown = graph;
  } catch (error) {
    problem = `The client does not answer, so this page is out of date: ${/** @type {Error} */ (error).message}`;
    document.title = 'no answer · ifmap';
    graphShown = '';
  }
  Object.assign(byId('lost'), {textContent: problem, hidden: !problem});
  document.body.classList.toggle('out-of-touch', Boolean(problem));
  setTimeout(refresh, 1000);
}

refresh();
