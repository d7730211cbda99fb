// Messages that the user submits while the agent is busy, on their way to an extension.
/** @import { InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent" */
/** @import { Hub } from "./hub.js" */
/** @import { LiveEditor } from "./types.js" */
import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync } from "node:fs";
import { within } from "./pi.js";

/** How long keys wait for a submitted message to pass other extensions' `input` handlers. */
const SUBMIT_MS = 250;

export class Intake {
  /** The text last submitted. */
  typed = "";
  /** An extension ahead of us has changed some of the text that ours now hold. */
  rewritten = false;
  /** @type {AsyncLocalStorage<{original?: InputEventResult}>} */
  resending = new AsyncLocalStorage();

  /** @param {Hub} hub */
  constructor(hub) {
    this.hub = hub;
    if (hub.session) hub.pi.on("input", (event) => this.onInput(event));
  }

  /** Whether an extension, a template or a skill has this `/name`. @param {string} text */
  isRegistered(text) {
    const name = /^\/(\S+)/.exec(text)?.[1];
    return !!name && this.hub.pi.getCommands().some((command) => command.name === name);
  }

  /** Whether pi, and not the model, is meant. @param {string} text */
  isCommand(text) {
    if (text.startsWith("!")) return !/^!!?\s*$/.test(text);
    // pi does not list its built-in commands. A word that is a folder and starts a sentence is none.
    const [, word, more] = /^(\/[a-z][a-z-]*)(\s|$)/.exec(text) ?? [];
    return (!!word && !(more && existsSync(word))) || this.isRegistered(text);
  }

  /**
   * Handle Enter or the follow-up key. `act` hands the text to pi.
   * @param {LiveEditor} editor @param {string | undefined} submitted @param {() => unknown} act
   */
  submit(editor, submitted, act) {
    const { hub } = this;
    const later = submitted === undefined; // For a follow-up, the text is still in the editor.
    const text = (submitted ?? hub.ctx.ui.getEditorText()).trim();
    const listening = hub.workers.some((worker) => hub.wants(worker, "user_input"));
    const wanted = text && listening && !this.isCommand(text);
    const leaveToPi = () => {
      this.typed = text;
      const done = Promise.resolve(act());
      done.then(hub.safely(() => hub.activity.check())); // For a `!` command, this is its end.
      // Let pi take it in before the next key, or a burst of lines could change order.
      const taken = wanted ? within(SUBMIT_MS, done) : Promise.resolve();
      hub.keys.hold(
        taken.then(() => new Promise(setImmediate)),
        false,
      );
    };
    // Only a streaming pi raises `input` at once. At other busy times it has private queues.
    const raisesInput = hub.session.isStreaming && !hub.session.isCompacting;
    if (!wanted || !hub.busy || raisesInput) return leaveToPi();
    if (later) editor.setText("");
    const offered = this.offer(text, later).then((taken) => {
      if (taken) return editor.addToHistory?.(text);
      if (later) editor.setText([editor.getText(), text].filter(Boolean).join("\n"));
      return hub.closed ? act() : leaveToPi();
    });
    hub.keys.hold(offered);
  }

  /** @param {InputEvent} event @returns {Promise<InputEventResult | undefined>} */
  async onInput({ text, images, source, streamingBehavior }) {
    const resent = this.resending.getStore();
    if (source === "extension" && resent?.original) {
      const { original } = resent;
      resent.original = undefined;
      this.resending.disable(); // It slows every promise while it is on.
      return original;
    }
    const { session, ctx } = this.hub;
    // The run may have begun, or ended, while extensions ahead of us had the message.
    const midRun = streamingBehavior || session.isStreaming;
    if (source !== "interactive" || ctx.mode !== "tui" || !midRun || this.isRegistered(text))
      return;
    const changed = text !== this.typed || !!images?.length;
    if (!(await this.offer(text, streamingBehavior === "followUp", images))) return;
    this.rewritten ||= changed;
    return { action: "handled" };
  }

  /**
   * Resolves to whether an extension took the message.
   * @param {string} text @param {boolean} later @param {InputEvent["images"]} blocks
   */
  async offer(text, later, blocks = []) {
    const images = blocks.map(({ data, mimeType }) => ({ data, mime_type: mimeType }));
    const call = { type: "event", event: "user_input", data: { text, later, images } };
    for (const worker of this.hub.workers) {
      if (this.hub.wants(worker, "user_input") && (await worker.call(call))) return true;
    }
    return false;
  }

  /**
   * Run `prompt`. Extensions ahead of us see held text a second time then, and if they changed
   * it when it was typed, once is enough.
   * @param {string} text @param {InputEvent["images"]} images @param {() => Promise<void>} prompt
   */
  resend(text, images, prompt) {
    if (!this.rewritten) return prompt();
    return this.resending.run({ original: { action: "transform", text, images } }, prompt);
  }
}
