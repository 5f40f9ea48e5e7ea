// Counts by type, and finding a node.

import {ask} from './api.js';
import {Pager, byId, chosenSubgraph, faint, grouped, html, linkTo, show, table, typeTable} from './dom.js';

const box = /** @type {HTMLInputElement} */ (byId('search'));
let chosenType = '';

const results = new Pager(byId('results'), 15, async query => {
  const search = box.value.trim();
  if (!search && !chosenType) return {total: 0, next: null, content: []};
  const subgraph = chosenSubgraph();
  let page = await ask('graph/nodes', {...query, search, type: chosenType, subgraph});
  const isOutside = subgraph !== '' && page.total === 0;
  if (isOutside) page = await ask('graph/nodes', {...query, search, type: chosenType});
  return {...page, content: [
    isOutside ? html('p', {}, 'Nothing in the subgraph. In the whole graph:') : '',
    html('ul', {}, ...page.nodes.map(node => html('li', {}, linkTo(node)))),
    html('p', {class: 'faint'}, `${grouped(page.total)} found${chosenType ? ` of type ${chosenType}` : ''}`)]};
});

export async function showTypes() {
  const subgraph = chosenSubgraph();
  const counts = await ask('graph/types', {subgraph}).catch(error => {
    if (!subgraph) throw error;
    return /** @type {Error} */ (error);  // The application may have dropped it.
  });
  if (subgraph !== chosenSubgraph()) return;
  if (counts instanceof Error) return show(byId('types'), faint(counts.message));
  const {nodes, links} = counts;
  /** @param {string} type */
  const choose = type => {
    chosenType = type;
    results.restart();
    showTypes();
  };
  show(byId('types'), html('h3', {}, 'Nodes'), typeTable(nodes, chosenType, choose),
    html('h3', {}, 'Links'), table(Object.entries(links)));
}

let subgraphShown = '';
function showScope() {
  const subgraph = chosenSubgraph();
  if (subgraph === subgraphShown) return;
  subgraphShown = subgraph;
  show(byId('scope'), subgraph ?
    html('p', {}, 'Only the subgraph ', html('strong', {}, subgraph), '. ', html('a', {href: '#'}, 'Show the whole graph')) : '');
  chosenType = '';
  results.restart();
  showTypes();
}
window.addEventListener('hashchange', showScope);
showScope();

let typing = 0;
box.addEventListener('input', () => {
  clearTimeout(typing);
  typing = window.setTimeout(() => results.restart(), 150);
});
