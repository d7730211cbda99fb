// Which rows of a text are on screen, where the pointer is, and how much the user has seen.
/** @import { Theme } from "@earendil-works/pi-coding-agent" */
/** @import { Spot } from "../rpc/protocol.js" */
/** @import { Position, Text } from "./pages.js" */
import { compare, Pages } from "./pages.js";

export class View {
  /** Every row has been drawn. Jumping over some does not count. */
  seenAll = false;
  /** @type {Position} */
  #top = [0, 0];
  /** The first row that has not been drawn. @type {Position} */
  #unseen = [0, 0];
  /** @type {Position | undefined} */
  #pointer;
  /** The row of the screen on which the pointer begins. */
  #firstRow;
  #height = 1;
  #following = false;
  /** @type {string | undefined} */
  #live;
  #theme;

  /** @param {Text[]} passages @param {Spot | null} spot @param {Theme} theme */
  constructor(passages, spot, theme) {
    this.pages = new Pages(passages, theme);
    this.#theme = theme;
    this.#firstRow = spot?.row;
    if (spot) this.#pointer = this.#startOf(spot.passage);
  }

  /** @returns {Spot | null} */
  get spot() {
    if (!this.#pointer) return null;
    const { passage } = this.pages.pieces[this.#pointer[0]];
    const start = this.#startOf(passage);
    return { passage, row: this.#page.filter((at) => compare(at, start) < 0).length };
  }

  /** Whether the arrows have anything to move. */
  get moves() {
    return !!this.#pointer || this.#live !== undefined || compare(this.#lastTop, [0, 0]) > 0;
  }

  /** How far down the text the screen ends, or nothing if all of it fits. */
  get progress() {
    if (!compare(this.#lastTop, [0, 0])) return "";
    if (!compare(this.#top, this.#lastTop)) return "end";
    const [piece] = this.pages.step(this.#top, this.#height);
    return `↓ ${Math.floor((100 * piece) / this.pages.pieces.length)}%`;
  }

  /** Show a text that grows. What the user has scrolled up to stays, even if its source drops it. @param {string} text */
  follow(text) {
    const old = this.#live;
    this.#following ||= old === undefined;
    if (old === text) return;
    if (old && !this.#following && !text.startsWith(old.slice(0, old.lastIndexOf("\n") + 1)))
      return;
    this.#live = text;
    this.pages = new Pages([{ text }], this.#theme);
  }

  /** @param {number} width @param {number} height */
  fit(width, height) {
    this.#height = height;
    if (this.pages.fit(width)) {
      const last = this.pages.pieces.length - 1;
      const start = (/** @type {Position} */ [piece]) =>
        /** @type {Position} */ ([Math.min(piece, last), 0]);
      [this.#top, this.#unseen] = [start(this.#top), start(this.#unseen)];
      this.#pointer &&= start(this.#pointer);
    }
    if (this.#pointer && this.#firstRow !== undefined) {
      // The passage moves up if it has to, so that its note is on screen as well.
      const { pieces } = this.pages;
      const [piece] = this.#pointer;
      const last = pieces.findLastIndex(({ passage }) => passage === pieces[piece].passage);
      const lowest = this.pages.step(this.pages.endOf(last), 1 - height);
      const wanted = this.pages.step(this.#pointer, -this.#firstRow);
      this.#top = compare(wanted, lowest) < 0 ? lowest : wanted;
    }
    this.#firstRow = undefined;
    if (this.#following || compare(this.#top, this.#lastTop) > 0) this.#top = this.#lastTop;
    this.#showPointer();
  }

  /** Move the pointer by one row with text on it, or else the text. @param {1 | -1} direction */
  line(direction) {
    if (!this.#pointer) return this.scroll(direction);
    this.#pointer = this.pages.step(this.#pointer, direction);
    if (!this.pages.row(this.#pointer)) this.#pointer = this.pages.step(this.#pointer, direction);
    this.#showPointer();
  }

  /** @param {1 | -1} direction */
  turn(direction) {
    this.scroll(direction * Math.max(1, this.#height - 1));
  }

  /** @param {number} rows */
  scroll(rows) {
    this.#pointer &&= this.pages.step(this.#pointer, rows);
    this.#moveTo(this.pages.step(this.#top, rows));
  }

  /** @param {Position} position */
  jump(position) {
    this.#pointer &&= position;
    this.#moveTo(position);
  }

  /** Go back to the rows that were jumped over, if there are any. */
  showSkipped() {
    if (compare(this.#unseen, this.#top) < 0) this.jump(this.#unseen);
  }

  /** Return the rows for the screen, which then count as seen. */
  draw() {
    const { pages } = this;
    const [page, pointer] = [this.#page, this.#pointer];
    const bottom = page[page.length - 1];
    if (compare(this.#top, this.#unseen) <= 0 && compare(bottom, this.#unseen) >= 0) {
      this.#unseen = pages.step(bottom, 1);
      this.seenAll ||= !compare(bottom, this.#unseen);
    }
    return page.map((at) => {
      const row = pages.row(at);
      if (!pointer) return ` ${row}`;
      const within = row && pages.pieces[at[0]].passage === pages.pieces[pointer[0]].passage;
      const mark = compare(at, pointer) ? (within ? "│" : " ") : "▌";
      return this.#theme.fg("accent", mark) + row;
    });
  }

  get #page() {
    return this.pages.page(this.#top, this.#height);
  }

  get #lastTop() {
    return this.pages.step(this.pages.end, 1 - this.#height);
  }

  /** @param {number} passage @returns {Position} */
  #startOf(passage) {
    const piece = this.pages.pieces.findIndex((one) => one.passage === passage);
    return [Math.max(0, piece), 0];
  }

  /** @param {Position} top */
  #moveTo(top) {
    const atEnd = compare(top, this.#lastTop) >= 0;
    this.#top = atEnd ? this.#lastTop : top;
    this.#following = atEnd && this.#live !== undefined;
  }

  #showPointer() {
    if (!this.#pointer) return;
    const lowest = this.pages.step(this.#pointer, 1 - this.#height);
    if (compare(this.#top, this.#pointer) > 0) this.#top = this.#pointer;
    else if (compare(this.#top, lowest) < 0) this.#top = lowest;
  }
}
