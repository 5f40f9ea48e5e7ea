// Finding nodes, and lists that stay true while the graph changes.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {holdBack, numbered, onTheRoot, openSynced, shows, startMockWith} from './support.js';

const graphView = {at: '#view=graph'};
const found = (page, count) => shows(page, '#results', new RegExp(`(?<!\\d)${count} found`));

test('results follow the graph', async t => {
  const server = await startMockWith(t, onTheRoot('network:red', 'network:dark-red'));
  const {page} = await openSynced(t, server.options, graphView);
  await page.locator('#search').fill('red');
  await found(page, 2);
  await server.publish(onTheRoot('network:red'));
  await found(page, 1);
  await page.locator('#search').fill('blue');
  await found(page, 0);
  await server.publish(onTheRoot('network:red', 'network:blue'));
  await shows(page, '#results', 'network:blue');
});

test('a search that has failed is tried again', async t => {
  const {page} = await openSynced(t, (await startMockWith(t, onTheRoot('network:red'))).options, graphView);
  await page.route('**/graph/nodes?*', route => route.abort());
  await page.locator('#search').fill('red');
  await shows(page, '#results', /failed/i);
  await page.unroute('**/graph/nodes?*');
  await found(page, 1);
  assert.doesNotMatch(await page.locator('#results').innerText(), /failed/i);
});

test('a filter ends with its type, of nodes or of links', async t => {
  const plug = [['network:red', 'port:red-1'], 'plug'];
  const server = await startMockWith(t, [...onTheRoot('network:red'), plug]);
  const {page} = await openSynced(t, server.options, {at: '#type=network&name=red'});
  await page.locator('#types').getByRole('button', {name: 'port'}).click();
  await page.locator('#node').getByRole('button', {name: 'plug'}).click();
  await page.locator('#node svg a', {hasText: 'config-root'}).waitFor({state: 'detached'});

  await server.publish(onTheRoot('network:red'));
  await shows(page, '#node svg', 'config-root');
  await page.locator('#search').fill('red');
  await shows(page, '#results', 'network:red');
  assert.match(await page.locator('#results').innerText(), /port had none left, so that filter is off/);
});

test('the start of a UUID, a type with a part of a name, and any case', async t => {
  const uuid = `<uuid><uuid-mslong>${0xfeed123400004000n}</uuid-mslong><uuid-lslong>7</uuid-lslong></uuid>`;
  const server = await startMockWith(t,
    [...onTheRoot('network:Ärger', 'network:a:web', 'port:a:web'), [['port:a:web'], 'id-perms', uuid]]);
  const {page} = await openSynced(t, server.options);
  const wanted = {'FEED12': 'port:a:web', 'network:web': 'network:a:web', 'ärger': 'network:Ärger'};
  for (const [text, node] of Object.entries(wanted)) {
    await page.locator('#search').fill(text);
    await shows(page, '#results', node);
    assert.deepEqual(await page.locator('#results li').allTextContents(), [node]);
  }
});

test('a double click on Next leaves the page number true', async t => {
  const server = await startMockWith(t, onTheRoot(...numbered('port:p', 60)));
  const {page} = await openSynced(t, server.options, graphView);
  await page.locator('#types').getByRole('button', {name: 'port'}).click();
  await shows(page, '#results', 'port:p01');
  const answer = await holdBack(page, '**/graph/nodes?*');
  await page.locator('#results').getByRole('button', {name: 'Next'}).dblclick();
  answer();
  await shows(page, '#results', 'port:p16');
  assert.match(await page.locator('#results .pager').innerText(), /Page 2 of 4/);
  await page.locator('#results').getByRole('button', {name: 'Back'}).click();
  await shows(page, '#results', 'port:p01');
});

test('a list that shrinks falls back to its last page', async t => {
  const server = await startMockWith(t, onTheRoot(...numbered('port:p', 35)));
  const {page} = await openSynced(t, server.options, graphView);
  await page.locator('#search').fill('port:p');
  for (const first of ['p16', 'p31']) {
    await page.locator('#results').getByRole('button', {name: 'Next'}).click();
    await shows(page, '#results', first);
  }
  await server.publish(onTheRoot(...numbered('port:p', 20)));
  await shows(page, '#results', /Page 2 of 2.*p16/);
});
