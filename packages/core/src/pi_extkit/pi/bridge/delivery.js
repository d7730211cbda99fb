// Messages on their way from the editor to an extension, and from an extension to the model.
/** @import { AgentSessionEvent, InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent" */
/** @import { Hub } from "./hub.js" */
/** @import { Extension, Message } from "./types.js" */
import { AsyncLocalStorage } from "node:async_hooks";
import { existsSync } from "node:fs";
import { textOf, within } from "./pi.js";
import { stamp } from "./request.js";

/** How long a boundary waits for other extensions' `input` handlers. */
const INPUT_MS = 10_000;

/**
 * @typedef {object} Parcel
 * @property {Extension} extension
 * @property {Message} message
 * @property {"offered" | "queued" | "started"} state
 * @property {Promise<unknown>} accepted
 * @property {number} since
 * @property {string} [queuedText] What other extensions made of the text.
 */

export class Delivery {
  /** @type {Set<Parcel>} */
  parcels = new Set();
  /** Parcels in the conversation, to report once pi has saved them. @type {Parcel[]} */
  arrived = [];
  /** What extensions send at the idle moment. @type {{sends: (() => void)[], nudges: (() => void)[]} | undefined} */
  outbox;
  /** The end of the last turn that we started. @type {Promise<unknown> | undefined} */
  finished;
  /** The text last submitted, and whether an earlier extension has changed text that we hold. */
  typed = "";
  rewritten = false;
  /** @type {AsyncLocalStorage<{message?: Message}>} */
  resending = new AsyncLocalStorage();

  /** @param {Hub} hub */
  constructor(hub) {
    this.hub = hub;
    if (!hub.session) return;
    hub.pi.on("input", (event) => this.onInput(event));
    hub.pi.on("message_start", async ({ message }) => {
      if (message.role !== "user") return;
      this.claim(message);
      await hub.emit("user_message");
    });
  }

  /** Whether a message of ours may be about to start a turn. */
  get starting() {
    return [...this.parcels].some(({ state }) => state === "offered");
  }

  /** Whether a message of ours has yet to leave pi's queue, so that another should wait. */
  get underway() {
    return [...this.parcels].some(({ state }) => state !== "started");
  }

  /** Whether pi, and not the model, is meant. A leading path is not a command. @param {string} text */
  isCommand(text, builtinsToo = true) {
    if (text.startsWith("!")) return builtinsToo && /^!!?\s*[^\s!]|^!!./.test(text);
    const name = /^\/(\S+)/.exec(text)?.[1];
    if (!name) return false;
    if (this.hub.pi.getCommands().some((command) => command.name === name)) return true;
    return builtinsToo && /^[a-z][a-z-]*$/.test(name) && !existsSync(`/${name}`);
  }

  /** Resolves to whether an extension took it. @param {string} text @param {boolean} later @param {InputEvent["images"]} images */
  async offer(text, later, images = []) {
    const data = {
      text,
      later,
      images: images.map(({ data, mimeType }) => ({ data, mime_type: mimeType })),
    };
    for (const worker of this.hub.workers) {
      if (!this.hub.wants(worker, "user_input")) continue;
      if (await worker.call({ type: "event", event: "user_input", data })) return true;
    }
    return false;
  }

  /** @param {InputEvent} event @returns {Promise<InputEventResult | undefined>} */
  async onInput({ text, images, source, streamingBehavior }) {
    const resent = this.resending.getStore();
    if (source === "extension" && resent?.message) {
      // Extensions ahead of us changed this text when it was typed. Once is enough.
      const { message } = resent;
      resent.message = undefined;
      return { action: "transform", text: message.text, images: message.blocks };
    }
    const { session, ctx } = this.hub;
    if (source !== "interactive" || ctx.mode !== "tui" || !session.isStreaming) return;
    if (this.isCommand(text, false)) return;
    const changed = text !== this.typed || !!images?.length;
    if (!(await this.offer(text, streamingBehavior === "followUp", images))) return;
    this.rewritten ||= changed;
    return { action: "handled" };
  }

  /** Hold sends until every worker has answered, so that they make one request. @param {Promise<unknown>} answers */
  async together(answers) {
    const outbox = (this.outbox = { sends: [], nudges: [] });
    await answers;
    if (this.outbox === outbox) this.outbox = undefined;
    for (const act of [...outbox.sends, ...outbox.nudges]) this.hub.safely(act)();
  }

  /** @param {Message} effect */
  nudge({ kind, text, label }) {
    const { pi, ctx, activity } = this.hub;
    const start = () => {
      if (
        activity.working ||
        this.hub.ending ||
        !ctx.model ||
        !ctx.modelRegistry.hasConfiguredAuth(ctx.model)
      )
        return;
      pi.sendMessage(
        { customType: kind, content: text, display: true, details: { version: 1, label } },
        { triggerTurn: true },
      );
    };
    if (this.outbox) this.outbox.nudges.push(start);
    else start();
  }

  /** @param {Extension} extension @param {Message} message */
  send(extension, message) {
    const { hub } = this;
    /** @type {Parcel} */
    const parcel = {
      extension,
      message,
      state: "offered",
      since: Date.now(),
      accepted: Promise.resolve(),
    };
    const post = (/** @type {boolean} */ late) => {
      this.parcels.add(parcel);
      if (late || hub.ending) this.finish(parcel, "missed");
      else parcel.accepted = new Promise((resolve) => this.prompt(parcel, resolve));
    };
    if (this.outbox) this.outbox.sends.push(() => post(!hub.session.isIdle));
    else post(!!hub.ctx.signal?.aborted);
  }

  /** @param {Parcel} parcel @param {(value?: unknown) => void} accept */
  prompt(parcel, accept) {
    const { hub } = this;
    const { message } = parcel;
    message.blocks = message.images.map((/** @type {Message} */ { data, mime_type }) => ({
      type: "image",
      data,
      mimeType: mime_type,
    }));
    const prompt = () =>
      hub.session.prompt(message.text, {
        images: message.blocks.length ? message.blocks : undefined,
        source: "extension",
        streamingBehavior: "steer",
        expandPromptTemplates: false,
        preflightResult: hub.safely((disposition) => {
          accept();
          this.resending.disable(); // It slows every promise while it is on.
          if (disposition === "handled")
            return this.finish(parcel, "refused", "another extension took the message");
          parcel.state = disposition;
          if (disposition === "queued")
            parcel.queuedText = hub.session.getSteeringMessages().at(-1);
        }),
      });
    hub.activity.owed = true;
    this.finished = (this.rewritten ? this.resending.run({ message }, prompt) : prompt())
      .catch(
        hub.safely((error) =>
          this.finish(parcel, "refused", String(error?.message ?? error).split("\n")[0]),
        ),
      )
      .then(
        hub.safely(() => {
          accept();
          hub.activity.check();
        }),
      );
  }

  /** Wait until pi holds all that was sent. @param {AbortSignal | undefined} signal */
  async accepted(signal) {
    const open = [...this.parcels].filter(({ state }) => state === "offered");
    if (!open.length) return;
    const aborted = new Promise((resolve) =>
      signal?.addEventListener("abort", resolve, { once: true }),
    );
    await within(
      INPUT_MS,
      Promise.race([aborted, Promise.all(open.map(({ accepted }) => accepted))]),
    );
  }

  /** Recognise a message of ours as it enters the conversation. @param {Message} message */
  claim(message) {
    const text = textOf(message.content);
    const parcel = [...this.parcels].find(
      ({ state, since, queuedText }) =>
        state === "started" ||
        // pi may add notes about images to the text.
        (state === "queued" &&
          message.timestamp >= since &&
          (text === queuedText || text.startsWith(`${queuedText}\n\n[Image`))),
    );
    if (!parcel) return;
    stamp(message, parcel.message.ids, parcel.message.frame);
    this.parcels.delete(parcel);
    this.arrived.push(parcel);
  }

  /** Report the messages that pi has saved. */
  report() {
    for (const parcel of this.arrived.splice(0)) this.tell(parcel, "delivered", "");
  }

  /** @param {AgentSessionEvent} event */
  observe(event) {
    if (event.type !== "queue_update" || this.hub.ctx.mode !== "tui") return;
    for (const parcel of this.parcels) {
      if (parcel.state !== "queued" || event.steering.includes(parcel.queuedText ?? "")) continue;
      // It has left pi's queue: for the model or, if the draft changes with it, for the editor.
      const draft = this.hub.ctx.ui.getEditorText();
      queueMicrotask(
        this.hub.safely(() => {
          if (this.hub.ctx.ui.getEditorText() !== draft) this.finish(parcel, "withdrawn");
        }),
      );
    }
  }

  /** The run is over. Take back what is still in pi's queue, where a later prompt would overtake it. */
  settle() {
    this.report();
    const { session } = this.hub;
    for (const parcel of [...this.parcels].filter(({ state }) => state !== "offered")) {
      const index = session.getSteeringMessages().indexOf(parcel.queuedText ?? "");
      this.finish(parcel, "missed");
      if (index < 0) continue;
      const { steering, followUp } = session.clearQueue();
      this.hub.returnText([...steering.toSpliced(index, 1), ...followUp].join("\n\n"));
    }
  }

  /** @param {Parcel} parcel @param {string} outcome */
  finish(parcel, outcome, reason = "") {
    if (this.parcels.delete(parcel)) this.tell(parcel, outcome, reason);
  }

  /** @param {Parcel} parcel @param {string} outcome @param {string} reason */
  tell({ extension, message }, outcome, reason) {
    const data = { ids: message.ids, outcome, reason };
    extension.worker.call({ type: "event", event: "receipt", to: extension.name, data }).then(
      this.hub.safely(() => {
        const stranded = extension.down && (outcome === "missed" || outcome === "refused");
        if (stranded) this.hub.returnText(message.text);
        if (!this.hub.extensions.some(({ memory }) => memory?.unsent)) this.rewritten = false;
      }),
    );
  }
}
