// Every view can be read in a narrow window, and what one asks for comes into sight.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {inSight, openSynced, releaseTokenFile, shows, startMock, stateIs} from './support.js';

const network = '#type=virtual-network&name=default-domain:tenant-1:net-2';
const phone = {width: 390, height: 700};

/** Runs in the page. */
function whatCannotBeRead() {
  const faults = new Set();
  if (document.documentElement.scrollWidth > innerWidth) faults.add('the page scrolls sideways');
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const {data, parentElement: element} = texts.currentNode;
    const range = new Range();
    range.selectNode(texts.currentNode);
    const lines = range.getClientRects().length;
    if (!data.trim() || lines === 0 || !element.checkVisibility()) continue;
    const size = parseFloat(getComputedStyle(element).fontSize) * (element.getScreenCTM?.().a ?? 1);
    if (size < 11) faults.add(`text of ${Math.round(size)} px`);
    if (lines > 3 && data.length / lines < 10) faults.add(`"${data}" takes ${lines} lines`);
  }
  return [...faults];
}

test('no text is tiny, squeezed or off the side, in any view', async t => {
  const server = await startMock(t, '--generate', '2000');
  const {page, client} = await openSynced(t, [...server.options, '--release-token-file', releaseTokenFile]);
  await server.tell('delete 10');
  await server.tell('restart 60');
  await server.tell('mark');
  await stateIs(page, 'held');
  const views = {[network]: '#node svg a', '#view=status': '.deletes a', '#view=changes': '#changes a'};
  for (const [address, content] of Object.entries(views)) {
    await page.goto(`${client.url}/${address}`);
    await page.locator(content).first().waitFor({state: 'attached'});
    for (const width of [390, 700, 920, 1360]) {
      await page.setViewportSize({width, height: 900});
      assert.deepEqual(await page.evaluate(whatCannotBeRead), [], `${address} at ${width} px`);
    }
  }
});

test('results, and a node that is opened, come into sight', async t => {
  const {page} = await openSynced(t, (await startMock(t, '--generate', '2000')).options, phone);
  await page.locator('#search').fill('net-2');
  const result = page.locator('#results').getByRole('link', {name: /^virtual-network:/}).first();
  await inSight(page.locator('#results a').first());
  await result.click();
  await inSight(page.locator('#node h2', {hasText: 'virtual-network:'}));
  await page.locator('#node').getByRole('link', {name: /^routing-instance:/}).click();
  await inSight(page.locator('#node h2', {hasText: 'routing-instance:'}));

  await page.locator('#search').fill('');
  await page.locator('#types').getByRole('button', {name: 'virtual-router', exact: true}).click();
  await shows(page, '#results li', 'virtual-router:');
  await inSight(page.locator('#results a').first());
});

test('a node that the address names is in sight from the start', async t => {
  const server = await startMock(t, '--generate', '2000');
  const {page} = await openSynced(t, server.options, {...phone, at: network});
  await shows(page, '#types', 'virtual-router');
  await shows(page, '#node', 'display-name');
  await inSight(page.locator('#node h2'));
});
