// A part of the page that shows the answer to a question, and asks again when that may have changed.

/** @import {Status} from './api.js' */
/** @import {Child} from './dom.js' */
import {html} from './dom.js';
import {show} from './patch.js';

/** In milliseconds. The status does not show every change: the edit of a local item, for one. */
const longestUnasked = 10_000;

/** @template Answer */
export class Live {
  #place;
  #load;
  #render;
  #problem = html('p', {class: 'problem'});
  #content = html('div');
  #process = '';
  #version = '';
  #questions = 0;
  #isAsking = false;
  #hasFailed = false;
  #answeredAt = 0;
  #restUntil = 0;

  /**
   * @param {HTMLElement} place
   * @param {() => Promise<Answer>} load
   * @param {(answer: Answer) => Child[]} render Gets only the answer to the newest question.
   */
  constructor(place, load, render) {
    this.#place = place;
    this.#load = load;
    this.#render = render;
    place.replaceChildren(this.#problem, this.#content);
  }

  /**
   * To be called with each status, while the place is in the chosen view.
   * @param {Status} status
   * @param {?string} [detail] What the answer depends on besides the graph.
   */
  follow(status, detail) {
    const version = JSON.stringify([status.commits, status.graph, status.subgraphs.count, detail]);
    const now = performance.now();
    const isOutdated =
      version !== this.#version || this.#hasFailed || now > this.#answeredAt + longestUnasked;
    if (status.process.id !== this.#process) {
      this.#process = status.process.id;
      show(this.#content);
    } else if (!isOutdated || this.#isAsking || now < this.#restUntil) {
      return;
    }
    this.#version = version;
    this.#ask(true);
  }

  /** For when the reader has changed the question. */
  reload() {
    return this.#ask(false);
  }

  /** @param {boolean} isSameQuestion */
  async #ask(isSameQuestion) {
    const question = ++this.#questions;
    const askedAt = performance.now();
    this.#isAsking = true;
    this.#place.ariaBusy = 'true';
    const outcome = await this.#load().then(answer => ({answer}), error => ({problem: error.message}));
    if (question !== this.#questions) return;  // A slow answer must not replace a newer one.

    this.#isAsking = false;
    this.#place.ariaBusy = 'false';
    this.#hasFailed = 'problem' in outcome;
    this.#answeredAt = performance.now();
    if ('answer' in outcome) {
      // An open page must not keep a client busy whose graph is large and always changing.
      this.#restUntil = this.#answeredAt + Math.min(3 * (this.#answeredAt - askedAt), longestUnasked);
      show(this.#problem);
      show(this.#content, ...this.#render(outcome.answer));
      return;
    }
    if (!isSameQuestion) show(this.#content);
    const lead = this.#content.hasChildNodes() ? 'This may be out of date' : 'This could not be loaded';
    show(this.#problem, `${lead}: ${outcome.problem}. The page keeps trying.`);
  }
}
