// The servers, the standby, the source of truth, a relay's subscribers and the application's feeds.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {dumpOf, fileWith, onTheRoot, openPage, openSynced, shows, start, startClient,
  startMock} from './support.js';

const syncedOn = (page, server) =>
  page.locator('#headline', {hasText: `on ${server.url}`}).locator('.badge.synced').waitFor();

test('a failover', async t => {
  const marked = ['--generate', '400', '--database', 'prod', '--generation', '4711'];
  const [a, b] = await Promise.all([startMock(t, ...marked), startMock(t, ...marked)]);
  const {page} = await openSynced(t, [...a.options, ...b.options]);
  assert.match(await page.locator('#facts').innerText(), /generation 4711 of prod/);
  assert.equal(await page.locator('#relay').isVisible(), false);
  await a.tell('stop');
  await syncedOn(page, b);
  assert.equal(await page.locator('.strip .synced').count(), 2);
  assert.match(await page.locator('#servers').innerText(), /closed the connection|connection lost/);
});

test('the standby, what is wrong with it, and its takeover', async t => {
  const [a, b] = await Promise.all([startMock(t, '--generate', '400'), startMock(t, '--generate', '400')]);
  const {page} = await openSynced(t, [...a.options, ...b.options, '--standby']);
  await shows(page, '#standby', 'is ready to take over');
  assert.equal(await page.locator('#waits section').count(), 0);

  await b.tell('restart 50');
  await shows(page, '#standby', 'no end-of-RIB marker. It differs from the graph in 200 items.');
  await b.tell('refill');
  await shows(page, '#standby', /is ready to take over\.$/);

  await a.tell('stop');
  await syncedOn(page, b);
  await shows(page, '#standby', /There is none: .*refused/);
});

test('a relay lists its subscribers', async t => {
  const server = await startMock(t, '--generate', '300');
  const options = [...server.options, '--listen', '127.0.0.1:0', '--users', fileWith('<b>cn2:secret')];
  const page = await openPage(t, await startClient(t, options, {command: 'relay'}));
  const [url] = (await page.getByText('serves 0 subscribers').innerText()).split(' ');
  start(t, ['watch', '--server', url, '--insecure', '--user', 'stranger'], 'ignore');
  await shows(page, '#relay p', /127.0.0.1 was refused .* ago: its user is not known/);
  const subscriber = start(t, ['watch', '--server', url, '--insecure', '--user', '<b>cn2'], 'ignore');
  await shows(page, '#relay tr', /<b>cn2.*up to date/);
  subscriber.kill('SIGSTOP');
  // The first change may still go into the poll that it had open.
  const [counts] = (await page.locator('#facts').innerText()).split(' · ');
  await server.tell('delete 1');
  await page.locator('#facts', {hasText: counts}).waitFor({state: 'detached'});
  await server.tell('delete 1');
  await shows(page, '#relay tr', 'not polling');
});

test('a feed that is stuck is named beside the state, until it has caught up', async t => {
  const server = await startMock(t, '--generate', '5000');
  const client = await startClient(t, [...server.options, '--format', 'text'], {output: 'pipe'});
  const page = await openPage(t, client);
  await shows(page, '#troubles', 'A feed is behind.');
  assert.match(await page.locator('#feeds').innerText(), /unnamed\s+behind\s+[\d,]+\s+\d+ s\s+\d+ s\s+0/);
  assert.equal(await page.locator('#subgraphs').isVisible(), false);
  client.child.stdout.resume();
  await shows(page, '#feeds', 'keeps up');
  assert.equal(await page.locator('#troubles').innerText(), '');
});

// No command has local items or a callback that throws, so these are put into a real client's replies.
test('a failing feed, a cache that cannot be saved, and local items', async t => {
  const server = await startMock(t, dumpOf([...onTheRoot('thing:a'), [['thing:a'], 'note', 'mine']]));
  const {page, client} = await openSynced(t, server.options);
  const amend = (pattern, change) => page.route(pattern, async route => {
    const json = await (await route.fetch()).json();
    change(json);
    await route.fulfill({json});
  });
  await amend('**/status?', status => {
    Object.assign(status.feeds[0], {name: 'bgp', failing: 1, errors: 3, problem: 'bgp: <i>1.1 is bad'});
    status.cache_problem = 'the disk is full';
  });
  await amend('**/graph/node?*', node => node.local_properties.push('note'));
  await amend('**/graph/links?*', ({links}) => Object.assign(links[0], {local: true}));
  await shows(page, '#troubles', 'A feed is failing. Cache: the disk is full.');
  assert.equal(await page.locator('#feeds p.problem').innerText(), 'bgp: <i>1.1 is bad');
  await page.goto(`${client.url}/#type=thing&name=a`);
  await shows(page, '.properties', 'note (local) mine');
  await page.locator('svg path.local').waitFor({state: 'attached'});
  await page.unrouteAll({behavior: 'wait'});
});
