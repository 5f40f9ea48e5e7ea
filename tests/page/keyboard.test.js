// The focus and the selection outlast actions and refreshes.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {onTheRoot, openSynced, refreshed, shows, startMock, startMockWith} from './support.js';

const hasFocus = locator => locator.evaluate(element => element.contains(document.activeElement));

async function openHold(t) {
  const server = await startMock(t, '--generate', '2000');
  const {page} = await openSynced(t, server.options);
  await server.tell('delete 800');
  await page.locator('.deletes a').first().waitFor();
  return {page, server};
}

test('the search is a few Tabs or one key away, even during a hold', async t => {
  const {page} = await openHold(t);
  let tabs = 0;
  for (; tabs < 300 && !await hasFocus(page.locator('#search')); ++tabs) await page.keyboard.press('Tab');
  assert.ok(tabs <= 5, `it took ${tabs} Tabs`);

  await page.locator('.deletes a').last().focus();
  await page.keyboard.type('/tenant-1:net-2');
  await shows(page, '#results', /(?<!\d)2 found/);
  for (const key of ['Enter', 'Tab', 'Enter']) await page.keyboard.press(key);
  await shows(page, '#node h2', 'routing-instance:default-domain:tenant-1:net-2');
});

test('each action leaves the focus where one goes on from', async t => {
  const server = await startMock(t, '--generate', '2000');
  const {page} = await openSynced(t, server.options, {at: '#view=graph'});
  await page.locator('#types').getByRole('button', {name: 'virtual-network', exact: true}).press('Enter');
  await shows(page, '#results li', 'virtual-network:');
  assert.ok(await hasFocus(page.locator('#results')));

  // To the last page, where the button has nothing left to do.
  const next = page.locator('#results').getByRole('button', {name: 'Next'});
  await next.focus();
  for (const number of [2, 3]) {
    await page.keyboard.press('Enter');
    await shows(page, '#results', `Page ${number} of 3`);
    assert.ok(await hasFocus(next));
  }

  const result = page.locator('#results a').first();
  await result.press('Enter');
  await shows(page, '#node', 'display-name');
  assert.ok(await hasFocus(page.locator('#node')));
  await page.goBack();
  await shows(page, '#node', 'Search for a node');
  assert.ok(await hasFocus(result));
});

test('a refresh keeps the focus, and the end of a hold hands it on', async t => {
  const {page, server} = await openHold(t);
  const type = page.locator('#waits').getByRole('button', {name: 'instance-ip', exact: true});
  await type.focus();
  await server.tell('delete 5');
  await shows(page, '#waits', 'delete 805');
  await refreshed(page);
  assert.ok(await hasFocus(type));

  await server.tell('stop');
  await page.locator('#waits section').waitFor({state: 'detached'});
  assert.ok(await hasFocus(page.locator('main')));
});

test('a word that was double-clicked in a part that has the focus stays selected', async t => {
  const server = await startMockWith(t, onTheRoot('network:red'));
  const {page} = await openSynced(t, server.options);
  await page.locator('#search').fill('network:');
  await shows(page, '#results', '1 found');
  await page.locator('#search').press('Enter');
  await page.getByText('1 found').dblclick({position: {x: 30, y: 8}});
  await server.publish(onTheRoot('network:red', 'network:blue'));
  await shows(page, '#results', '2 found');
  assert.equal(await page.evaluate(() => `${getSelection()}`), 'found');
});

test('selected text stays selected while the figures around it change', async t => {
  const server = await startMock(t, '--generate', '2000', '--database', 'production', '--generation', '7');
  const {page} = await openSynced(t, server.options);
  const select = (selector, words) => page.locator(selector).evaluate((element, wanted) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.data.includes(wanted));
    const at = texts.currentNode.data.indexOf(wanted);
    getSelection().setBaseAndExtent(texts.currentNode, at, texts.currentNode, at + wanted.length);
  }, words);
  const selected = () => page.evaluate(() => `${getSelection()}`);

  await select('body', 'production');
  await server.tell('delete 800');
  await shows(page, '#waits', 'delete 800');
  assert.equal(await selected(), 'production');

  await select('#waits', 'catching up');
  await server.tell('delete 5');
  await shows(page, '#waits', 'delete 805');
  assert.equal(await selected(), 'catching up');

  await select('#headline', server.url);
  const hasText = await page.locator('#headline').textContent();
  await page.locator('#headline', {hasText}).waitFor({state: 'detached'});
  assert.equal(await selected(), server.url);
});
