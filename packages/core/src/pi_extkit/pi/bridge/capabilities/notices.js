// Notices for the user, and the bridge's last line of defence.
/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
import { inertLines } from "../logic/text.js";

export class Notices {
  #closed = false;
  #faulted = false;
  #ctx;

  /** @param {ExtensionContext} ctx */
  constructor(ctx) {
    this.#ctx = ctx;
  }

  /** @param {string} text @param {"info" | "warning" | "error"} level */
  notify(text, level) {
    const safe = inertLines(text);
    if (this.#ctx.hasUI) this.#ctx.ui.notify(safe, level);
    else process.stderr.write(`${safe}\n`);
  }

  /** @param {{name: string}[]} about @param {string} text @param {"warning" | "error"} level */
  complain = (about, text, level) => {
    try {
      this.notify(`${about.map(({ name }) => name).join(", ")}: ${text}`, level);
    } catch {} // The session has gone, and its screen with it.
  };

  /**
   * Wrap a callback that runs outside pi's handlers, where a throw would end pi. It does nothing
   * once the session has closed.
   * @template {any[]} A @template R @param {(...args: A) => R} callback
   */
  safely = (callback) => {
    return (/** @type {A} */ ...args) => {
      try {
        return this.#closed ? undefined : callback(...args);
      } catch (error) {
        if (!this.#faulted)
          this.complain([{ name: "pi-extkit" }], `the bridge failed (${error}).`, "error");
        this.#faulted = true;
      }
    };
  };

  close() {
    this.#closed = true;
  }
}
