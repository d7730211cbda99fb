// The dialog that shows a long text above a few options. It is an overlay, because only that can
// have the whole screen in both of pi's terminal modes, and the page keys with it.
/** @import { Theme } from "@earendil-works/pi-coding-agent" */
/** @import { Input, TUI, TuiMouseEvent } from "@earendil-works/pi-tui" */
/** @import { Read, Reading } from "../rpc/protocol.js" */
import { asPlainInput, isPaste, printed } from "../pi/editor.js";
import { tui } from "../pi/modules.js";
import { inert } from "../pi/text.js";
import { View } from "./view.js";

/**
 * A text that grows. `subscribe` returns the function that ends the subscription.
 * @typedef {{text(): string, subscribe(changed: () => void): () => void}} Source
 */

/** A short text still gets this many rows, so that the reader covers pi's editor and footer. */
const LEAST_ROWS = 8;
/** @param {string} text */
const pasted = (text) => `\x1b[200~${inert(text)}\x1b[201~`;
/** @param {string} data @param {"up" | "down" | "pageUp" | "pageDown" | "confirm" | "cancel"} action */
const does = (data, action) => tui.getKeybindings().matches(data, `tui.select.${action}`);

export class Reader {
  /** pi sets this. While another dialog has the keys, the reader must not hide it. */
  focused = false;
  /** The line that the chosen option asks for. @type {Input | undefined} */
  input;
  #chosen;
  #refused = false;
  #unsubscribe;
  #view;
  #with;

  /**
   * @param {{dialog: Read, numbered: boolean, source: Source | undefined, ui: TUI, theme: Theme,
   *   done(answer: Reading | null): void}} given
   */
  constructor(given) {
    const { dialog, source, ui, theme } = given;
    this.#with = given;
    this.#chosen = Math.min(dialog.cursor, dialog.options.length - 1);
    this.#view = new View(dialog.passages, dialog.pointer, theme);
    this.#unsubscribe = source?.subscribe(() => ui.requestRender());
    this.#layOut(ui.terminal.columns); // A key can come before the first repaint.
  }

  /** Whether this key is the reader's, although it would type a character. @param {string} data */
  takes(data) {
    return !!this.input || this.#numbered(data) !== undefined;
  }

  dispose() {
    this.#unsubscribe?.();
    this.#with.done(null);
  }

  invalidate() {
    this.#view.pages.invalidate();
  }

  /** @param {number} width */
  render(width) {
    if (!this.focused) return [];
    const { dialog, ui, theme } = this.#with;
    const below = this.#layOut(width);
    const text = this.#view.draw();
    while (text.length + below.length + 2 < Math.min(LEAST_ROWS, ui.terminal.rows)) text.push("");
    const title = this.#rule(theme.bold(inert(dialog.title)), "", width);
    const hints = this.#rule(this.#hints(width), this.#view.progress, width);
    return [title, ...text, hints, ...below].map((row) => tui.truncateToWidth(row, width, "…"));
  }

  /** @param {TuiMouseEvent} event */
  handleMouse({ wheelDelta }) {
    if (!wheelDelta || this.input) return undefined;
    this.#view.scroll(wheelDelta);
    return { handled: true };
  }

  /** @param {string} data */
  handleInput(data) {
    const view = this.#view;
    const is = (/** @type {any[]} */ ...keys) => keys.some((key) => tui.matchesKey(data, key));
    const arrow = does(data, "up") ? -1 : 1;
    const number = this.#numbered(data);
    this.#refused = false;
    if (this.input) this.input.handleInput(isPaste(data) ? pasted(asPlainInput(data)) : data);
    else if (number !== undefined) this.#pick(number);
    else if (does(data, "confirm") || data === "\n") this.#pick(this.#chosen);
    else if (does(data, "cancel")) this.#with.done(null);
    else if (does(data, "up") || does(data, "down"))
      view.moves ? view.line(arrow) : this.#choose(arrow);
    else if (does(data, "pageUp")) view.turn(-1);
    else if (does(data, "pageDown")) view.turn(1);
    else if (is("home")) view.jump([0, 0]);
    else if (is("end")) view.jump(view.pages.end);
    else if (is("left", "shift+tab")) this.#choose(-1);
    else if (is("right", "tab")) this.#choose(1);
    this.#with.ui.requestRender();
  }

  /** @param {string} data */
  #numbered(data) {
    const { numbered, dialog } = this.#with;
    const index = /^[1-9]$/.test(printed(data)) ? Number(printed(data)) - 1 : Infinity;
    return numbered && index < dialog.options.length ? index : undefined;
  }

  /** @param {number} direction */
  #choose(direction) {
    const last = this.#with.dialog.options.length - 1;
    this.#chosen = Math.max(0, Math.min(last, this.#chosen + direction));
  }

  /** @param {number} option */
  #pick(option) {
    const { dialog, done } = this.#with;
    const { asks, after_reading } = dialog.options[option];
    const { spot, seenAll } = this.#view;
    this.#chosen = option;
    this.#refused = after_reading && !seenAll;
    if (this.#refused) return this.#view.showSkipped();
    if (!asks) return done({ option, pointer: spot, text: "" });
    const input = (this.input = new tui.Input());
    input.focused = true;
    input.handleInput(pasted((spot && dialog.passages[spot.passage]?.note) ?? ""));
    input.onEscape = () => (this.input = undefined);
    input.onSubmit = (text) => done({ option, pointer: spot, text });
  }

  /** Give the text the room that the options leave, and return their rows. @param {number} width */
  #layOut(width) {
    const { source, ui } = this.#with;
    const { rows } = ui.terminal;
    const below = this.input?.render(width) ?? this.#options(width, Math.max(1, rows - 4));
    if (source) this.#view.follow(source.text());
    this.#view.fit(Math.max(2, width - 2), Math.max(1, rows - 2 - below.length));
    return below;
  }

  /** The options side by side, on up to `most` rows, among which is the chosen one. @param {number} width @param {number} most */
  #options(width, most) {
    const { dialog, numbered, theme } = this.#with;
    const rows = [""];
    let chosenRow = 0;
    dialog.options.forEach(({ label, after_reading }, index) => {
      const chosen = index === this.#chosen;
      const number = numbered && index < 9 ? `${index + 1} ` : "";
      const locked = after_reading && this.#refused;
      const colour = locked ? "dim" : chosen ? "accent" : "text";
      const wrapped = tui.wrapTextWithAnsi(number + inert(label), Math.max(2, width - 2));
      wrapped.forEach((part, row) => {
        const cell = theme.fg(colour, (chosen && !row ? "→ " : "  ") + part);
        const last = rows[rows.length - 1];
        if (last && (row || tui.visibleWidth(`${last} ${cell}`) > width)) rows.push(cell);
        else rows[rows.length - 1] = last ? `${last} ${cell}` : cell;
        if (chosen && !row) chosenRow = rows.length - 1;
      });
    });
    return rows.slice(Math.max(0, chosenRow + 1 - most)).slice(0, most);
  }

  /** @param {number} width */
  #hints(width) {
    const { dialog, theme } = this.#with;
    if (this.#refused) return theme.fg("warning", "Scroll through it all first");
    const [enter, escape] = /** @type {const} */ (["confirm", "cancel"]).map((action) =>
      tui.getKeybindings().getKeys(`tui.select.${action}`)[0]?.replace("escape", "esc"),
    );
    const moving = this.#view.moves ? [`↑↓ ${dialog.pointer ? "move" : "scroll"}`] : [];
    const hints = this.input
      ? [inert(dialog.options[this.#chosen].asks), `${escape} cancel`]
      : [...moving, "←→ choose", `${enter} select`, `${escape} close`];
    while (hints.length > 1 && hints.join(" · ").length > width - 14) hints.pop();
    return theme.fg("muted", hints.join(" · "));
  }

  /** @param {string} left @param {string} right @param {number} width */
  #rule(left, right, width) {
    const line = (/** @type {string} */ text) => this.#with.theme.fg("border", text);
    const end = right && ` ${right} `;
    const caption = tui.truncateToWidth(left, Math.max(1, width - end.length - 4), "…");
    const rest = Math.max(0, width - tui.visibleWidth(caption) - end.length - 4);
    return `${line("─")} ${caption} ${line("─".repeat(rest))}${end}${line("─")}`;
  }
}
