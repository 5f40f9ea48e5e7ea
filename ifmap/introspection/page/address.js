// What the part of the address after the # says: the view, and in the graph a node and a subgraph.

/** @import {NodeId} from './api.js' */
import {faint, html} from './dom.js';

const query = () => new URLSearchParams(location.hash.slice(1));

/** @returns {?NodeId} */
export function chosenNode() {
  const [type, name] = [query().get('type'), query().get('name')];
  return type === null || name === null ? null : {type, name};
}

/** The subgraph that the graph's view is confined to, or else an empty string. */
export const chosenSubgraph = () => query().get('subgraph') ?? '';

export function chosenView() {
  const view = query().get('view');
  if (view === 'graph' || chosenNode() || chosenSubgraph()) return 'graph';
  return view === 'changes' ? 'changes' : 'status';
}

/** @type {(node: ?NodeId, subgraph?: string) => string} */
export function addressOf(node, subgraph = '') {
  const place = new URLSearchParams(node ? {type: node.type, name: node.name} : {view: 'graph'});
  if (subgraph) place.set('subgraph', subgraph);
  return `#${place}`;
}

/** @param {NodeId} node */
export const labelOf = node => `${node.type}:${node.name}`;

/** @type {(node: NodeId, subgraph?: string) => HTMLElement} */
export const linkTo = (node, subgraph) =>
  html('a', {href: addressOf(node, subgraph)}, faint(`${node.type}:`), node.name);

/** The client's address as this browser reaches it, with the path that a proxy may have put before it. */
export const clientUrl = location.origin + location.pathname.replace(/\/[^/]*$/, '');
