// What has changed in the graph lately, newest first.

/** @import {Change, Field, Status} from './api.js' */
/** @import {Child} from './dom.js' */
import {linkTo} from './address.js';
import {ask} from './api.js';
import {afterTyping, byId, clock, faint, host, html, inputById, paragraph, strong, table} from './dom.js';
import {Pager} from './pager.js';
import {counted, dateAndTime, grouped} from './words.js';

const box = inputById('change-search');
const period = /** @type {HTMLSelectElement} */ (byId('period'));
const paused = inputById('pause');
/** @type {?Status} */
let latest = null;

/** @param {Field} field */
function describeField({path, before, after}) {
  /** @type {(tag: string, value: ?string) => HTMLElement} */
  const side = (tag, value) => value ? html(tag, {}, value) : faint(value === null ? '(none)' : '(empty)');
  return html('li', {}, faint(path ? `${path}: ` : ''), side('del', before), ' → ', side('ins', after));
}

/** @type {(change: Change) => Child[]} */
function describeSubject({node, link, items, listed = 0}) {
  if (node) return [linkTo(node)];
  if (link) return [link.type, ...link.ends.map(end => html('div', {}, linkTo(end)))];
  if (!items) return [];
  return [`${counted(items.added, 'item')} added, ${grouped(items.changed)} changed and ` +
    `${grouped(items.deleted)} deleted at once. `,
  strong(listed > 0 ? `Only ${counted(listed, 'change of it is', 'changes of it are')} listed.` :
    'They are not listed one by one.')];
}

/** @param {Change} change */
function describeFields({event, link, fields = [], more_fields: more = 0}) {
  const isBareLink = link && fields.every(({before, after}) => !before && !after);
  if (isBareLink || fields.length === 0) return '';
  const list = html('ul', {class: 'items'}, ...fields.map(describeField),
    more > 0 ? html('li', {}, faint(`and ${counted(more, 'more field')}`)) : '');
  // The fields are the news of an edit. Those of a whole object would bury the list.
  return event.endsWith('_changed') ? list :
    html('details', {}, html('summary', {class: 'faint'}, counted(fields.length + more, 'field')), list);
}

/** @param {Change} change */
function rowOf(change) {
  const {id, time, server, publisher, event, replaced} = change;
  const words = event === 'commit' ? 'many at once' : event.replace('_', ' ');
  const what = html('div', {}, html('div', {}, ...describeSubject(change)),
    replaced ? html('div', {}, strong('Replaced'), ' by a new object of this name, with another UUID') : '',
    describeFields(change));
  const kind = html('span', {class: event.split('_').at(-1) ?? ''}, words);
  return {key: `${id}`, cells: [clock(time), kind, what, host(server), publisher ?? faint('unknown')]};
}

/**
 * "No changes" must not be taken for the whole hour when the client has run for five minutes.
 * @param {string} since
 */
function describeReach(since) {
  const start = Date.parse(latest?.time ?? since) - Number(period.value) * 1000;
  if (period.value && Date.parse(since) <= start) return '';
  return paragraph(strong(`The list is complete only from ${dateAndTime(since)}.`),
    ' The client remembers a limited number of changes, and none from before it started.');
}

const columns = {'Time (UTC)': '', 'Change': 'tight', 'What': 'long widest', 'Server': 'name labelled',
  'Publisher': 'name labelled'};
const pager = new Pager(byId('changes'), 25, async query => {
  const page = await ask('changes', {...query, search: box.value.trim(), seconds: period.value});
  return {...page, rows: page.changes};
}, ({rows, total, since}) => ({
  above: [describeReach(since), paragraph(faint(`${grouped(total)} found`))],
  list: rows.length > 0 ? [table(columns, rows.map(rowOf))] : [],
}));
afterTyping(box, () => pager.restart());
period.addEventListener('change', () => pager.restart());

/** @param {Status} status */
export function showChanges(status) {
  if (status.process.id !== latest?.process.id) paused.checked = false;
  latest = status;
  if (!paused.checked) pager.follow(status);
}
