// Notices for the user, and the handling of the bridge's own exceptions.
/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
import { appendFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { inertLines } from "./text.js";

export class Notices {
  /** pi is quitting and draws nothing more, so notices are printed. */
  screenGone = false;
  #closed = false;
  /** The places of the failures that have been reported. @type {Set<string>} */
  #faults = new Set();
  #log;
  #ctx;

  /** @param {ExtensionContext} ctx @param {string} log The file for stacks. */
  constructor(ctx, log) {
    this.#log = log;
    this.#ctx = ctx;
  }

  /** @param {string} text @param {"info" | "warning" | "error"} level */
  notify(text, level) {
    if (this.#closed) return;
    const safe = inertLines(text);
    if (this.#ctx.hasUI && !this.screenGone) this.#ctx.ui.notify(safe, level);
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
        this.#report(error);
      }
    };
  };

  /** Report each fault once. The log leaves out its text, which may quote a message. @param {any} error */
  #report(error) {
    const stack = String(error?.stack).match(/^ +at .*\n?/gm) ?? [];
    const place = `${error?.name} ${stack.slice(0, 3)}`;
    if (this.#faults.has(place)) return;
    this.#faults.add(place);
    try {
      mkdirSync(dirname(this.#log), { recursive: true });
      const heading = `${new Date().toISOString()} pi-extkit: ${error?.name} in the bridge`;
      appendFileSync(this.#log, `${heading}\n${stack.join("").trimEnd()}\n`);
    } catch {} // The notice names the cause as well.
    this.complain(
      [{ name: "pi-extkit" }],
      `the bridge failed (${error}). Log: ${this.#log}`,
      "error",
    );
  }

  close() {
    this.#closed = true;
  }
}
