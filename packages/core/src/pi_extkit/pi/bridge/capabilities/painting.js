// Draws what the extensions have pushed: rows above the editor, and badges in its top border.
/** @import { PromptEditor } from "../pi/editor.js" */
/** @import { Screen } from "../pi/screen.js" */
/** @import { Badge, Row } from "../rpc/protocol.js" */
/** @import { Listener } from "../rpc/worker.js" */
import { overlay } from "../logic/border.js";
import { inert } from "../logic/text.js";
import { within } from "../logic/time.js";
import { keysOf } from "../pi/editor.js";
import { tui } from "../pi/modules.js";

/** A pause is counted in ticks, so that pi's own work in between costs Python only one. */
const [PAUSE_TICKS, TICK_MS] = [4, 3];
const PAUSED_CALLS = 12;
const SWITCH_MS = 100;
/** Ends the pause that the last session began as it ended. @type {(() => void) | undefined} */
let switched;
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
  /** @type {{calls: number, open: number, ticks: number, end(): void} | undefined} */
  #pause;
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    const { editor, screen, safely } = needs;
    if (switched) setImmediate(switched);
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

  /**
   * Draw nothing while Python answers, if it is quick. In a long session a frame takes many
   * times as long as the answer, and the answer would only make it stale.
   * @param {Promise<unknown>} answer
   */
  pauseFor(answer) {
    if (!this.#needs.screen.interactive) return;
    const pause = (this.#pause ??= this.#beginPause());
    if (++pause.calls > PAUSED_CALLS) return;
    pause.open++;
    // By the next tick, the answer has led to any further call, and no frame has been drawn.
    answer.then(() =>
      process.nextTick(() => {
        pause.ticks = 0;
        if (!--pause.open) pause.end();
      }),
    );
  }

  #beginPause() {
    const resume = this.#needs.screen.skipFrames();
    const timer = setInterval(() => ++pause.ticks === PAUSE_TICKS && pause.end(), TICK_MS);
    const end = () => {
      if (this.#pause !== pause) return;
      this.#pause = undefined;
      clearInterval(timer);
      resume();
    };
    const pause = { calls: 0, open: 0, ticks: 0, end };
    return pause;
  }

  /** Draw nothing while pi changes session, if it is quick. The old transcript is stale. */
  pauseForSwitch() {
    const { screen } = this.#needs;
    if (!screen.interactive) return;
    const resume = screen.skipFrames();
    within(SWITCH_MS, new Promise((resolve) => (switched = () => resolve(true)))).then(() => {
      switched = undefined;
      resume();
      screen.repaintNow();
    });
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
