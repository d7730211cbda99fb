// Draws what the extensions have pushed: rows above the editor, and badges in its top border.
/** @import { PromptEditor } from "../pi/editor.js" */
/** @import { Screen } from "../pi/screen.js" */
/** @import { Badge, Row } from "../rpc/protocol.js" */
/** @import { Listener } from "../rpc/worker.js" */
import { overlay } from "../logic/border.js";
import { inert } from "../logic/text.js";
import { keysOf } from "../pi/editor.js";
import { tui } from "../pi/modules.js";

/** @type {Record<string, string>} */
const KEY_NAMES = { up: "↑", escape: "esc" };

/** @param {Row} row */
function rowText({ text, hints }) {
  const parts = hints.flatMap(({ triggers, label }) => {
    const keys = triggers.flatMap((trigger) => keysOf(trigger).slice(0, 1));
    const names = keys.map((key) => KEY_NAMES[key] ?? key).join("/");
    return names || !triggers.length ? `${names} ${label}`.trim() : [];
  });
  return inert([text, ...parts].filter(Boolean).join(" · "));
}

/**
 * @typedef {object} Needs
 * @property {Pick<PromptEditor, "decorate" | "follow" | "hasFocus">} editor
 * @property {Screen} screen
 * @property {Listener["safely"]} safely
 */

export class Painter {
  /** @type {Row[]} */
  #rows = [];
  /** @type {string[]} */
  #cells = [];
  #fallback = "";
  #state = JSON.stringify([[], []]);
  /** @type {{width: number, lines: string[]} | undefined} */
  #drawn;
  /** @type {{plain: string, decorated: string | undefined} | undefined} */
  #border;
  #badgeShown = false;
  #status = "";
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    const { editor, screen, safely } = needs;
    const { promise, resolve } = Promise.withResolvers();
    /** Resolves once the session's editor has been drawn. */
    this.shown = promise;
    let seen = false;
    const afterFrame = safely(() => {
      // Only a whole frame tells whether the border had room for the badges.
      const status = this.#badgeShown ? "" : this.#fallback;
      if (status !== this.#status) screen.setStatus((this.#status = status));
      if ((seen ||= editor.hasFocus)) resolve(true);
    });
    const render = safely((/** @type {number} */ width) => {
      editor.follow();
      this.#badgeShown = false;
      if (!seen || this.#fallback || this.#status) queueMicrotask(afterFrame);
      return this.#render(width);
    });
    screen.mount({
      render: (width) => render(width) ?? [],
      invalidate: () => (this.#drawn = undefined),
    });
    editor.decorate = (lines) => this.#decorate(lines);
  }

  /** @param {Row[]} rows @param {Badge[]} badges */
  show(rows, badges) {
    const { screen } = this.#needs;
    const state = screen.interactive ? JSON.stringify([rows, badges]) : this.#state;
    if (state === this.#state) return;
    this.#state = state;
    this.#rows = rows;
    this.#cells = [...inert(badges.map(({ cells }) => cells).join(""))].map((cell) =>
      tui.visibleWidth(cell) === 1 ? cell : "?",
    );
    this.#fallback = inert(badges.map(({ fallback }) => fallback).join(" · "));
    this.#drawn = this.#border = undefined;
    screen.requestRender();
  }

  /** @param {number} width */
  #render(width) {
    if (this.#drawn?.width !== width) {
      const lines = this.#rows.map((row) => {
        const clipped = tui.truncateToWidth(` ${rowText(row)}`, width, "…");
        return this.#needs.screen.paint(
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
    if (!this.#cells.length || typeof lines[0] !== "string") return undefined;
    if (this.#border?.plain !== lines[0])
      this.#border = { plain: lines[0], decorated: overlay(lines[0], this.#cells) };
    const { decorated } = this.#border;
    this.#badgeShown = !!decorated;
    return decorated ? lines.with(0, decorated) : undefined;
  }
}
