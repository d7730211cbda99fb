// Text that goes back to the editor. It waits until the editor can keep it: pi overwrites the
// draft when the external editor or some dialogs close, and while it changes session.
/** @import { PromptEditor } from "../pi/editor.js" */
/** @import { Screen } from "../pi/screen.js" */
/** @import { ChangeDraft } from "../rpc/protocol.js" */
/** @import { Listener } from "../rpc/worker.js" */

/** It outlasts the session. @type {string[]} */
const waiting = [];

/**
 * @typedef {object} Needs
 * @property {Pick<PromptEditor, "text" | "found" | "hasFocus" | "addToHistory">} editor
 * @property {Pick<Screen, "suspended" | "interactive" | "onceChanged">} screen
 * @property {Listener["safely"]} safely
 */

export class Drafts {
  #open;
  #watching = false;
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    this.#open = !needs.screen.interactive;
  }

  /** The session's editor is on screen. */
  open() {
    this.#open = true;
    this.flush();
  }

  end() {
    this.#open = false;
  }

  /** Put text in the editor, ahead of the draft. @param {string} text */
  giveBack(text) {
    if (text) waiting.unshift(text);
    this.flush();
  }

  /** @param {ChangeDraft} change @param {string} draft As the key's handler was given it. */
  change({ text, history }, draft) {
    const { editor } = this.#needs;
    for (const line of history) editor.addToHistory(line);
    if (text === null) return;
    // Keys were held while the handler ran, but text can reach the editor in other ways.
    const arrived = editor.text.replace(draft, "").trim();
    editor.text = text;
    this.giveBack(arrived);
  }

  flush() {
    const { editor, screen, safely } = this.#needs;
    if (!waiting.length || !this.#open) return;
    if (!screen.suspended && (editor.hasFocus || !editor.found)) {
      editor.text = [...waiting.splice(0), editor.text].filter(Boolean).join("\n");
    } else if (!this.#watching) {
      this.#watching = true;
      screen.onceChanged(
        safely(() => {
          this.#watching = false;
          this.flush();
        }),
      );
    }
  }
}
