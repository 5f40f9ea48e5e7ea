// Finding a node, and the counts by type.

/** @import {Counts, Status} from './api.js' */
import {addressOf, chosenSubgraph, labelOf, linkTo} from './address.js';
import {ask, nullIfGone} from './api.js';
import {afterTyping, byId, html, inputById, paragraph, reveal, strong, table} from './dom.js';
import {TypeFilter} from './filter.js';
import {Live} from './live.js';
import {Pager} from './pager.js';
import {show} from './patch.js';
import {grouped} from './words.js';

const box = inputById('search');
let subgraph = '';

const filter = new TypeFilter(isByReader => {
  results.restart();
  types.reload();
  if (isByReader) reveal(byId('results'));
});

/** @param {Record<string, string>} query */
async function find(query) {
  const wanted = {search: box.value.trim(), type: filter.type};
  if (!wanted.search && !wanted.type)
    return {total: 0, next: null, rows: [], isAsked: false, isOutside: false};
  const inside = await ask('graph/nodes', {...query, ...wanted, subgraph}).catch(nullIfGone);
  const isOutside = !inside || (subgraph !== '' && inside.total === 0);
  const page = isOutside ? await ask('graph/nodes', {...query, ...wanted}) : inside;
  return {...page, rows: page.nodes, isAsked: true, isOutside};
}

const results = new Pager(byId('results'), 15, find, ({rows, total, isAsked, isOutside}) => ({
  above: [filter.describe(), isOutside ? paragraph('Nothing in the subgraph. In the whole graph:') : '',
    isAsked ? html('p', {class: 'faint', role: 'status'}, `${grouped(total)} found`) : ''],
  list: [html('ul', {}, ...rows.map(node =>
    html('li', {'data-key': labelOf(node)}, linkTo(node, subgraph))))],
}));
afterTyping(box, () => results.restart());

/** @type {(heading: string, counts: Counts, label: (type: string) => HTMLElement | string) => HTMLElement} */
const countTable = (heading, counts, label) => table({[heading]: 'name', Count: 'number'},
  Object.entries(counts).map(([type, count]) => ({key: type, cells: [label(type), count]})));

const types = new Live(byId('types'), () => ask('graph/types', {subgraph}).catch(nullIfGone), counts => {
  filter.dropUnlessIn(counts?.nodes ?? {});
  if (!counts) return [paragraph('The application has no subgraph of this name now.')];
  return [countTable('Type', counts.nodes, type => filter.buttonFor(type)),
    html('details', {}, html('summary', {class: 'faint'}, 'Links by type'),
      countTable('Type', counts.links, type => type))];
});

/** @param {Status} status */
export function showSearch(status) {
  if (subgraph !== chosenSubgraph()) {
    subgraph = chosenSubgraph();
    show(byId('scope'), subgraph ? paragraph('Only the subgraph ', strong(subgraph), '. ',
      html('a', {href: addressOf(null)}, 'Show the whole graph')) : '');
    filter.clear();
    results.restart();
    types.reload();
  }
  results.follow(status);
  types.follow(status);
}
