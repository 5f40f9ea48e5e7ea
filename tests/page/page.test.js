// Drives the introspection page in headless Chromium, against a real client and the mock.
// SCREENSHOT=FILE also saves the picture that the README shows.

import assert from 'node:assert/strict';
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {tmpdir} from 'node:os';
import {createInterface} from 'node:readline';
import {after, before, test} from 'node:test';
import {chromium} from 'playwright-core';

const scratch = mkdtempSync(`${tmpdir()}/ifmap-page-`);
let browser;

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], {encoding: 'utf8'}).trim();
  browser = await chromium.launch({executablePath, args: ['--disable-gpu', '--disable-quic']});
});
after(async () => {
  await browser?.close();
  rmSync(scratch, {recursive: true});
});

function run(t, args, stdio) {
  const child = spawn(process.env.IFMAP_COMMAND, args, {stdio, env: {...process.env, IFMAP_PASSWORD: 'secret'}});
  t.after(() => child.kill());
  return child;
}

async function serve(t, ...args) {
  const child = run(t, ['mock', ...args], ['pipe', 'pipe', 'inherit']);
  const [line] = await once(createInterface(child.stdout), 'line');
  return {options: line.split(' '), tell: command => child.stdin.write(`${command}\n`)};
}

/** Fails the test if the page throws, opens a dialog or asks anyone but the client. */
async function openPage(t, ...servers) {
  return openPageOf(t, ['watch'], servers);
}

async function openPageOf(t, command, servers, output = 'ignore') {
  writeFileSync(`${scratch}/token`, 'open-sesame');
  const client = run(t, [...command, '--user', 'cn1', '--introspect', '127.0.0.1:0', '--release-token-file', `${scratch}/token`,
    ...servers.flatMap(server => server.options)], ['ignore', output, 'pipe']);
  const [line] = await once(createInterface(client.stderr), 'line');
  const url = line.split(' ').at(-1);
  const page = await browser.newPage({viewport: {width: 1360, height: 900}});
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on('pageerror', error => faults.push(error.message));
  page.on('dialog', dialog => faults.push(dialog.message()));
  page.on('request', request => request.url().startsWith(url) || faults.push(request.url()));
  t.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  await page.locator('#headline .badge.synced').waitFor();
  return {page, url, client};
}

function dumpOf(name, items) {
  const escape = text => text.replace(/[&<"]/g, character => `&#${character.charCodeAt(0)};`);
  const identity = node => `<identity name="${escape(node)}" type="other" other-type-definition="extended"/>`;
  const xml = items.map(([ends, type, text = '']) =>
    `<resultItem>${ends.map(identity).join('')}<metadata><contrail:${type}>${escape(text)}</contrail:${type}></metadata></resultItem>`);
  writeFileSync(`${scratch}/${name}`, `<searchResult>${xml.join('\n')}</searchResult>`);
  return `${scratch}/${name}`;
}

test('a failover, a search, a walk, and what a hold would delete', async t => {
  const marked = ['--generate', '20000', '--database', 'prod', '--generation', '4711'];
  const [a, b] = await Promise.all([serve(t, ...marked), serve(t, ...marked)]);
  const {page, url, client} = await openPage(t, a, b);
  assert.match(await page.locator('#headline').innerText(), /generation 4711 of prod/);

  a.tell('stop');
  await page.locator('#headline', {hasText: `on ${b.options[1]}`}).locator('.badge.synced').waitFor();
  assert.equal(await page.locator('.strip .synced').count(), 2);
  assert.match(await page.locator('#servers').innerText(), /closed the connection|connection lost/);

  await page.getByRole('searchbox').fill('TENANT-1:NET-2');
  await page.locator('#results').getByRole('link', {name: /^virtual-network:/}).first().click();
  await page.locator('#node .properties', {hasText: 'virtual-network-network-id'}).waitFor();
  const network = page.url();
  await page.locator('svg a', {hasText: 'instance-ip:'}).first().click();
  await page.locator('#node .properties', {hasText: /instance-ip-address 100\.64\./}).waitFor();
  await page.goBack();
  assert.equal(page.url(), network);

  b.tell('restart 60');
  b.tell('mark');
  const card = page.locator('#waits section.held');
  await card.getByRole('button', {name: 'virtual-network', exact: true}).click();
  await card.locator('li:first-child', {hasText: /^virtual-network:\S+ [\w-]+$/}).waitFor();
  assert.ok((await card.locator('.deletes li').allInnerTexts()).every(text => text.startsWith('virtual-network:')));
  if (process.env.SCREENSHOT) await page.screenshot({path: process.env.SCREENSHOT, fullPage: true});

  // Another site cannot release the hold, even one that knows the token.
  const site = createServer((_, reply) => reply.end('<p>')).listen(0, '127.0.0.1');
  t.after(() => site.close());
  await once(site, 'listening');
  const stranger = await browser.newPage();
  await stranger.goto(`http://127.0.0.1:${site.address().port}`);
  await stranger.evaluate(([target, body]) => Promise.allSettled(['cors', 'no-cors'].map(mode =>
    fetch(target, {method: 'POST', mode, body, headers: {Authorization: 'Bearer open-sesame'}}))),
  [`${url}/release`, JSON.stringify({server: b.options[1], deletes: 8000})]);
  await stranger.close();
  assert.equal((await (await fetch(`${url}/status`)).json()).state, 'held');

  const command = (await card.locator('code').innerText()).replace('FILE', `${scratch}/token`).split(' ');
  execFileSync(process.env.IFMAP_COMMAND, command.slice(1), {stdio: 'ignore'});
  await card.waitFor({state: 'detached'});

  client.kill();
  await page.getByRole('alert').waitFor();
});

test('the standby, what is wrong with it, and its takeover', async t => {
  const [a, b] = await Promise.all([serve(t, '--generate', '400'), serve(t, '--generate', '400')]);
  const {page} = await openPage(t, a, b, {options: ['--standby']});
  const standby = page.locator('#standby');
  await standby.filter({hasText: 'is ready to take over'}).waitFor();
  assert.equal(await page.locator('#waits section').count(), 0);

  b.tell('restart 50');
  await standby.filter({hasText: 'no end-of-RIB marker. It differs from the graph in 200 items.'}).waitFor();
  b.tell('refill');
  await standby.filter({hasText: /is ready to take over\.$/}).waitFor();

  a.tell('stop');
  await page.locator('#headline', {hasText: `on ${b.options[1]}`}).locator('.badge.synced').waitFor();
  await standby.filter({hasText: /There is none: .*refused/}).waitFor();
});

test('what is kept, and why the source of truth does not say that it is gone', async t => {
  const server = await serve(t, '--generate', '1000', '--no-marker', '--contrail-api');
  const {page} = await openPage(t, server, {options: ['--end-of-rib', 'quiet', '--quiet-period', '0.5']});
  const truth = page.locator('#truth');
  await truth.filter({hasText: /Last asked .* ago, and it answered\.$/}).waitFor();

  server.tell('api error');
  server.tell('restart 90');
  await truth.filter({hasText: /Problem: .*HTTP 500.* 100 items have been kept for/}).waitFor();
  const card = page.locator('#waits section', {hasText: 'the graph keeps them'});
  await card.locator('.deletes li').first().waitFor();
  assert.match(await card.locator('code').innerText(), /--deletes 100 /);

  server.tell('refill');
  await card.waitFor({state: 'detached'});
  assert.doesNotMatch(await truth.innerText(), /kept/);
});

test('a relay lists its subscribers, and a plain client has no such section', async t => {
  const server = await serve(t, '--generate', '300');
  writeFileSync(`${scratch}/users`, '<b>cn2:secret');
  const {page} = await openPageOf(t, ['relay', '--listen', '127.0.0.1:0', '--users', `${scratch}/users`], [server]);
  const relay = page.locator('#relay');
  const [url] = (await relay.getByText('serves 0 subscribers').innerText()).split(' ');
  const subscriber = run(t, ['watch', '--server', url, '--insecure', '--user', '<b>cn2'], 'ignore');
  await relay.locator('tr', {hasText: /<b>cn2.*up to date/}).waitFor();
  subscriber.kill('SIGSTOP');
  t.after(() => subscriber.kill('SIGCONT'));
  // The first change may still go into the poll that it had open.
  const graph = await page.locator('#headline').getByText('nodes').innerText();
  server.tell('delete 1');
  await page.locator('#headline', {hasText: graph.split(' · ')[0]}).waitFor({state: 'detached'});
  server.tell('delete 1');
  await relay.locator('tr', {hasText: 'not polling'}).waitFor();

  const plain = await openPage(t, await serve(t, '--generate', '300'));
  assert.equal(await plain.page.locator('#relay').isVisible(), false);
});

test('a feed that is stuck is named beside the state, until it has caught up', async t => {
  const server = await serve(t, '--generate', '5000');
  const {page, client} = await openPageOf(t, ['watch', '--format', 'text'], [server], 'pipe');
  client.stdout.pause();
  await page.locator('#troubles', {hasText: 'A feed is behind.'}).waitFor();
  assert.match(await page.locator('#feeds').innerText(), /unnamed\s+behind\s+[\d,]+\s+\d+ s\s+\d+ s\s+0/);
  assert.equal(await page.locator('#subgraphs').isVisible(), false);
  client.stdout.resume();
  await page.locator('#feeds', {hasText: 'keeps up'}).waitFor();
  assert.equal(await page.locator('#troubles').innerText(), '');
});

test('why a vRouter has a network', async t => {
  const router = 'virtual-router:<b>compute-1';
  const server = await serve(t, dumpOf('share.xml', [
    [['config-root:root', router], 'has'], [['config-root:root', 'virtual-network:blue'], 'has'],
    [[router, 'virtual-machine:web'], 'virtual-router-virtual-machine'],
    [['virtual-machine:web', 'virtual-machine-interface:eth0'], 'virtual-machine-interface-virtual-machine'],
    [['virtual-machine-interface:eth0', 'virtual-network:red'], 'virtual-machine-interface-virtual-network']]));
  const {page} = await openPage(t, server, {options: ['--share', '<b>compute-1']});
  await page.locator('#subgraph-list').getByRole('link', {name: '<b>compute-1'}).click();
  await page.locator('#types', {hasText: 'config-root'}).waitFor({state: 'detached'});
  await page.locator('#types').getByRole('button', {name: 'virtual-network', exact: true}).click();
  await page.locator('#results', {hasText: '1 found'}).getByRole('link').click();
  await page.locator('.path', {hasText: 'virtual-network:red'}).waitFor();
  assert.deepEqual(await page.locator('.path a').allInnerTexts(),
    [router, 'virtual-machine:web', 'virtual-machine-interface:eth0', 'virtual-network:red']);

  await page.getByRole('searchbox').fill('blue');
  await page.locator('#results', {hasText: 'Nothing in the subgraph.'}).getByRole('link').click();
  await page.locator('.path', {hasText: 'It is not in the subgraph <b>compute-1.'}).waitFor();
  await page.getByRole('link', {name: 'Show the whole graph'}).click();
  await page.locator('#types', {hasText: 'config-root'}).waitFor();
});

// No command has local items or a callback that throws, so these are put into a real client's replies.
test('a failing feed, a cache that cannot be saved, and local items', async t => {
  const {page, url} = await openPage(t, await serve(t, dumpOf('local.xml', [
    [['config-root:root', 'thing:a'], 'tie'], [['thing:a'], 'note', 'mine']])));
  const amend = (pattern, change) => page.route(pattern, async route => {
    const json = await (await route.fetch()).json();
    change(json);
    await route.fulfill({json});
  });
  await amend('**/status?', status => {
    Object.assign(status.feeds[0], {name: 'bgp', failing: 1, errors: 3, problem: 'bgp: <i>1.10 is no number'});
    status.cache_problem = 'the disk is full';
  });
  await amend('**/graph/node?*', node => node.local_properties.push('note'));
  await amend('**/graph/links?*', ({links}) => Object.assign(links[0], {local: true}));
  await page.goto(`${url}/#type=thing&name=a`);
  await page.locator('#troubles', {hasText: 'A feed is failing. Cache: the disk is full.'}).waitFor();
  assert.equal(await page.locator('#feeds .problem').innerText(), 'bgp: <i>1.10 is no number');
  await page.locator('.properties', {hasText: 'note (local) mine'}).waitFor();
  await page.locator('svg path.local').waitFor({state: 'attached'});
  await page.unrouteAll({behavior: 'wait'});
});

test('names and values stay text', async t => {
  const hostile = '<img src=x onerror=alert(1)>"\'&amp; + #%41';
  const {page} = await openPage(t, await serve(t, '--database', hostile, dumpOf('hostile.xml', [
    [['config-root:root', `thing:${hostile}`], 'tie', hostile], [[`thing:${hostile}`], 'note', `<script>alert(2)</script>`]])));
  await page.getByRole('searchbox').fill('"\'&amp; +');
  await page.locator('#results a').click();
  await page.locator('svg a').waitFor();
  assert.equal(await page.locator('#node h2').textContent(), `thing:${hostile}`);
  assert.equal(await page.locator('.properties li').textContent(), 'note <script>alert(2)</script>');
  assert.equal(await page.locator('img, body script').count(), 0);
});

test('a node with 100,000 links is shown a page at a time', async t => {
  const spokes = Array.from({length: 100_000}, (_, number) => [['config-root:root', `spoke:${100_000 + number}`], 'hub']);
  const {page, url} = await openPage(t, await serve(t, dumpOf('hub.xml', spokes)));
  await page.goto(`${url}/#type=config-root&name=root`);
  await page.locator('#node').getByRole('button', {name: 'Next'}).click();
  await page.locator('#node .pager', {hasText: '21–40 of 100,000'}).waitFor();
  assert.match(await page.locator('svg a').first().textContent(), /^spoke:100020/);
  assert.ok(await page.locator('*').count() < 500);
});
