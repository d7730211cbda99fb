// Draws what the extensions have pushed: rows above the editor, and badges in its top border.
/** @import { TUI } from "@earendil-works/pi-tui" */
/** @import { Hub } from "./hub.js" */
/** @import { Row } from "./types.js" */
import { isArmed } from "./guard.js";
import { ACTIONS } from "./keys.js";
import { inert, tui, within } from "./pi.js";
import { skipFrames } from "./seams.js";

const NAME = "pi-extkit";
const PAUSE_MS = 10;
/** One escape sequence or one character. */
const TOKEN = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]_][^\x07\x1b]*(?:\x07|\x1b\\)|[^]/gu;
/** @type {Record<string, string>} */
const KEY_NAMES = { up: "↑", escape: "esc" };

/** Put `cells` on the last plain stretch of `border`, keeping its colours. @param {string} border @param {string[]} cells */
function overlay(border, cells) {
  const tokens = border.match(TOKEN) ?? /** @type {string[]} */ ([]);
  /** @type {number[]} */
  let plain = [];
  for (let index = tokens.length - 1; index >= 0 && plain.length < cells.length; index--) {
    if (tokens[index] === "─") plain.unshift(index);
    else if (!tokens[index].startsWith("\x1b")) plain = [];
  }
  if (plain.length < cells.length) return undefined;
  plain.forEach((index, cell) => (tokens[index] = cells[cell]));
  return tokens.join("");
}

/** @param {Row} row */
function rowText({ text, hints }) {
  const parts = hints.flatMap(({ triggers, label }) => {
    const keys = triggers.flatMap((trigger) =>
      ACTIONS[trigger] ? tui.getKeybindings().getKeys(ACTIONS[trigger]).slice(0, 1) : trigger,
    );
    const names = keys.map((key) => KEY_NAMES[key] ?? key).join("/");
    return names || !triggers.length ? `${names} ${label}`.trim() : [];
  });
  return inert([text, ...parts].filter(Boolean).join(" · "));
}

export class Painter {
  /** @type {TUI | undefined} */
  ui;
  /** @type {Row[]} */
  rows = [];
  /** @type {string[]} */
  cells = [];
  fallback = "";
  /** @type {{width: number, lines: string[]} | undefined} */
  drawn;
  /** @type {{plain: string, decorated: string | undefined} | undefined} */
  border;
  badgeShown = false;
  /** The answers that frames are waiting for. @type {Promise<unknown>[]} */
  answers = [];
  status = "";
  state = "";

  /** @param {Hub} hub */
  constructor(hub) {
    this.hub = hub;
    if (hub.ctx.mode !== "tui") return;
    // This widget is there even with no rows: its repaints are our look at pi's state.
    hub.ctx.ui.setWidget(NAME, (ui) => {
      this.ui = ui;
      const render = hub.safely((/** @type {number} */ width) => this.render(width));
      return { render: (width) => render(width) ?? [], invalidate: () => (this.drawn = undefined) };
    });
    this.afterFrame = hub.safely(() => {
      const status = this.badgeShown ? "" : this.fallback;
      if (status !== this.status) hub.ctx.ui.setStatus(NAME, (this.status = status) || undefined);
      if (hub.keys.editor) for (const act of hub.whenPainted.splice(0)) act();
      hub.activity.check();
    });
  }

  /** Take up the extensions' current views. */
  update() {
    const { hub, ui } = this;
    if (!ui) return;
    const badges = hub.extensions.flatMap(({ view }) => view.badges);
    const blocking = hub.extensions.filter(
      (extension) => extension.down && isArmed(hub, extension),
    );
    this.rows = hub.extensions.flatMap(({ view }) => view.rows);
    this.rows.push(
      ...blocking.map(({ name }) => ({
        text: `${name} has stopped; tools can only read`,
        hints: [],
        dim: false,
      })),
    );
    this.cells = [...inert(badges.map(({ cells }) => cells).join(""))].map((cell) =>
      tui.visibleWidth(cell) === 1 ? cell : "?",
    );
    this.fallback = inert(badges.map(({ fallback }) => fallback).join(" · "));
    const state = JSON.stringify([this.rows, this.cells, this.fallback]);
    if (state === this.state) return;
    this.state = state;
    this.drawn = this.border = undefined;
    ui.requestRender();
  }

  /**
   * Draw nothing while Python answers, if it is quick. In a long session a frame takes many
   * times as long as the answer, and the answer would only make it stale.
   * @param {Promise<unknown>} answer
   */
  pauseFor(answer) {
    const { ui } = this;
    if (!ui) return;
    if (this.answers.push(answer) > 1) return;
    const resume = skipFrames(ui);
    const answered = async () => {
      for (const next of this.answers) await next; // Also those that are asked for meanwhile.
    };
    within(PAUSE_MS, answered()).then(() => {
      this.answers = [];
      if (resume()) ui.requestRender();
    });
  }

  /** @param {number} width */
  render(width) {
    this.hub.keys.attach();
    this.badgeShown = false;
    if (this.afterFrame) queueMicrotask(this.afterFrame);
    if (this.drawn?.width !== width) {
      const { theme } = this.hub.ctx.ui;
      const lines = this.rows.map((row) => {
        const clipped = tui.truncateToWidth(` ${rowText(row)}`, width, "…");
        return theme.fg(row.dim ? "dim" : "muted", tui.stripTerminalSequences(clipped));
      });
      this.drawn = { width, lines };
    }
    return this.drawn.lines;
  }

  /** The editor's lines with the badges in, or nothing. @param {readonly string[]} lines */
  decorate(lines) {
    if (!this.cells.length || typeof lines[0] !== "string") return undefined;
    if (this.border?.plain !== lines[0])
      this.border = { plain: lines[0], decorated: overlay(lines[0], this.cells) };
    const { decorated } = this.border;
    this.badgeShown = !!decorated;
    return decorated ? lines.with(0, decorated) : undefined;
  }
}
