// A node, its neighbours, and the subgraphs that hold it.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {asXml, dumpOf, holdBack, numbered, onTheRoot, openSynced, root, shows, startMock,
  startMockWith} from './support.js';

test('a search, a walk, and the way back', async t => {
  const {page} = await openSynced(t, (await startMock(t, '--generate', '2000')).options);
  await page.locator('#search').fill('TENANT-1:NET-2');
  await page.locator('#results').getByRole('link', {name: /^virtual-network:/}).first().click();
  await shows(page, '#node .properties', 'virtual-network-network-id');
  await page.locator('svg a', {hasText: 'instance-ip:'}).first().click();
  await shows(page, '#node .properties', /instance-ip-address 100\.64\./);
  await page.goBack();
  await shows(page, '#node .properties', 'virtual-network-network-id');
});

test('an open node goes and comes with the graph', async t => {
  const server = await startMockWith(t, onTheRoot('network:red', 'network:blue'));
  const {page} = await openSynced(t, server.options, {at: '#type=network&name=red'});
  await page.locator('#node svg').waitFor();
  await server.publish(onTheRoot('network:blue'));
  await shows(page, '#node', 'There is nothing to show now: no node has this type and name');
  assert.equal(await page.locator('#node svg').isVisible(), false);
  await server.publish(onTheRoot('network:red', 'network:blue'));
  await page.locator('#node svg').waitFor();
  assert.doesNotMatch(await page.locator('#node').innerText(), /no node has|could not|out of date/);
});

// A node and its links are two questions, and either may be answered first.
test('the links of a node that has gone are not reported as a failure', async t => {
  const server = await startMockWith(t, onTheRoot('network:red', 'network:blue'));
  const {page} = await openSynced(t, server.options, {at: '#type=network&name=red'});
  await shows(page, '#node svg', 'config-root');
  const answerNode = await holdBack(page, '**/graph/node?*');
  await server.publish(onTheRoot('network:blue'));
  await page.locator('#node svg').waitFor({state: 'detached'});
  assert.doesNotMatch(await page.locator('#node').innerText(), /could not|out of date/);
  answerNode();
  await shows(page, '#node', 'There is nothing to show now');
});

test('a node that appears shows no failure while its links are awaited', async t => {
  const server = await startMockWith(t, onTheRoot('network:blue'));
  const {page} = await openSynced(t, server.options, {at: '#type=network&name=red'});
  await shows(page, '#node', 'There is nothing to show now');
  await page.locator('.neighbours[aria-busy=false]').waitFor({state: 'attached'});
  const answerLinks = await holdBack(page, '**/graph/links?*');
  await server.publish(onTheRoot('network:red', 'network:blue'));
  await shows(page, '#node', 'Properties');
  assert.doesNotMatch(await page.locator('#node').innerText(), /could not|out of date/);
  answerLinks();
  await shows(page, '#node svg', 'config-root');
});

test('why a vRouter has a network', async t => {
  const way = ['virtual-router:<b>compute-1', 'virtual-machine:web', 'virtual-machine-interface:eth0',
    'virtual-network:red'];
  const server = await startMock(t, dumpOf([...onTheRoot(way[0], 'virtual-network:blue'),
    [[way[0], way[1]], 'virtual-router-virtual-machine'],
    [[way[1], way[2]], 'virtual-machine-interface-virtual-machine'],
    [[way[2], way[3]], 'virtual-machine-interface-virtual-network']]));
  const {page} = await openSynced(t, [...server.options, '--share', '<b>compute-1']);
  await page.locator('#subgraph-list').getByRole('link', {name: '<b>compute-1'}).click();
  await page.locator('#types').getByRole('button', {name: 'virtual-network', exact: true}).click();
  assert.doesNotMatch(await page.locator('#types').innerText(), /config-root/);
  await page.locator('#results', {hasText: '1 found'}).getByRole('link').click();
  await shows(page, '.path', 'virtual-network:red');
  assert.deepEqual(await page.locator('.path a').allInnerTexts(), way);

  await page.locator('#search').fill('blue');
  await page.locator('#results', {hasText: 'Nothing in the subgraph.'}).getByRole('link').click();
  await shows(page, '.path', 'It is not in the subgraph <b>compute-1.');
  await page.getByRole('link', {name: 'Show the whole graph'}).click();
  await shows(page, '#types', 'config-root');
});

test('names and values stay text', async t => {
  const markup = '<img src=x onerror=alert(1)>"\'&amp; + #%41';
  const thing = `thing:${markup}`;
  const server = await startMock(t, '--database', markup,
    dumpOf([[[root, thing], 'tie', asXml(markup)], [[thing], 'note', asXml('<script>alert(2)</script>')]]));
  const {page} = await openSynced(t, server.options);
  await page.locator('#search').fill('"\'&amp; +');
  await page.locator('#results a').click();
  await page.locator('svg a').waitFor();
  assert.equal(await page.locator('#node h2').textContent(), thing);
  assert.equal(await page.locator('.properties li').textContent(), 'note <script>alert(2)</script>');
  assert.equal(await page.locator('img, body script').count(), 0);
});

test('a node with 100,000 links is shown a page at a time', async t => {
  const server = await startMock(t, dumpOf(numbered('spoke:', 100_000).flatMap(node => onTheRoot(node))));
  const {page} = await openSynced(t, server.options, {at: '#type=config-root&name=root'});
  await page.locator('#node').getByRole('button', {name: 'Next'}).click();
  await shows(page, '#node .pager', 'Page 2 of 5,000');
  assert.match(await page.locator('svg a').first().textContent(), /^spoke:000021/);
  assert.ok(await page.locator('*').count() < 600);
});
