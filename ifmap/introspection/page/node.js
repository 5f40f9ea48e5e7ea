// The node that the address names: its properties and its neighbours.

/** @import {GraphNode, Link, NodeId, Status, Step} from './api.js' */
/** @import {Child} from './dom.js' */
import {chosenNode, chosenSubgraph, labelOf, linkTo} from './address.js';
import {Failure, ask, isRefusal, nullIfGone} from './api.js';
import {byId, faint, html, paragraph, revealIfUnseen, table} from './dom.js';
import {drawing} from './drawing.js';
import {TypeFilter} from './filter.js';
import {Live} from './live.js';
import {Pager} from './pager.js';
import {keepingFocus, show} from './patch.js';
import {property} from './properties.js';

/** @type {(name: string, isLocal: boolean) => string} */
const marked = (name, isLocal) => isLocal ? `${name} (local)` : name;

/** @type {(subgraph: string, path: ?Step[]) => Child[]} */
function describePath(subgraph, path) {
  if (!path) return [paragraph(`It is not in the subgraph ${subgraph}.`)];
  const steps = path.map(({link, local, node}) => link === null ? html('li', {}, linkTo(node, subgraph)) :
    html('li', {}, '→ ', linkTo(node, subgraph), faint(` by ${marked(link, local)}`)));
  return [html('h3', {}, 'How it entered the subgraph'), html('ul', {}, ...steps)];
}

/** @type {(node: GraphNode, subgraph: string) => Child[]} */
function describeNode({uuid, properties, local_properties: local, path}, subgraph) {
  const lines = Object.entries(properties).map(([name, value]) =>
    property(marked(name, local.includes(name)), value));
  return [html('div', {class: 'path'}, ...path === undefined ? [] : describePath(subgraph, path)),
    html('div', {class: 'properties'}, html('h3', {}, 'Properties'),
      html('ul', {}, uuid ? property('uuid', uuid) : '', ...lines), lines.length === 0 ? faint('None') : '')];
}

/**
 * The style sheet shows the drawing where it fits at its full size, and the list elsewhere.
 * @type {(centre: NodeId, links: Link[], subgraph: string) => Child[]}
 */
function describeLinks(centre, links, subgraph) {
  /** @type {(link: Link, ...content: Child[]) => HTMLElement} */
  const line = (link, ...content) =>
    html('li', {'data-key': `${link.type} ${labelOf(link.peer)}`}, ...content);
  const list = links.map(link =>
    line(link, linkTo(link.peer, subgraph), faint(` by ${marked(link.type, link.local)}`)));
  const data = links.filter(link => link.data !== null).map(link => line(link, faint('Link to '),
    linkTo(link.peer, subgraph), html('ul', {}, property(link.type, link.data))));
  const localNote = 'A local link, dashed in the drawing, was added by the application. No server has it.';
  return [drawing(centre, links, subgraph), html('ul', {class: 'undrawn'}, ...list),
    links.some(link => link.local) ? paragraph(faint(localNote)) : '', html('ul', {}, ...data)];
}

class NodePanel {
  #linkTypes = html('div', {class: 'types'});
  #neighbours = html('div', {class: 'neighbours fits'});
  #links = html('div', {hidden: ''}, html('h3', {}, 'Links'),
    html('div', {class: 'sidebar'}, this.#linkTypes, this.#neighbours));
  #filter = new TypeFilter(isByReader => this.#refilter(isByReader));
  #subgraph;
  #facts;
  #pager;

  /**
   * @param {NodeId} id
   * @param {string} subgraph
   */
  constructor(id, subgraph) {
    this.#subgraph = subgraph;
    const facts = html('div');
    this.content = [html('h2', {}, faint(`${id.type}:`), id.name), facts, this.#links];
    this.#facts = new Live(facts, () => ask('graph/node', {...id, subgraph}).catch(error => {
      if (isRefusal(error, 404)) return error;
      throw error;
    }), node => this.#render(node));
    this.#pager = new Pager(this.#neighbours, 20, async query => {
      const wanted = {...query, ...id, link_type: this.#filter.type, subgraph};
      const page = await ask('graph/links', wanted).catch(nullIfGone);
      if (!page) return {total: 0, next: null, rows: [], isGone: true};
      return {...page, rows: page.links, isGone: false};
    }, ({rows, isGone}) =>
      ({above: [this.#filter.describe()], list: isGone ? [] : describeLinks(id, rows, subgraph)}));
  }

  /** @param {Status} status */
  follow(status) {
    this.#facts.follow(status);
    this.#pager.follow(status);
  }

  /** @param {GraphNode | Failure} node */
  #render(node) {
    keepingFocus(byId('node'), () => {
      this.#links.hidden = node instanceof Failure;
    });
    if (node instanceof Failure) {
      return [paragraph(`There is nothing to show now: ${node.message}. `,
        html('a', {href: '#view=changes'}, 'Recent changes'), ' may say when it went.')];
    }
    this.#filter.dropUnlessIn(node.links);
    const rows = Object.entries(node.links).map(([type, count]) =>
      ({key: type, cells: [this.#filter.buttonFor(type), count]}));
    show(this.#linkTypes, table({Type: 'name', Count: 'number'}, rows));
    return describeNode(node, this.#subgraph);
  }

  /** @param {boolean} isByReader */
  async #refilter(isByReader) {
    await Promise.all([this.#facts.reload(), this.#pager.restart()]);
    if (isByReader) revealIfUnseen(this.#neighbours);
  }
}

/** @type {?NodePanel} */
let panel = null;
let shown = '';

/** @param {Status} status */
export function showNode(status) {
  const [node, subgraph] = [chosenNode(), chosenSubgraph()];
  const wanted = JSON.stringify([status.process.id, node, subgraph]);
  if (wanted !== shown) {
    shown = wanted;
    panel = node && new NodePanel(node, subgraph);
    const content = panel?.content ?? [paragraph(faint('Search for a node, or choose a type.'))];
    keepingFocus(byId('node'), () => byId('node').replaceChildren(...content));
    byId('node').classList.toggle('open', node !== null);
  }
  panel?.follow(status);
}
