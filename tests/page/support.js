// What the tests of the page share: headless Chromium, and real clients of the mock.

import assert from 'node:assert/strict';
import {execFile, execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {createServer, request} from 'node:http';
import {tmpdir} from 'node:os';
import {createInterface} from 'node:readline';
import {after, afterEach, before} from 'node:test';
import {promisify} from 'node:util';
import {chromium} from 'playwright-core';

const scratch = mkdtempSync(`${tmpdir()}/ifmap-page-`);
const ownDirectories =
  {RUNTIME_DIRECTORY: '', XDG_RUNTIME_DIR: scratch, IFMAP_RUNDIR: scratch, STATE_DIRECTORY: scratch};
const env = {...process.env, ...ownDirectories, IFMAP_PASSWORD: 'secret'};
const faults = [];
let files = 0;
export let browser;

before(async () => {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], {encoding: 'utf8'}).trim();
  const args = ['--disable-gpu', '--disable-quic', '--disable-lcd-text'];
  browser = await chromium.launch({executablePath, args});
});
after(async () => {
  await browser?.close();
  rmSync(scratch, {recursive: true});
});
afterEach(() => assert.deepEqual(faults.splice(0), []));

export function fileWith(text) {
  const path = `${scratch}/${++files}`;
  writeFileSync(path, text, {mode: 0o600});
  return path;
}

export const releaseToken = 'open-sesame';
export const releaseTokenFile = fileWith(releaseToken);

// Graphs. An item is [its one or two nodes, its name, its content as XML].

export const root = 'config-root:root';
export const asXml = text => text.replace(/[&<"]/g, character => `&#${character.charCodeAt(0)};`);
export const onTheRoot = (...nodes) => nodes.map(node => [[root, node], 'has']);
export const numbered = (prefix, count) =>
  Array.from({length: count}, (_, index) => `${prefix}${`${index + 1}`.padStart(`${count}`.length, '0')}`);

export function dumpOf(items) {
  const identity = node => `<identity name="${asXml(node)}" type="other" other-type-definition="extended"/>`;
  const results = items.map(([ends, name, content = '']) => `<resultItem>${ends.map(identity).join('')}` +
    `<metadata><contrail:${name}>${content}</contrail:${name}></metadata></resultItem>`);
  return fileWith(`<searchResult>${results.join('\n')}</searchResult>`);
}

// Processes

/** Runs the command to its end. */
export const ifmap = (...args) => promisify(execFile)(process.env.IFMAP_COMMAND, args, {env});

/** Leaves the command running until the test ends. */
export function start(t, args, stdio) {
  const child = spawn(process.env.IFMAP_COMMAND, args, {stdio, env});
  t.after(() => child.kill('SIGKILL'));  // The test may have paused it.
  return child;
}

export async function startMock(t, ...args) {
  const child = start(t, ['mock', ...args], ['pipe', 'pipe', 'inherit']);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const options = (await lines.next()).value.split(' ');
  return {
    options,
    url: options[1],
    async tell(command) {
      child.stdin.write(`${command}\n`);
      assert.equal((await lines.next()).value, 'ok');
    },
    /** Replaces what was published before. */
    publish: items => ifmap('publish', dumpOf(items), '--force', '--user', 'api-server', ...options),
  };
}

export async function startMockWith(t, items) {
  const server = await startMock(t);
  await server.publish(items);
  return server;
}

export async function startClient(t, options, {command = 'watch', user = 'cn1', output = 'ignore'} = {}) {
  const child = start(t, [command, '--user', user, '--introspect', '127.0.0.1:0', ...options],
    ['ignore', output, 'pipe']);
  const log = [];
  for await (const line of createInterface(child.stderr)) {
    const url = line.match(/introspection at (\S+)/)?.[1];
    log.push(line);
    if (!url) continue;
    child.stderr.resume();
    return {url, child};
  }
  assert.fail(`the client has ended: ${log.join('\n')}`);
}

export async function listen(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

/** Serves `client` below a path. Setting `client` to another is a restart that no request falls into. */
export async function startProxy(t, client) {
  const path = '/nodes/cn1';
  const proxy = {client};
  const origin = await listen(t, (incoming, reply) => {
    const fail = status => reply.headersSent ? reply.destroy() : reply.writeHead(status).end('<h1>Sorry');
    if (!incoming.url.startsWith(`${path}/`)) return fail(404);
    const {method, headers} = incoming;
    const onward = request(proxy.client.url + incoming.url.slice(path.length), {method, headers},
      answer => answer.pipe(reply.writeHead(answer.statusCode, answer.headers)));
    incoming.pipe(onward.on('error', () => fail(502)));
  });
  proxy.url = origin + path;
  return proxy;
}

// The page

/** Fails the test if the page throws, opens a dialog, breaks its security policy or asks anyone else. */
export async function openPage(t, {url}, {at = '', width = 1360, height = 900} = {}) {
  const page = await browser.newPage({viewport: {width, height}});
  page.setDefaultTimeout(30_000);
  page.on('pageerror', error => faults.push(error.message));
  page.on('dialog', dialog => faults.push(dialog.message()));
  page.on('console', line => line.text().includes('Content Security Policy') && faults.push(line.text()));
  page.on('request', asked => asked.url().startsWith(url) || faults.push(asked.url()));
  t.after(() => page.close());
  // Or most of a test's time would go into the second between two refreshes.
  await page.addInitScript(() => {
    const later = window.setTimeout;
    window.setTimeout = (callback, delay) => later(callback, delay === 1000 ? 250 : delay);
  });
  await page.goto(`${url}/${at}`);
  return page;
}

export const stateIs = (page, state) => page.locator(`#headline .badge.${state}`).waitFor();

/** Starts a client with these options, and opens its page. */
export async function openSynced(t, options, view) {
  const client = await startClient(t, options);
  const page = await openPage(t, client, view);
  await stateIs(page, 'synced');
  return {page, client};
}

/** Waits until the element holds the text. */
export const shows = (page, selector, hasText) => page.locator(selector, {hasText}).first().waitFor();

/** Waits until the page has shown a status that it asked for after this call: it then asks for the next. */
export async function refreshed(page) {
  await page.waitForRequest('**/status?');
  await page.waitForRequest('**/status?');
}

/** Keeps the page's requests for this pattern waiting, until the function that it returns is called. */
export async function holdBack(page, pattern) {
  let letThrough;
  const isLetThrough = new Promise(resolve => letThrough = resolve);
  await page.route(pattern, route => isLetThrough.then(() => route.continue()));
  return letThrough;
}

/** Waits until the start of the element is in the window, with nothing over it. */
export async function inSight(locator) {
  await locator.page().waitForFunction(element => {
    const {left, top} = element.getClientRects()[0] ?? {left: -9, top: -9};
    return element.contains(document.elementFromPoint(left + 4, top + 6));
  }, await locator.elementHandle());
}
