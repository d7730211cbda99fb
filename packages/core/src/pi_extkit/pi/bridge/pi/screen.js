// pi's terminal: what has the focus, its input, and the cards of tool calls.
/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Component } from "@earendil-works/pi-tui" */
import { wrap } from "./patch.js";

const NAME = "pi-extkit";

export class Screen {
  /** pi's TUI, with the members that its interface leaves out. It is absent outside the terminal. @type {any} */
  #ui;
  /** @type {Component | undefined} */
  #widget;
  #yielding = false;
  #ctx;

  /** @param {ExtensionContext} ctx */
  constructor(ctx) {
    this.#ctx = ctx;
    this.interactive = ctx.mode === "tui";
    if (!this.interactive) return;
    ctx.ui.setWidget(NAME, (ui) => {
      this.#ui = ui;
      return {
        render: (width) => this.#widget?.render(width) ?? [],
        invalidate: () => this.#widget?.invalidate(),
      };
    });
  }

  /** Draw `widget` above the editor. @param {Component} widget */
  mount(widget) {
    this.#widget = widget;
  }

  /** @param {string} text An empty one removes the status. */
  setStatus(text) {
    this.#ctx.ui.setStatus(NAME, text || undefined);
  }

  /** @param {"dim" | "muted"} colour @param {string} text */
  paint(colour, text) {
    return this.#ctx.ui.theme.fg(colour, text);
  }

  /** The component that gets the keys. @returns {any} */
  get focused() {
    return this.#ui?.getFocusedComponent();
  }

  /** Another program, such as the external editor, has the terminal. */
  get suspended() {
    return this.#ui?.stopped === true;
  }

  /** See all input before any component does. @param {(data: string) => {consume: boolean} | void} listener */
  onInput(listener) {
    if (this.interactive) this.#ctx.ui.onTerminalInput((data) => listener(data) ?? undefined);
  }

  /**
   * Like `onInput`, but it outlasts the session. Returns a function that stops it.
   * @param {(data: string) => {consume: boolean} | void} listener @returns {() => void}
   */
  onInputUntilEnded(listener) {
    return this.#ui?.addInputListener(listener) ?? (() => {});
  }

  /**
   * Call `listener` once, after pi next moves the focus or takes the terminal back.
   * @param {() => void} listener
   */
  onceChanged(listener) {
    const renderer = this.#ui?.valueOf(); // pi hands out a proxy.
    const undo = (renderer ? ["setFocus", "start"] : []).map((name) =>
      wrap(renderer, name, (change, ...args) => {
        for (const restore of undo) restore();
        setImmediate(listener);
        return change(...args);
      }),
    );
  }

  /** Let another program have the terminal until the returned function is called. */
  stepAside() {
    const ui = this.#ui;
    ui.stop(ui.mode === "fullscreen" ? { preserveScreen: true } : undefined);
    return () => {
      ui.start();
      ui.requestRender(true);
    };
  }

  requestRender() {
    this.#ui?.requestRender();
  }

  /** Repaint as pi does after a key. Without that seam, pi repaints a moment later. */
  repaintNow() {
    if (this.#ui?.requestImmediateRender && !this.#yielding) this.#ui.requestImmediateRender();
    else this.requestRender();
  }

  /** The key that is being answered lets the agent go on, so it gets no frame ahead of the request. */
  yieldToAgent() {
    this.#yielding = true;
    setImmediate(() => (this.#yielding = false));
  }

  /** Replace what the card of a call shows, if it has one. @param {string} id @param {unknown[]} content */
  showResult(id, content) {
    findCard(this.#ui, id)?.card.updateResult?.({ content, isError: false });
  }

  /** @param {string} id */
  removeCard(id) {
    const found = findCard(this.#ui, id);
    found?.parent.removeChild(found.card);
  }
}

/** @param {any} parent @param {string} id @returns {{parent: any, card: any} | undefined} */
function findCard(parent, id, depth = 3) {
  const children = parent?.children;
  for (let index = (children?.length ?? 0) - 1; index >= 0; index--) {
    const card = children[index];
    if (card.toolCallId === id) return { parent, card };
    const found = depth > 1 ? findCard(card, id, depth - 1) : undefined;
    if (found) return found;
  }
}
