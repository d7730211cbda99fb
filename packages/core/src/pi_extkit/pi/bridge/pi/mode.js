// pi's `InteractiveMode`, which runs the user's commands and `!` lines. Its class is public, and
// these members are not. Without them, nothing can be run later, detached or given the terminal.
/** @import { Base } from "./parts.js" */
import { agent } from "./modules.js";
import { receiver, wrap } from "./patch.js";

export class Mode {
  /** Find it by watching which object serves one of pi's calls. @param {Base} parts */
  static find({ ctx, interactive, missing, cleanup }) {
    if (!interactive || missing.some(({ name }) => name === "the interactive mode")) return;
    const probe = () => ctx.ui.setStatus("pi-extkit", undefined);
    const mode = receiver(agent.InteractiveMode.prototype, "setExtensionStatus", undefined, probe);
    return mode ? new Mode(mode, cleanup) : undefined;
  }

  #submitting = false;
  #cleanup;
  #mode;

  /** @param {any} mode @param {DisposableStack} cleanup */
  constructor(mode, cleanup) {
    this.#mode = mode;
    this.#cleanup = cleanup;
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
    this.#cleanup.defer(undo);
  }

  /** Do what Enter does with `text`. pi would empty its editor, so it gets a dummy. @param {string} text @returns {Promise<void>} */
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
}
