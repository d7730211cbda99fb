// Runs a command or a `!` line for an extension, and says how that went.
/** @import { Mode } from "../pi/mode.js" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Receipt, Run } from "../rpc/protocol.js" */
/** @import { Messages } from "./parts.js" */
import { setImmediate } from "node:timers/promises";
import { kindOf } from "../pi/commands.js";
import { event } from "../rpc/peer.js";

export class Lines {
  /** @type {{peer: Peer, id: string, begun: boolean} | undefined} */
  #current;
  /** The end of the last command that is written in Python. @type {Promise<unknown> | undefined} */
  #command;
  /** Whether the line itself can be what ends the session. */
  #mayLeave = false;
  #ended = new AbortController();
  #parts;

  /** @param {Messages} parts */
  constructor(parts) {
    this.#parts = parts;
  }

  get running() {
    return !!this.#current;
  }

  /** @param {Promise<unknown>} ended */
  commandBegan(ended) {
    this.#command = ended;
  }

  /** @param {Peer} peer @param {Run} effect */
  async run(peer, { line, id }) {
    const { mode, activity } = this.#parts;
    if (!mode || this.#current || this.#ended.signal.aborted) {
      const outcome = mode ? "missed" : "refused";
      return void peer.ask(event("receipt", { ids: [id], outcome, reason: "pi cannot run it" }));
    }
    this.#current = { peer, id, begun: false };
    let failure = "";
    let stopListening = () => {};
    try {
      if (!(await this.#ready(line))) return this.#finish("missed");
      this.#current = { peer, id, begun: true };
      // A command has no exit code, so a warning is its way to say that it did not do its job.
      const isCommand = kindOf(this.#parts.pi, line) !== "shell";
      stopListening = mode.onError((text) => (failure ||= String(text).split("\n")[0]), isCommand);
      failure = (await this.#perform(mode, line)) || failure;
    } catch (error) {
      failure = String(Object(error).message ?? error);
    } finally {
      stopListening();
    }
    if (this.#ended.signal.aborted) return;
    this.#finish(failure ? "failed" : "delivered", failure);
    activity.expectRest();
  }

  /** Return the extension whose line is ending the session, if any. */
  end() {
    const { peer, begun } = this.#current ?? {};
    this.#ended.abort();
    this.#finish(begun ? "delivered" : "missed");
    return begun && this.#mayLeave ? peer : undefined;
  }

  /** Wait until the line can run. A command waits for a pause, or its dialog would take the user's keys. @param {string} line */
  async #ready(line) {
    const { pi, activity, foreground, dialogs } = this.#parts;
    const free = () => !activity.working && !foreground.awaitUser();
    if (!free()) return false;
    await this.#editorBack();
    if (kindOf(pi, line) !== "shell") await dialogs.untilPause(this.#ended.signal);
    return !this.#ended.signal.aborted && free();
  }

  /** Run the line. For a shell line, this resolves to how it failed, if it did. @param {Mode} mode @param {string} line */
  async #perform(mode, line) {
    const { pi, session, foreground } = this.#parts;
    const kind = kindOf(pi, line);
    this.#mayLeave = kind !== "shell" && !line.startsWith("/compact");
    this.#command = undefined;
    // pi's editor hands an extension's command to a loop that tells nobody of its end.
    await (kind === "extension" ? session.prompt(line) : mode.submit(line));
    if (kind === "shell") return foreground.failure;
    await this.#command;
    await setImmediate(); // It may have started a turn.
    await this.#editorBack();
  }

  async #editorBack() {
    const { editor, screen } = this.#parts;
    while (!this.#ended.signal.aborted && (editor.follow(), !editor.hasFocus || screen.suspended))
      await new Promise((resolve) => screen.onceChanged(() => resolve(true)));
  }

  /** @param {Receipt["outcome"]} outcome */
  #finish(outcome, reason = "") {
    const { peer, id = "" } = this.#current ?? {};
    this.#current = undefined;
    peer?.ask(event("receipt", { ids: [id], outcome, reason }));
  }
}
