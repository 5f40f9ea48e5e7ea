// A card for each session that is not committed or that lacks kept items, with what a release would delete.

/** @import {Session} from './api.js' */
import {ask} from './api.js';
import {Pager, badge, byId, faint, grouped, html, linkTo, show, typeTable} from './dom.js';
import {spanOfTime} from './sync.js';

/** @param {string} word */
const forAShell = word => /^[\w:/.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

class Card {
  #summary = html('div');
  #types = html('div', {class: 'scroll short'});
  #list = html('div', {class: 'scroll short deletes'});
  #command = html('div');
  #type = '';
  #shownDeletes = '';
  element = html('section', {}, this.#summary, html('div', {class: 'pair narrow-first'}, this.#types, this.#list), this.#command);

  /** @param {string} server */
  constructor(server) {
    this.pager = new Pager(this.#list, 50, async query => {
      const page = await ask('deletes', {...query, server, type: this.#type});
      const rows = page.deletes.map(({node, peer, name}) =>
        html('li', {}, linkTo(node), ...(peer ? [' — ', linkTo(peer)] : [faint(` ${name}`)])));
      return {...page, content: [html('ul', {}, ...rows)]};
    });
  }

  /** @param {Session} session */
  update(session) {
    const {server, state, reason, pending, snapshot, seconds_left: left} = session;
    const keepsItems = state === 'synced';
    this.element.className = keepsItems ? 'waiting' : state;
    show(this.#summary, html('h2', {}, badge(state), ` ${server}`),
      html('p', {}, keepsItems ? 'It lacks these items. They are not known to be gone, so the graph keeps them.' : reason), html('p', {class: 'faint'},
      state === 'loading' && session.items === 0 ?
        `It has sent ${grouped(snapshot.items)} items in ${grouped(snapshot.bytes)} bytes so far.` :
        `It has ${grouped(session.items)} items. Taking them would add ${grouped(pending.added)}, ` +
        `change ${grouped(pending.changed)} and delete ${grouped(pending.deleted)}.`,
      left === null ? '' : ` Unless something changes, the wait ends in ${spanOfTime(left)}.`));
    const caution = session.marker ? [] : [html('p', {},
      'Careful: no marker says that it is complete. If it is being refilled, a release deletes valid items.')];
    show(this.#command, ...(session.releasable ? [html('h3', {}, 'If this server is right'), ...caution, html('pre', {}, html('code', {},
      `ifmap release ${forAShell(location.origin)} --server ${forAShell(server)} --deletes ${pending.deleted} ` +
      `--hold ${session.hold} --release-token-file FILE`))] : []));
    this.#showDeletes(session);
  }

  /** @param {Session} session */
  #showDeletes(session) {
    const counts = session.deletes_by_type;
    if (!(this.#type in counts)) this.#type = '';
    const shown = JSON.stringify([session.hold, this.#type]);
    if (shown === this.#shownDeletes) return;
    this.#shownDeletes = shown;
    this.#types.replaceChildren(typeTable(counts, this.#type, type => {
      this.#type = type;
      this.#showDeletes(session);
    }));
    if (Object.keys(counts).length > 0) this.pager.restart();
    else show(this.#list);
  }
}

/** @type {Map<string, Card>} */
const cards = new Map();

/** @param {Session[]} sessions */
export function showWaits(sessions) {
  const waiting = sessions.filter(({state, releasable}) => state === 'synced' ? releasable : state !== 'connecting');
  for (const [server, card] of cards) {
    if (waiting.some(session => session.server === server)) continue;
    card.element.remove();
    cards.delete(server);
  }
  for (const session of waiting) {
    const card = cards.get(session.server) ?? new Card(session.server);
    if (!cards.has(session.server)) byId('waits').append(card.element);
    cards.set(session.server, card);
    card.update(session);
  }
}
