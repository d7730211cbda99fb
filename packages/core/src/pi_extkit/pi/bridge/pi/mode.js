// pi's `InteractiveMode`, which runs the user's commands and `!` lines. Its class is public, and
// these members are not. Without them, nothing can be run later, detached or given the terminal.
/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
import { agent } from "./modules.js";
import { receiver, wrap } from "./patch.js";

const NEEDED = ["handleBashCommand", "setupEditorSubmitHandler", "addMessageToChat", "showError"];

export class Mode {
  /** @param {ExtensionContext} ctx */
  static find(ctx) {
    const prototype = agent.InteractiveMode?.prototype;
    const probe = () => ctx.ui.setStatus("pi-extkit", undefined);
    const mode = prototype && receiver(prototype, "setExtensionStatus", undefined, probe);
    return NEEDED.every((name) => typeof mode?.[name] === "function") ? new Mode(mode) : undefined;
  }

  /** @type {(() => void)[]} */
  #undo = [];
  #submitting = false;
  #mode;

  /** @param {any} mode */
  constructor(mode) {
    this.#mode = mode;
  }

  /**
   * Go around each `!` line, before any extension hears of it.
   * @param {(run: () => Promise<void>, command: string, isPrivate: boolean, typed: boolean) => Promise<void>} around
   * `typed` says that the user has submitted it just now.
   */
  aroundShellLine(around) {
    const undo = wrap(this.#mode, "handleBashCommand", (handle, command, isPrivate, ...rest) =>
      around(() => handle(command, isPrivate, ...rest), command, !!isPrivate, !this.#submitting),
    );
    this.#undo.push(undo);
  }

  /** Do what Enter does with `text`. pi would empty its editor, so it is given another. @param {string} text @returns {Promise<void>} */
  submit(text) {
    const mode = this.#mode;
    /** @type {any} */
    const editor = { setText() {} };
    const standIn = new Proxy(mode, {
      get(_, name) {
        if (name === "editor" || name === "defaultEditor") return editor;
        return typeof mode[name] === "function" ? mode[name].bind(mode) : mode[name];
      },
    });
    mode.setupEditorSubmitHandler.call(standIn);
    this.#submitting = true;
    const done = editor.onSubmit(text);
    this.#submitting = false;
    return done;
  }

  /** Follow the errors that pi shows, until the returned function is called. @param {(text: string) => void} listener @param {boolean} warnings Follow those too. */
  onError(listener, warnings) {
    const undo = [
      wrap(
        this.#mode,
        "showWarning",
        (show, ...args) => (warnings && listener(args[0]), show(...args)),
      ),
      wrap(this.#mode, "showError", (show, ...args) => (listener(args[0]), show(...args))),
      wrap(this.#mode, "showExtensionError", (show, ...args) => (listener(args[1]), show(...args))),
    ];
    return () => undo.forEach((restore) => restore());
  }

  /** Draw a message that pi has recorded and not shown. @param {object} message */
  show(message) {
    this.#mode.addMessageToChat(message);
    this.#mode.ui.requestRender();
  }

  /** Move the cards of finished `!` commands from below the transcript into it. */
  settleShellCards() {
    const mode = this.#mode;
    const running = mode.pendingBashComponents?.includes(mode.bashComponent);
    if (running) mode.pendingBashComponents.pop();
    mode.flushPendingBashComponents?.();
    if (running) mode.pendingBashComponents.push(mode.bashComponent);
  }

  close() {
    for (const undo of this.#undo.splice(0)) undo();
  }
}
