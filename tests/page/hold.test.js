// What a wait would delete, and what the operator is told to do about it.
// SCREENSHOT=FILE also saves the picture that the README shows.

import assert from 'node:assert/strict';
import {test} from 'node:test';
import {browser, dumpOf, ifmap, inSight, listen, numbered, onTheRoot, openPage, openSynced,
  releaseToken, releaseTokenFile, shows, startClient, startMock, startProxy, stateIs} from './support.js';

const withReleases = ['--release-token-file', releaseTokenFile];
const rowsOf = page => page.locator('.deletes tbody tr').evaluateAll(rows =>
  rows.map(row => [...row.cells].slice(0, 5).map(cell => cell.textContent).join(' | ')));

/** The server loses its last 121 items: a colour, and 60 ports that each have a link and an address. */
async function openHold(t, options = withReleases) {
  const ports = numbered('port:p', 60).reverse().flatMap(port =>
    [[['network:red', port], 'plug'], [[port], 'address', '10.0.0.1']]);
  const kept = onTheRoot('network:red', ...numbered('router:r', 20));
  const server = await startMock(t);
  await server.publish([...kept, [['network:red'], 'colour', 'crimson'], ...ports]);
  const client = await startClient(t, [...server.options, ...options]);
  const proxy = await startProxy(t, client);
  const page = await openPage(t, proxy);
  await stateIs(page, 'synced');
  // The publisher's digest would prove the deletes, so the client must see only a plain marker.
  client.child.kill('SIGSTOP');
  await server.tell('end-sessions');
  await server.publish(kept);
  await server.tell(`mark ${Date.now()}`);
  client.child.kill('SIGCONT');
  await stateIs(page, 'held');
  return {page, server, proxy};
}

/** The words of a command on the page, with its blanks filled in. */
async function commandOf(page, name) {
  const text = await page.locator('#waits code', {hasText: `ifmap ${name}`}).innerText();
  const blanks = {FILE: releaseTokenFile, USER: 'operator'};
  return text.split(' ').slice(1).map(word => blanks[word] ?? word);
}

test('whole objects come first, in order, under headings, and can be searched', async t => {
  const {page} = await openHold(t);
  await shows(page, '#waits', '60 objects would be deleted. 1 would stay, but lose properties or links.');
  assert.deepEqual(await page.locator('#waits th').allInnerTexts(),
    ['Type', 'Deleted', 'Lose a part', 'Type', 'Name', 'Would', 'Properties lost', 'Links lost', 'Which']);
  assert.deepEqual(await rowsOf(page),
    numbered('p', 15).map(name => `port | ${name} | be deleted | 1 | 1`));

  await page.locator('#waits').getByRole('searchbox').fill('RED');
  await shows(page, '.deletes', '1 found');
  assert.deepEqual(await rowsOf(page), ['network | red | stay | 1 | 60']);
  await page.getByRole('button', {name: 'What network:red would lose'}).click();
  await shows(page, '.deletes .items', 'property colour');
  assert.equal(await page.locator('.deletes .items a').count(), 60);

  await page.locator('#waits').getByRole('searchbox').fill('');
  await shows(page, '.deletes', 'be deleted');
  await page.locator('#waits').getByRole('button', {name: 'network', exact: true}).click();
  await shows(page, '.deletes', '1 found');
  await page.locator('.deletes').getByRole('link', {name: 'red'}).click();
  await shows(page, '#node', 'crimson');
  await page.getByRole('link', {name: '121 deletes are waiting.'}).click();
  await inSight(page.locator('#waits h2'));
});

test('the list stays on its page while the hold changes', async t => {
  const server = await startMock(t, dumpOf(onTheRoot(...numbered('port:p', 400))));
  const {page} = await openSynced(t, server.options);
  await server.tell('delete 200');
  await page.locator('.deletes').getByRole('button', {name: 'Next'}).click();
  await shows(page, '.deletes .pager', 'Page 2');
  const first = page.locator('.deletes a').first();
  const before = await first.innerText();
  await server.tell('delete 1');
  await shows(page, '#waits', '201 objects would be deleted');
  assert.equal(await first.innerText(), before);
});

test('with a hold time it says that the deletes will happen, and its command stops the clock', async t => {
  const {page, server} = await openHold(t, ['--hold-time', '900']);
  await shows(page, '#waits', /the deletes below happen in 1[45] min, at about \d\d:\d\d UTC/);
  await inSight(page.getByText('If the server is wrong'));
  await ifmap(...await commandOf(page, 'mark'), ...server.options.slice(2));
  await shows(page, '#waits', 'This wait does not end by itself. Nothing is deleted');
});

test('the release command works behind a proxy with a path, and no web page can release', async t => {
  const {page, server, proxy} = await openHold(t);
  const stranger = await browser.newPage();
  await stranger.goto(await listen(t, (_, reply) => reply.end('<p>')));
  const release = {method: 'POST', body: JSON.stringify({server: server.url, deletes: 121}),
    headers: {Authorization: `Bearer ${releaseToken}`}};
  await stranger.evaluate(([url, request]) =>
    Promise.allSettled(['cors', 'no-cors'].map(mode => fetch(url, {...request, mode}))),
  [`${proxy.client.url}/release`, release]);
  await stranger.close();
  assert.equal(await page.evaluate(async request => (await fetch('release', request)).status, release), 403);
  assert.equal((await (await fetch(`${proxy.url}/status`)).json()).state, 'held');

  await ifmap(...await commandOf(page, 'release'));
  await stateIs(page, 'synced');
  assert.equal(await page.locator('#waits section').count(), 0);
});

test('a command can be copied', async t => {
  const {page} = await openHold(t);
  await page.setViewportSize({width: 390, height: 700});
  await page.getByRole('button', {name: 'Copy the release command'}).click();
  const box = page.locator('#waits').getByRole('searchbox');
  await box.press('ControlOrMeta+V');
  assert.match(await box.inputValue(), /^ifmap release \S+ --server \S+ --deletes 121 --hold \w+ \S+ FILE$/);
});

test('no release is offered when releases are off', async t => {
  const {page} = await openHold(t, []);
  const card = await page.locator('#waits').innerText();
  assert.doesNotMatch(card, /ifmap release/);
  assert.match(card, /This port takes no releases/);
});

test('what is kept, and why the source of truth does not say that it is gone', async t => {
  const server = await startMock(t, '--generate', '1000', '--no-marker', '--contrail-api');
  const {page} = await openSynced(t, [...server.options, ...withReleases]);
  await shows(page, '#truth', /Last asked .* ago, and it answered\.$/);

  await server.tell('api error');
  await server.tell('restart 90');
  await shows(page, '#truth', /Problem: .*HTTP 500.* 100 items have been kept for/);
  const card = page.locator('#waits section', {hasText: 'the graph keeps them'});
  await card.locator('.deletes tbody tr').first().waitFor();
  assert.match(await card.locator('code').innerText(), /--deletes 100 /);

  await server.tell('refill');
  await card.waitFor({state: 'detached'});
  assert.doesNotMatch(await page.locator('#truth').innerText(), /kept/);
});

test('a server that is in the past, and what a release of it would do', async t => {
  const servers = [await startMock(t, '--generate', '300'), await startMock(t, '--generate', '300')];
  const {page} = await openSynced(t, [...servers.flatMap(({options}) => options), ...withReleases]);
  await servers[0].tell('delete 3');
  await shows(page, 'body', '162 links');
  await servers[0].tell('stop');
  await shows(page, '#troubles', 'Its server would take 3 items back');
  assert.equal(await page.locator('#waits ul li').count(), 3);
  await shows(page, '#waits', 'a release takes the graph back');
});

test('a server that restarts with a part of the graph, listed by type', async t => {
  const server = await startMock(t, '--generate', '20000', '--database', 'prod', '--generation', '4711');
  const {page, client} = await openSynced(t, [...server.options, ...withReleases]);
  await server.tell('restart 60');
  await server.tell('mark');
  await stateIs(page, 'held');
  await page.locator('#waits').getByRole('button', {name: 'virtual-network', exact: true}).click();
  const {total} = await (await fetch(`${client.url}/deletes/objects?type=virtual-network`)).json();
  await shows(page, '.deletes', `${total} found`);
  assert.deepEqual((await rowsOf(page)).map(row => row.split(' ')[0]), Array(15).fill('virtual-network'));
  if (!process.env.SCREENSHOT) return;
  await page.evaluate(() => scrollTo(0, 0));
  await page.mouse.move(0, 0);
  const card = await page.locator('#waits').boundingBox();
  const clip = {x: 0, y: 0, width: 1360, height: card.y + card.height + 11};
  await page.screenshot({path: process.env.SCREENSHOT, fullPage: true, clip});
});
