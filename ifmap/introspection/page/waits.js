// A card for each session that is not committed, or that disputes items.

/** @import {Session, Status} from './api.js' */
import {describeOutcome, ifRight, ifWrong} from './advice.js';
import {DeleteList} from './deletes.js';
import {badge, byId, faint, html, paragraph} from './dom.js';
import {keepingFocus, show} from './patch.js';
import {counted, grouped} from './words.js';

/** @param {Session} session */
const hasCard = ({state, disputes}) => state === 'synced' ? disputes.length > 0 : state !== 'connecting';

/**
 * While a snapshot is loading, what it has not sent yet is no delete.
 * @param {Session} session
 */
export const deletesOf = session =>
  hasCard(session) && session.state !== 'loading' ? session.pending.deleted : 0;

/** @param {Session} session */
function describeContents({state, items, snapshot, pending}) {
  if (state === 'loading' && items === 0)
    return `It has sent ${counted(snapshot.items, 'item')} in ${counted(snapshot.bytes, 'byte')} so far.`;
  return `It has ${counted(items, 'item')}. Taking them would add ${grouped(pending.added)}, ` +
    `change ${grouped(pending.changed)} and delete ${grouped(pending.deleted)}. ` +
    'An item is one property of an object, or one link.';
}

/** @param {Session} session */
function describeDisputes({disputes, doubt}) {
  return disputes.flatMap(({cause, items, reason, examples}) => [
    cause === doubt ? '' : paragraph(`${counted(items, 'item is', 'items are')} disputed: ${reason}.`),
    examples.length > 0 ? html('ul', {}, ...examples.map(example => html('li', {}, example))) : '']);
}

class Card {
  #summary = html('div');
  #deletes;
  #wrong = html('div', {class: 'advice'});
  #right = html('div', {class: 'advice'});

  /** @param {string} server */
  constructor(server) {
    this.#deletes = new DeleteList(server);
    // What is urgent and safe comes before the list. The release comes after it, since it cannot be undone.
    this.element = html('section', {}, this.#summary, this.#wrong, this.#deletes.element, this.#right);
  }

  /** @type {(session: Session, status: Status) => void} */
  update(session, status) {
    const {server, state, reason} = session;
    const keepsItems = state === 'synced';
    const hasDeletes = deletesOf(session) > 0;
    this.element.className = keepsItems ? 'waiting' : state;
    show(this.#summary,
      html('h2', {}, keepsItems ? badge('waiting', 'items kept') : badge(state), ` ${server}`),
      html('p', {class: 'outcome'}, ...describeOutcome(session, status, hasDeletes)),
      keepsItems ? '' : paragraph(`Reason: ${reason}.`),
      ...describeDisputes(session),
      paragraph(faint(describeContents(session))));
    keepingFocus(this.element, () => {
      this.#deletes.element.hidden = !hasDeletes;
    });
    if (hasDeletes) this.#deletes.follow(status, session);
    show(this.#wrong, ...hasDeletes ? ifWrong(session) : []);
    show(this.#right, ...session.releasable ? ifRight(session, status) : []);
  }
}

/** @type {Map<string, Card>} */
const cards = new Map();

/** @param {Status} status */
export function showWaits(status) {
  const waiting = new Map(status.sessions.filter(hasCard).map(session =>
    [`${status.process.id} ${session.server}`, session]));
  for (const [key, card] of cards) {
    if (waiting.has(key)) continue;
    keepingFocus(byId('status-view'), () => card.element.remove());
    cards.delete(key);
  }
  for (const [key, session] of waiting) {
    const card = cards.get(key) ?? new Card(session.server);
    if (!cards.has(key)) byId('waits').append(card.element);
    cards.set(key, card);
    card.update(session, status);
  }
}
