// The objects that a session would delete, or take something from.

/** @import {Item, Loss, LossesByType, Session, Status} from './api.js' */
import {addressOf, labelOf, linkTo} from './address.js';
import {ask} from './api.js';
import {afterTyping, button, faint, html, paragraph, revealIfUnseen, strong, table} from './dom.js';
import {TypeFilter} from './filter.js';
import {Pager} from './pager.js';
import {show} from './patch.js';
import {counted, grouped} from './words.js';

/** @param {LossesByType} types */
function describeTotals(types) {
  const whole = Object.values(types).reduce((sum, each) => sum + each.whole, 0);
  const partly = Object.values(types).reduce((sum, each) => sum + each.partly, 0);
  return paragraph(strong(`${counted(whole, 'object')} would be deleted.`),
    partly > 0 ? ` ${grouped(partly)} would stay, but lose properties or links.` : '');
}

/** @type {(loss: Loss, items: Item[]) => HTMLElement} */
function itemList({properties, links}, items) {
  const unlisted = properties + links - items.length;
  return html('ul', {class: 'items'},
    ...items.map(({name, peer}) => peer ? html('li', {}, faint('link to '), linkTo(peer)) :
      html('li', {}, faint('property '), name)),
    unlisted > 0 ? html('li', {}, faint(`and ${grouped(unlisted)} more`)) : '');
}

export class DeleteList {
  #totals = html('div');
  #types = html('div', {class: 'types'});
  #list = html('div', {class: 'deletes'});
  #box = /** @type {HTMLInputElement} */ (html('input', {'type': 'search', 'maxlength': '200',
    'placeholder': 'Search these objects by name or UUID', 'aria-label': 'Search these objects by name',
    'autocomplete': 'off', 'spellcheck': 'false'}));
  #filter = new TypeFilter(isByReader => this.#restart(isByReader));
  /** The label of the object whose items are shown. */
  #unfolded = '';
  #server;
  #pager;
  element = html('div', {}, html('h3', {}, 'What would go'), this.#totals,
    html('div', {class: 'sidebar'}, this.#types, html('div', {class: 'fits'}, this.#box, this.#list)));

  /** @param {string} server */
  constructor(server) {
    this.#server = server;
    this.#pager = new Pager(this.#list, 15, query => this.#load(query), ({types, total, rows, items}) => {
      this.#filter.dropUnlessIn(types);
      show(this.#totals, describeTotals(types));
      show(this.#types, this.#typeTable(types));
      const isFiltered = this.#box.value.trim() !== '' || this.#filter.type !== '';
      return {above: [this.#filter.describe(), isFiltered ? paragraph(faint(`${grouped(total)} found`)) : ''],
        list: rows.length > 0 ? [this.#objectTable(rows, items)] : []};
    });
    afterTyping(this.#box, () => this.#pager.restart());
  }

  /** @type {(status: Status, session: Session) => void} */
  follow(status, session) {
    this.#pager.follow(status, `${session.hold} ${session.pending.deleted} ${session.items}`);
  }

  /** @param {boolean} isByReader */
  async #restart(isByReader) {
    await this.#pager.restart();
    if (isByReader) revealIfUnseen(this.#list);
  }

  /** @param {Record<string, string>} query */
  async #load(query) {
    const server = this.#server;
    const page = await ask('deletes/objects',
      {...query, server, search: this.#box.value.trim(), type: this.#filter.type});
    const unfolded = page.objects.find(each => labelOf(each) === this.#unfolded);
    const detail = unfolded &&
      await ask('deletes/objects', {server, type: unfolded.type, name: unfolded.name});
    return {...page, rows: page.objects, items: detail?.objects[0]?.items ?? []};
  }

  /** @param {LossesByType} types */
  #typeTable(types) {
    const rows = Object.entries(types).sort(([a], [b]) => a < b ? -1 : 1).map(([type, {whole, partly}]) =>
      ({key: type, cells: [this.#filter.buttonFor(type), whole, partly]}));
    return table({'Type': 'name', 'Deleted': 'number', 'Lose a part': 'number'}, rows);
  }

  /** @type {(losses: Loss[], items: Item[]) => HTMLElement} */
  #objectTable(losses, items) {
    const columns = {'Type': 'tight', 'Name': 'long', 'Would': 'tight labelled', 'Properties lost': 'number',
      'Links lost': 'number', 'Which': 'tight'};
    return table(columns, losses.map(loss => {
      const key = labelOf(loss);
      const isUnfolded = key === this.#unfolded;
      const toggle = button(isUnfolded ? 'Hide' : 'Show', () => {
        this.#unfolded = isUnfolded ? '' : key;
        this.#pager.reload();
      }, {'class': 'plain', 'aria-expanded': `${isUnfolded}`, 'aria-label': `What ${key} would lose`});
      const name = html('div', {}, html('a', {href: addressOf(loss)}, loss.name),
        isUnfolded ? itemList(loss, items) : '');
      const fate = html('span', {class: loss.whole ? 'problem' : ''}, loss.whole ? 'be deleted' : 'stay');
      return {key, cells: [faint(loss.type), name, fate, loss.properties, loss.links, toggle]};
    }));
  }
}
