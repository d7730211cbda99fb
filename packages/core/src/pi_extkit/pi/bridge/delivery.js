// Messages on their way from an extension to the model, and the receipts for them.
/** @import { AgentSessionEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Hub } from "./hub.js" */
/** @import { Extension, Message } from "./types.js" */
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

  /** @param {Hub} hub */
  constructor(hub) {
    this.hub = hub;
    if (!hub.session) return;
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
      const canAnswer = ctx.model && ctx.modelRegistry.hasConfiguredAuth(ctx.model);
      if (activity.working || this.hub.ending || !canAnswer) return;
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
    const { text } = message;
    /** @type {{type: "image", data: string, mimeType: string}[]} */
    const images = message.images.map((/** @type {Message} */ { data, mime_type }) => ({
      type: "image",
      data,
      mimeType: mime_type,
    }));
    const preflightResult = hub.safely((disposition) => {
      accept();
      if (disposition === "handled")
        this.finish(parcel, "refused", "another extension took the message");
      else parcel.state = disposition;
      if (disposition === "queued") parcel.queuedText = hub.session.getSteeringMessages().at(-1);
    });
    const prompt = () =>
      hub.session.prompt(text, {
        images: images.length ? images : undefined,
        source: "extension",
        streamingBehavior: "steer",
        expandPromptTemplates: false,
        preflightResult,
      });
    hub.activity.owed = true;
    this.finished = hub.intake
      .resend(text, images, prompt)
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
        if (!this.hub.extensions.some(({ memory }) => memory?.unsent))
          this.hub.intake.rewritten = false;
      }),
    );
  }
}
