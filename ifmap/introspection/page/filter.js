// Confines a list to one type.

/** @import {Child} from './dom.js' */
import {button, paragraph, strong} from './dom.js';

export class TypeFilter {
  /** An empty string stands for all types. */
  type = '';
  #vanished = '';
  #onChange;

  /** @param {(isByReader: boolean) => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  clear() {
    this.type = '';
    this.#vanished = '';
  }

  /**
   * A type that has gone would hide everything, and has no button left to turn it off.
   * @param {object} types Those that there are now, as keys.
   */
  dropUnlessIn(types) {
    if (!this.type || Object.hasOwn(types, this.type)) return;
    this.#vanished = this.type;
    this.type = '';
    this.#onChange(false);
  }

  /** @param {string} type */
  buttonFor(type) {
    const toggle = () => this.#choose(type === this.type ? '' : type);
    return button(type, toggle, {'class': 'plain', 'aria-pressed': `${type === this.type}`});
  }

  /** @returns {Child} */
  describe() {
    if (this.#vanished) return paragraph(`The type ${this.#vanished} had none left, so that filter is off.`);
    if (!this.type) return '';
    return paragraph('Only ', strong(this.type), '. ',
      button('Show all types', () => this.#choose(''), {class: 'plain'}));
  }

  /** @param {string} type */
  #choose(type) {
    this.clear();
    this.type = type;
    this.#onChange(true);
  }
}
