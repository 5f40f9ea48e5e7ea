// The node that the address names: its properties beside its neighbours.

/** @import {NodeId, Step} from './api.js' */
import {ask} from './api.js';
import {Pager, byId, chosenSubgraph, faint, html, linkTo, show, table, typeTable} from './dom.js';
import {drawing} from './drawing.js';

/** @type {(path: string, value: unknown) => [string, string][]} */
function fieldsOf(path, value) {
  if (Array.isArray(value)) return value.flatMap((each, index) => fieldsOf(`${path}[${index}]`, each));
  if (value === null || typeof value !== 'object') return [[path, `${value ?? ''}`]];
  return Object.entries(value).flatMap(([name, each]) => fieldsOf(path ? `${path}/${name}` : name, each));
}

/** @type {(name: string, value: unknown) => HTMLElement} */
function property(name, value) {
  const most = 500;
  const fields = fieldsOf('', value);
  if (fields.length === 1 && !fields[0][0]) return html('li', {}, faint(`${name} `), fields[0][1]);
  const rest = fields.length > most ? `${fields.length - most} more fields are in the dump` : '';
  return html('li', {}, html('details', name === 'id-perms' ? {} : {open: ''}, html('summary', {class: 'faint'}, name),
    table(fields.slice(0, most).map(([path, text]) => [faint(path), text])), rest));
}

/** @type {(name: string, isLocal: boolean) => string} */
const marked = (name, isLocal) => isLocal ? `${name} (local)` : name;

/** @type {(subgraph: string, path: ?Step[]) => HTMLElement[]} */
function describePath(subgraph, path) {
  if (!path) return [html('p', {}, `It is not in the subgraph ${subgraph}.`)];
  return [html('h3', {}, 'How it entered the subgraph'), html('ul', {}, ...path.map(({link, local, node}) =>
    html('li', {}, link === null ? '' : '→ ', linkTo(node), link === null ? '' : faint(` by ${marked(link, local)}`))))];
}

class NodePanel {
  #subgraph = chosenSubgraph();
  #path = html('div', {class: 'path'});
  #facts = html('div', {class: 'properties'});
  #linkTypes = html('div');
  #neighbours = html('div');
  #linkType = '';
  #shownFacts = '';

  /** @param {NodeId} id */
  constructor(id) {
    this.id = id;
    this.pager = new Pager(this.#neighbours, 20, async query => {
      const page = await ask('graph/links', {...query, ...id, link_type: this.#linkType, subgraph: this.#subgraph});
      const data = page.links.filter(link => link.data !== null).map(link => html('li', {}, faint('Link to '), linkTo(link.peer),
        html('ul', {}, property(link.type, link.data))));
      const localNote = page.links.some(link => link.local) ?
        html('p', {class: 'faint'}, 'A dashed link is local: the application has added it, and no server has it.') : '';
      return {...page, content: [drawing(id, page.links), localNote, html('ul', {}, ...data)]};
    });
    byId('node').replaceChildren(html('h2', {}, faint(`${id.type}:`), id.name), this.#path, html('div', {class: 'pair narrow-first'},
      html('div', {class: 'scroll'}, this.#facts, this.#linkTypes), html('div', {class: 'scroll'}, this.#neighbours)));
  }

  async refresh() {
    try {
      const {uuid, properties, links, local_properties: local, path} =
        await ask('graph/node', {...this.id, subgraph: this.#subgraph});
      show(this.#path, ...(path === undefined ? [] : describePath(this.#subgraph, path)));
      const facts = JSON.stringify([properties, local]);
      if (facts !== this.#shownFacts) {  // Or what the reader has unfolded would close at each commit.
        show(this.#facts, html('h3', {}, 'Properties'), html('ul', {}, ...(uuid ? [property('uuid', uuid)] : []),
          ...Object.entries(properties).map(([name, value]) => property(marked(name, local.includes(name)), value))));
      }
      this.#shownFacts = facts;
      show(this.#linkTypes, html('h3', {}, 'Links'), typeTable(links, this.#linkType, type => {
        this.#linkType = type;
        this.pager.restart().then(() => this.refresh());
      }));
      await this.pager.refresh();
    } catch (error) {
      this.#shownFacts = '';
      show(this.#facts, faint(/** @type {Error} */ (error).message));
      show(this.#path);
      show(this.#linkTypes);
      show(this.#neighbours);
    }
  }
}

/** @type {NodePanel | undefined} */
let panel;

export function refreshNode() {
  return panel?.refresh();
}

function openNode() {
  const query = new URLSearchParams(location.hash.slice(1));
  const [type, name] = [query.get('type'), query.get('name')];
  panel = type !== null && name !== null ? new NodePanel({type, name}) : undefined;
  if (!panel) byId('node').replaceChildren(html('p', {class: 'faint'}, 'Search for a node, or choose a type.'));
  refreshNode();
}

window.addEventListener('hashchange', openNode);
openNode();
