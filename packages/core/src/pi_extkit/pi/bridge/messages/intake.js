// Messages that the user submits: their labels, and their way to an extension that takes them.
/** @import { InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent" */
/** @import { Unsent } from "../rpc/protocol.js" */
/** @import { Messages } from "./parts.js" */
import { AsyncLocalStorage } from "node:async_hooks";
import { endsSession, kindOf, plainKindOf } from "../pi/commands.js";
import { within } from "../rpc/time.js";
import { TypedMessages } from "./labels.js";

/** How long keys wait for a submitted message to pass other extensions' `input` handlers. */
const SUBMIT_MS = 250;
/** How long they wait for a command to end the session, so that the next one gets them. */
const LEAVE_MS = 2000;

/** @param {string} kind */
const eventFor = (kind) => (kind === "message" ? "user_input" : "user_command");

export class Intake {
  /** The end of the last turn that `enter` started. @type {Promise<unknown> | undefined} */
  finished;
  /**
   * The extensions' `prompt` handlers, if one has been declared. The folder `extras` sets this.
   * @type {{checkParts(text: string, parts: string[], when: "idle" | "now"): Promise<string>} | undefined}
   */
  filter;
  /** The last offer of a message to the extensions, while it is open. @type {Promise<unknown> | undefined} */
  #offering;
  #typed = new TypedMessages();
  #lastSubmitted = "";
  /** Prompts on their way through `input` that were typed behind a command. @type {{later: boolean}[]} */
  #behind = [];
  /** An extension ahead of us has changed some of the text that ours now hold. */
  #rewritten = false;
  /** @type {AsyncLocalStorage<{original?: InputEventResult}>} */
  #resending = new AsyncLocalStorage();
  #parts;

  /** @param {Messages} parts */
  constructor(parts) {
    this.#parts = parts;
    parts.pi.on("input", (event) => this.#onInput(event));
    parts.keys.openOffer = () => this.#offering;
    parts.keys.perform = (action, text, act) => {
      if (action === "@interrupt") parts.activity.noticeEscape();
      const submits = action === "@submit" || action === "@follow-up";
      if (submits && !parts.ending) this.submit(text, act);
      else act();
    };
  }

  /** The labels of the typed messages that pi holds. */
  get waitingLabels() {
    return this.#typed.waiting;
  }

  /** Return the labels of a typed message that enters the conversation. @param {string} text */
  arrived(text) {
    return this.#typed.takeArrival(text);
  }

  rested() {
    if (!this.#parts.session.hasQueued) this.#typed.expire();
  }

  /**
   * Handle Enter or the follow-up key. `act` hands the text to pi.
   * @param {string | undefined} submitted For a follow-up, the text is still in the editor.
   * @param {() => unknown} act
   */
  submit(submitted, act, labels = this.#parts.drafts.labels) {
    const { pi, session, editor, roster, activity, mode, channel, drafts } = this.#parts;
    const later = submitted === undefined;
    const text = (submitted ?? editor.text).trim();
    const kind = text && kindOf(pi, text);
    const isPrompt = kind === "message" || kind === "template";
    const wanted =
      (isPrompt || (!!kind && later && !!mode)) && roster.wanting(eventFor(kind)).length > 0;
    const leaveToPi = () => {
      // pi would queue such a line as words for the model.
      if (later && (kind === "shell" || kind === "built-in") && !session.idle) {
        editor.text = "";
        return drafts.refuse({ text, labels }, "This line cannot wait. Press Enter to run it now.");
      }
      this.#lastSubmitted = text;
      if (isPrompt) this.#typed.add(text, labels, activity.busy);
      const starting = wanted && roster.starting && activity.busy;
      const done = act();
      // Let pi take it in before the next key, or a burst of lines could change order.
      const ms = wanted ? SUBMIT_MS : endsSession(text) && LEAVE_MS;
      const take = async () => {
        // What the next key means can depend on the message, so the limit runs from Python's start.
        if (starting) await Promise.race([Promise.allSettled([done]), roster.start()]);
        if (ms) await within(ms, done);
      };
      channel.hold(
        take().then(() => new Promise(setImmediate)),
        false,
      );
    };
    // Only a streaming pi raises `input` at once. At other busy times it has private queues.
    const raisesInput = isPrompt && session.streaming && !session.compacting;
    if (!wanted || raisesInput || !(activity.busy || this.#commandRuns())) return leaveToPi();
    if (later) editor.text = "";
    if (isPrompt && !activity.busy) {
      editor.addToHistory(text);
      act = () => this.#promptBehind({ text, labels }, later);
      return leaveToPi();
    }
    const offered = this.#offer(text, later, labels).then((taken) => {
      if (taken) return editor.addToHistory(text);
      if (!later) return leaveToPi();
      // pi takes a follow-up from the editor, to which other text may have returned meanwhile.
      const returned = { text: editor.text, labels: drafts.labels };
      editor.text = text;
      leaveToPi();
      drafts.giveBack([returned]);
    });
    channel.hold(offered);
  }

  /** Whether a `!` command of the user's runs, or a line that had waited. */
  #commandRuns() {
    const { foreground, lines } = this.#parts;
    return !!(foreground.awaitUser() || lines.running);
  }

  /** Prompt pi while it rests, so that other extensions see the text before ours take it. @param {Unsent} typed @param {boolean} later */
  #promptBehind(typed, later) {
    const mark = { later };
    this.#behind.push(mark);
    return this.#prompt(typed).finally(
      () => (this.#behind = this.#behind.filter((one) => one !== mark)),
    );
  }

  /** @param {Unsent} typed */
  #prompt(typed) {
    const { session, drafts } = this.#parts;
    return (this.finished = session
      .prompt(typed.text, { streamingBehavior: "steer" })
      .catch((error) => drafts.refuse(typed, error.message)));
  }

  /** Submit text for an extension, leaving the editor as it is. @param {string} text */
  enter(text) {
    const { pi, interactive, drafts } = this.#parts;
    const labels = drafts.currentLabels;
    const prompt = () => this.#prompt({ text, labels });
    // pi's own commands and `!` lines are its editor's to run. Here they are words for the model.
    const kind = kindOf(pi, text);
    if (interactive && kind !== "built-in" && kind !== "shell") this.submit(text, prompt, labels);
    else prompt();
  }

  /**
   * Run `prompt`. Extensions ahead of us then see held text a second time. If they changed it when
   * it was typed, their second change is undone.
   * @param {string} text @param {InputEvent["images"]} images @param {() => Promise<void>} prompt
   */
  resend(text, images, prompt) {
    if (!this.#rewritten) return prompt();
    return this.#resending.run({ original: { action: "transform", text, images } }, prompt);
  }

  /** Once extensions hold no more text, stop undoing second changes. See `resend`. */
  forgetRewrites() {
    this.#rewritten &&= this.#parts.roster.peers.some(({ memory }) => memory?.unsent.length);
  }

  /** @param {InputEvent} event @returns {Promise<InputEventResult | undefined>} */
  async #onInput({ text, images, source, streamingBehavior }) {
    const { session, roster, interactive } = this.#parts;
    if (source === "extension") {
      const resent = this.#resending.getStore();
      const original = resent?.original;
      if (!original) return;
      resent.original = undefined;
      this.#resending.disable(); // It slows every promise while it is on.
      return original;
    }
    const submitted = this.#typed.takeInput(text);
    if (!submitted) await roster.settled(); // A typed one has waited for this at its key.
    const labels = submitted ?? this.#parts.drafts.currentLabels;
    // The run may have begun, or ended, while extensions ahead of us had the message.
    const midRun = !!streamingBehavior || session.streaming;
    const changed = text !== this.#lastSubmitted || !!images?.length;
    const behind = this.#behind.shift();
    const waits = midRun || (behind && this.#commandRuns());
    const offered = source === "interactive" && interactive && waits;
    const later = behind?.later ?? streamingBehavior === "followUp";
    if (offered && (await this.#offer(text, later, labels, images ?? []))) {
      this.#rewritten ||= changed;
      return { action: "handled" };
    }
    this.#typed.add(text, labels, midRun, true);
  }

  /**
   * Resolves to whether an extension took the message.
   * @param {string} text @param {boolean} later @param {string[]} labels @param {InputEvent["images"]} [blocks]
   */
  async #offer(text, later, labels, blocks) {
    const images = (blocks ?? []).map(({ data, mimeType }) => ({ data, mime_type: mimeType }));
    const { pi, roster, foreground } = this.#parts;
    // What pi has passed on as input is a prompt, whatever it begins with.
    const found = plainKindOf(pi, text);
    const kind = blocks && found !== "template" ? "message" : found;
    const unchecked = !blocks; // pi has not raised `input` for it, so no `prompt` handler has run.
    const input = { text, later, images, labels, kind, unchecked, behind: foreground.awaitUser() };
    const offering = (this.#offering = roster.decide(eventFor(kind), input));
    const taken = await offering;
    if (this.#offering === offering) this.#offering = undefined;
    return !!taken;
  }
}
