// The page knows which process it talks to, says when it has lost it, and asks for the read token.

import assert from 'node:assert/strict';
import {once} from 'node:events';
import {test} from 'node:test';
import {fileWith, inSight, numbered, onTheRoot, openPage, openSynced, shows, startClient, startMock,
  startMockWith, startProxy, stateIs} from './support.js';

async function kill({child}) {
  child.kill('SIGKILL');
  await once(child, 'exit');
}

test('after a quick restart during a hold, nothing of the old process is left', async t => {
  // The two graphs have the same counts, so only the process tells them apart.
  const graphOf = (type, colour) =>
    [...onTheRoot('network:red', ...numbered(`${type}:`, 200)), [['network:red'], 'colour', colour]];
  const server = await startMockWith(t, graphOf('port', 'crimson'));
  const first = await startClient(t, server.options);
  const proxy = await startProxy(t, first);
  const page = await openPage(t, proxy, {at: '#type=network&name=red'});
  await shows(page, '#node', 'crimson');
  await server.tell('restart');
  await server.tell(`mark ${Date.now()}`);
  await stateIs(page, 'held');

  const second = await startClient(t, (await startMockWith(t, graphOf('router', 'scarlet'))).options);
  await stateIs(await openPage(t, second), 'synced');
  proxy.client = second;
  await stateIs(page, 'synced');
  assert.doesNotMatch(await page.locator('main').innerText(), /crimson|\bport\b/);
  await shows(page, '#node', 'scarlet');
  await shows(page, '#types', 'router');
  assert.match(await page.locator('#replaced').innerText(),
    new RegExp(`restarted at .* UTC.*shows process ${second.child.pid} .*not process ${first.child.pid} `));
  await page.getByRole('link', {name: 'Status', exact: true}).click();
  await page.locator('#status-view').waitFor();
  assert.equal(await page.locator('#waits section').count(), 0);
});

test('a lost client is reported with the time, wherever one has scrolled to', async t => {
  const server = await startMock(t, '--generate', '300');
  const proxy = await startProxy(t, await startClient(t, server.options));
  const page = await openPage(t, proxy, {width: 390, height: 500});
  await stateIs(page, 'synced');
  await page.keyboard.press('End');
  await page.waitForFunction(() => scrollY > 100);
  const green = await page.locator('.strip .synced').evaluate(part => getComputedStyle(part).backgroundColor);
  const countGreen = () => page.locator('body *').evaluateAll((all, colour) =>
    all.filter(each => getComputedStyle(each).backgroundColor === colour).length, green);

  await kill(proxy.client);
  const lost = page.locator('#lost');
  await lost.waitFor();
  await inSight(lost);
  const [, since] = (await lost.innerText()).match(/No answer from the client since (.*? UTC)/);
  assert.ok(Math.abs(Date.now() - Date.parse(since)) < 60_000, since);
  assert.equal(await countGreen(), 0);

  proxy.client = await startClient(t, server.options);
  await stateIs(page, 'synced');
  assert.equal(await lost.isVisible(), false);
  assert.ok(await countGreen() > 0);
});

test('a client that hangs does not look well', async t => {
  const {page, client} = await openSynced(t, (await startMock(t, '--generate', '300')).options);
  client.child.kill('SIGSTOP');
  await shows(page, '#lost', 'its reply is overdue');
  assert.match(await page.locator('#headline').innerText(), /^no answer/);
  client.child.kill('SIGCONT');
  await stateIs(page, 'synced');
  assert.equal(await page.locator('#replaced').isVisible(), false);
});

test('the read token is asked for, and kept until it is forgotten', async t => {
  const server = await startMockWith(t, onTheRoot('network:red'));
  const client = await startClient(t, [...server.options, '--introspect-token-file', fileWith('let-me-in')]);
  const page = await openPage(t, client, {at: '#type=network&name=red'});
  const box = page.getByLabel('Read token');
  const enter = async token => {
    await box.fill(token);
    await box.press('Enter');
  };
  await enter('lét-me-in');
  await shows(page, '#login', 'A token is one word, in ASCII.');
  await enter('wrong');
  await shows(page, '#login', 'The client refused that token.');
  assert.equal(await page.locator('#lost').isVisible(), false);
  await enter(' let-me-in ');
  await shows(page, '#node svg', 'config-root');

  await page.reload();
  await shows(page, '#node svg', 'config-root');
  assert.deepEqual(await page.evaluate(() => [Object.values(sessionStorage), localStorage.length]),
    [['let-me-in'], 0]);
  await page.getByRole('button', {name: 'Forget the token'}).click();
  await box.waitFor();
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
});
