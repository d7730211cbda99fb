// A long text as rows of the screen. Only the pieces that are looked at are ever laid out, so a
// text of any length opens at once.
/** @import { Theme } from "@earendil-works/pi-coding-agent" */
/** @import { Passage } from "../rpc/protocol.js" */
import { agent, tui } from "../pi/modules.js";
import { inertSpaced } from "../pi/text.js";

/**
 * @typedef {Partial<Passage> & {text: string}} Text
 * @typedef {{passage: number, text: string, style: Partial<Passage>}} Piece
 * @typedef {[piece: number, row: number]} Position
 */

/** The most characters that are laid out at once. Longer Markdown is shown as plain text. */
const PIECE = 6000;
const PIECES = new RegExp(`[^]{1,${PIECE}}`, "gu");

/** Negative if `a` comes first. @param {Position} a @param {Position} b */
export const compare = (a, b) => a[0] - b[0] || a[1] - b[1];

export class Pages {
  /** @type {Piece[]} */
  pieces = [];
  /** @type {Map<number, readonly string[]>} */
  #rows = new Map();
  #width = 0;
  #theme;

  /** @param {Text[]} passages @param {Theme} theme */
  constructor(passages, theme) {
    this.#theme = theme;
    passages.forEach((style, passage) => {
      const gap = style.text.endsWith("\n");
      const whole = gap ? style.text.slice(0, -1) : style.text;
      if (style.markdown && whole.length <= PIECE)
        this.pieces.push({ passage, text: whole, style });
      else this.#addLines(passage, whole, { color: style.color });
      if (style.note) this.#addLines(passage, `» ${style.note}`, { color: "warning" });
      if (gap && passage < passages.length - 1) this.#addLines(passage, "", {});
    });
    if (!this.pieces.length) this.#addLines(0, "", {});
  }

  get end() {
    return this.endOf(this.pieces.length - 1);
  }

  /** @param {number} piece @returns {Position} */
  endOf(piece) {
    return [piece, this.#rowsOf(piece).length - 1];
  }

  /** Lay the text out anew. Returns whether the width has changed. @param {number} width */
  fit(width) {
    if (width === this.#width) return false;
    this.#width = width;
    this.invalidate();
    return true;
  }

  invalidate() {
    this.#rows.clear();
  }

  /** @param {Position} position */
  row([piece, row]) {
    return this.#rowsOf(piece)[row];
  }

  /** The position `count` rows further on, within the text. @param {Position} from @param {number} count @returns {Position} */
  step([piece, row], count) {
    row += count;
    while (row < 0 && piece > 0) row += this.#rowsOf(--piece).length;
    while (row >= this.#rowsOf(piece).length && piece < this.pieces.length - 1)
      row -= this.#rowsOf(piece++).length;
    return [piece, Math.max(0, Math.min(row, this.#rowsOf(piece).length - 1))];
  }

  /** The positions of up to `count` rows. @param {Position} top @param {number} count */
  page(top, count) {
    const found = [top];
    for (let at = top; found.length < count; found.push(at)) {
      const next = this.step(at, 1);
      if (!compare(at, next)) break;
      at = next;
    }
    return found;
  }

  /** @param {number} passage @param {string} whole @param {Partial<Passage>} style */
  #addLines(passage, whole, style) {
    for (const line of whole.split("\n"))
      for (const text of line.length > PIECE ? (line.match(PIECES) ?? []) : [line])
        this.pieces.push({ passage, text, style });
  }

  /** @param {number} piece */
  #rowsOf(piece) {
    if (this.#rows.size > 2000) this.invalidate();
    let rows = this.#rows.get(piece);
    if (!rows) this.#rows.set(piece, (rows = this.#layOut(this.pieces[piece])));
    return rows;
  }

  /** @param {Piece} piece */
  #layOut({ text, style: { markdown, color } }) {
    const safe = inertSpaced(text);
    const drawn = markdown ? this.#markdown(safe) : [];
    if (drawn.some((row) => row.trim())) return drawn;
    const rows = tui.wrapTextWithAnsi(safe, this.#width);
    return rows.map((row) => (color && row ? this.#theme.fg(color, row) : row));
  }

  /** An item of a nested list keeps its indent, which on its own would make it code. @param {string} text */
  #markdown(text) {
    const depth = Math.max(0, text.search(/[^ ]/));
    const indent = " ".repeat(Math.min(depth, this.#width >> 2));
    const source = text.replace(new RegExp(`^ {0,${depth}}`, "gm"), "");
    const options = { preserveOrderedListMarkers: true, renderLatex: false };
    try {
      const drawn = new tui.Markdown(source, 0, 0, agent.getMarkdownTheme(), undefined, options);
      return drawn.render(this.#width - indent.length).map((row) => indent + row);
    } catch {
      return []; // It is nested too deeply for the parser.
    }
  }
}
