// A property, or the data of a link, as a line or as a table of its fields.

import {faint, html, table} from './dom.js';
import {counted} from './words.js';

const mostShown = 500;
const mostUnfolded = 20;

/** @type {(path: string, value: unknown) => [string, string][]} */
function fieldsOf(path, value) {
  if (Array.isArray(value)) return value.flatMap((each, index) => fieldsOf(`${path}[${index}]`, each));
  if (value === null || typeof value !== 'object') return [[path, `${value ?? ''}`]];
  return Object.entries(value).flatMap(([name, each]) => fieldsOf(path ? `${path}/${name}` : name, each));
}

/** @type {(name: string, value: unknown) => HTMLElement} */
export function property(name, value) {
  const fields = fieldsOf('', value);
  if (fields.length === 1 && !fields[0][0])
    return html('li', {'data-key': name}, faint(`${name} `), fields[0][1]);
  const rows = fields.slice(0, mostShown).map(([path, text]) => ({key: path, cells: [faint(path), text]}));
  const isUnfolded = name !== 'id-perms' && fields.length <= mostUnfolded;
  return html('li', {'data-key': name}, html('details', isUnfolded ? {open: ''} : {},
    html('summary', {class: 'faint'}, name), table({Field: 'name', Value: 'name'}, rows),
    fields.length > mostShown ? `A dump has the other ${counted(fields.length - mostShown, 'field')}.` : ''));
}
