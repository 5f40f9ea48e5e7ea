// Shows one page of a list at a time, so that the document stays small however long the list is.

/** @import {Page, Status} from './api.js' */
/** @import {Child} from './dom.js' */
import {button, faint, html, reveal} from './dom.js';
import {Live} from './live.js';
import {grouped} from './words.js';

/** @template {Page & {rows: unknown[]}} Answer */
export class Pager {
  #place;
  #size;
  #live;
  #process = '';
  /** @type {string[]} The cursors that lead to the page that is wanted, which may not be shown yet. */
  #trail = [];

  /**
   * @param {HTMLElement} place
   * @param {number} size
   * @param {(query: Record<string, string>) => Promise<Answer>} load
   * @param {(page: Answer) => {above?: Child[], list: Child[]}} render The controls go between the two.
   */
  constructor(place, size, load, render) {
    this.#place = place;
    this.#size = size;
    const loadWanted = async () => {
      for (let trail = this.#trail; ; trail = trail.slice(0, -1)) {
        const page = await load({after: trail.at(-1) ?? '', limit: `${size}`});
        if (page.rows.length > 0 || trail.length === 0) return {page, trail};  // Or the list has shrunk.
      }
    };
    this.#live = new Live(place, loadWanted, ({page, trail}) => {
      this.#trail = trail;
      const {above = [], list} = render(page);
      return [html('div', {}, ...above), this.#controls(page, trail), html('div', {}, ...list),
        this.#onward(page, trail)];
    });
  }

  /**
   * As for Live. It stays on its page, unless the cursors are another process's.
   * @param {Status} status
   * @param {?string} [detail]
   */
  follow(status, detail) {
    if (status.process.id !== this.#process) this.#trail = [];
    this.#process = status.process.id;
    this.#live.follow(status, detail);
  }

  reload() {
    return this.#live.reload();
  }

  restart() {
    return this.#turnTo([]);
  }

  /** @param {string[]} trail */
  #turnTo(trail) {
    this.#trail = trail;
    return this.reload();
  }

  /**
   * The buttons lead on from the page that is shown, so a second click before the answer asks for the same.
   * Rows are not numbered: a cursor is a key, and the rows before it come and go.
   * @type {(page: Page, trail: string[]) => Child}
   */
  #controls({total, next}, trail) {
    const isFirst = trail.length === 0;
    if (next === null && isFirst) return '';
    const number = trail.length + 1;
    const last = next === null ? number : Math.max(number + 1, Math.ceil(total / this.#size));
    return html('div', {'class': 'pager', 'data-key': 'pager'},
      button('First', isFirst ? null : () => this.restart()),
      button('Back', isFirst ? null : () => this.#turnTo(trail.slice(0, -1))),
      button('Next', next === null ? null : () => this.#turnTo([...trail, next])),
      faint(`Page ${grouped(number)} of ${grouped(last)}`));
  }

  /** @type {(page: Page, trail: string[]) => Child} */
  #onward({next}, trail) {
    if (next === null) return '';
    return html('p', {}, button(`Go on to page ${grouped(trail.length + 2)}`, async () => {
      await this.#turnTo([...trail, next]);
      reveal(this.#place);
    }));
  }
}
