// Draws what the extensions have pushed: rows above the editor, and badges in its top border.
/** @import { Badge, Row } from "../rpc/protocol.js" */
/** @import { Input } from "./parts.js" */
import { nameKeys } from "../pi/editor.js";
import { tui } from "../pi/modules.js";
import { inert } from "../pi/text.js";
import { overlay } from "./border.js";

/** @param {Partial<Row>} row */
function rowText({ text, hints = [] }) {
  const parts = hints.flatMap(({ triggers, label }) => {
    const names = nameKeys(triggers);
    return names || !triggers.length ? `${names} ${label}`.trim() : [];
  });
  return inert([text, ...parts].filter(Boolean).join(" · "));
}

/** @param {string} text */
const cellsOf = (text) =>
  [...inert(text)].map((cell) => (tui.visibleWidth(cell) === 1 ? cell : "?"));

export class Painter {
  /** @type {Partial<Row>[]} */
  #rows = [];
  /** The badges' cells, with their labels and without. @type {string[][]} */
  #forms = [];
  #fallback = "";
  #state = JSON.stringify([[], []]);
  /** @type {{width: number, lines: string[]} | undefined} */
  #drawn;
  /** @type {{plain: string, decorated: string | undefined} | undefined} */
  #border;
  #badgeShown = false;
  #status = "";
  #parts;

  /** @param {Input} parts */
  constructor(parts) {
    this.#parts = parts;
    const { editor, screen, safely } = parts;
    const { promise, resolve } = Promise.withResolvers();
    /** Resolves once the session's editor has been drawn. */
    this.shown = promise;
    let seen = false;
    const afterRepaint = safely(() => {
      // Only a whole repaint tells whether the border had room for the badges.
      const status = this.#badgeShown ? "" : this.#fallback;
      if (status !== this.#status) screen.setStatus((this.#status = status));
      if ((seen ||= editor.hasFocus)) resolve(true);
    });
    const render = safely((/** @type {number} */ width) => {
      editor.follow();
      this.#badgeShown = false;
      if (!seen || this.#fallback || this.#status) queueMicrotask(afterRepaint);
      return this.#render(width);
    });
    screen.mount({
      render: (width) => render(width) ?? [],
      invalidate: () => (this.#drawn = undefined),
    });
    editor.decorate = (lines) => this.#decorate(lines);
  }

  /** @param {Partial<Row>[]} rows @param {Badge[]} badges */
  show(rows, badges) {
    const { screen } = this.#parts;
    const state = screen.interactive ? JSON.stringify([rows, badges]) : this.#state;
    if (state === this.#state) return;
    this.#state = state;
    this.#rows = rows;
    const captioned = badges.map(({ cells, label }) => (label ? ` ${label} ${cells}` : cells));
    // The border keeps a stretch of its line before the words, or else does without them.
    const forms = [["────", ...captioned], badges.map(({ cells }) => cells)];
    this.#forms = badges.length ? forms.map((form) => cellsOf(form.join(""))) : [];
    this.#fallback = inert(badges.map(({ fallback }) => fallback).join(" · "));
    this.#drawn = this.#border = undefined;
    screen.requestRender();
  }

  /** @param {number} width */
  #render(width) {
    if (this.#drawn?.width !== width) {
      const lines = this.#rows.map((row) => {
        const clipped = tui.truncateToWidth(` ${rowText(row)}`, width, "…");
        return this.#parts.screen.paint(
          row.dim ? "dim" : "muted",
          tui.stripTerminalSequences(clipped),
        );
      });
      this.#drawn = { width, lines };
    }
    return this.#drawn.lines;
  }

  /** The editor's lines with the badges in, or nothing. @param {string[]} lines */
  #decorate(lines) {
    if (!this.#forms.length || typeof lines[0] !== "string") return undefined;
    const [[plain], [long, short]] = [lines, this.#forms];
    if (this.#border?.plain !== plain)
      this.#border = { plain, decorated: overlay(plain, long) ?? overlay(plain, short) };
    const { decorated } = this.#border;
    this.#badgeShown = !!decorated;
    return decorated ? lines.with(0, decorated) : undefined;
  }
}
