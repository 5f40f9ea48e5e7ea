// The view of recent changes.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {asXml, numbered, onTheRoot, openSynced, refreshed, shows, startMockWith} from './support.js';

const changesView = {at: '#view=changes'};
const graphWith = (colour, password) =>
  [...onTheRoot('network:red'), [['network:red'], 'colour', asXml(colour)],
    [['network:red'], 'login', `<password>${password}</password>`]];

test('when, from where, by whom and what, newest first, and without secrets', async t => {
  const server = await startMockWith(t, [...graphWith('crimson', 'hunter2'), ...onTheRoot('port:p1')]);
  const {page} = await openSynced(t, server.options, changesView);
  await shows(page, '#changes', '4 items added');
  assert.match(await page.locator('#changes').innerText(), /complete only from .* UTC/);

  await server.publish(graphWith('crimson', 'hunter2'));
  await shows(page, '#changes tr', /link deleted.*port:p1/);
  assert.equal(await page.locator('#changes tr', {hasText: 'link deleted'}).locator('details').count(), 0);
  await server.publish(graphWith('<img src=x>', 'hunter3'));
  const newest = page.locator('#changes tbody tr').first();
  await newest.filter({hasText: 'node changed'}).waitFor();
  const [time, , what, from, publisher] = await newest.locator('td').allInnerTexts();
  assert.match(time, /^\d\d-\d\d \d\d:\d\d:\d\d$/);
  assert.deepEqual(what.split('\n'),
    ['network:red', 'colour: crimson → <img src=x>', 'login/password: *** → ***']);
  assert.equal(`https://${from}`, server.url);
  assert.match(publisher, /api-server/);

  await page.getByLabel('Search the changes').fill('CRIMSON');
  await shows(page, '#changes', '1 found');
  await page.locator('#changes').getByRole('link', {name: 'network:red'}).click();
  await shows(page, '#node', 'password***');
});

test('the list can be paged, and paused', async t => {
  const server = await startMockWith(t, onTheRoot('network:red'));
  const {page} = await openSynced(t, server.options, changesView);
  await server.publish(onTheRoot('network:red', ...numbered('port:p', 30)));
  await page.locator('#changes').getByRole('button', {name: 'Next'}).click();
  await shows(page, '#changes', 'Page 2 of 2');
  await page.locator('#changes').getByRole('button', {name: 'First'}).click();
  await shows(page, '#changes', 'Page 1 of 2');

  await page.getByLabel('Pause the list').check();
  await page.locator('#changes[aria-busy=false]').waitFor();  // A pause lets an open question finish.
  await server.publish(onTheRoot('network:red', 'network:blue', ...numbered('port:p', 30)));
  await shows(page, '#facts', '32 links');
  await refreshed(page);
  assert.doesNotMatch(await page.locator('#changes').innerText(), /blue/);
  await page.getByLabel('Pause the list').uncheck();
  await shows(page, '#changes', 'network:blue');
});
