// Counts by type, and finding a node.

import {ask} from './api.js';
import {Pager, byId, grouped, html, linkTo, show, table, typeTable} from './dom.js';

const box = /** @type {HTMLInputElement} */ (byId('search'));
let chosenType = '';

const results = new Pager(byId('results'), 15, async query => {
  const search = box.value.trim();
  if (!search && !chosenType) return {total: 0, next: null, content: []};
  const page = await ask('graph/nodes', {...query, search, type: chosenType});
  return {...page, content: [
    html('ul', {}, ...page.nodes.map(node => html('li', {}, linkTo(node)))),
    html('p', {class: 'faint'}, `${grouped(page.total)} found${chosenType ? ` of type ${chosenType}` : ''}`)]};
});

export async function showTypes() {
  const {nodes, links} = await ask('graph/types');
  /** @param {string} type */
  const choose = type => {
    chosenType = type;
    results.restart();
    showTypes();
  };
  show(byId('types'), html('h3', {}, 'Nodes'), typeTable(nodes, chosenType, choose),
    html('h3', {}, 'Links'), table(Object.entries(links)));
}

let typing = 0;
box.addEventListener('input', () => {
  clearTimeout(typing);
  typing = window.setTimeout(() => results.restart(), 150);
});
