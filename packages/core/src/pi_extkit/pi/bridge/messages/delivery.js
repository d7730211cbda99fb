// Messages on their way from an extension to the model, and the receipts for them.
/** @import { AgentSessionEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Nudge, Receipt, Send, Tell } from "../rpc/protocol.js" */
/** @import { Messages } from "./parts.js" */
import { textOf } from "../pi/text.js";
import { event } from "../rpc/peer.js";
import { within } from "../rpc/time.js";
import { Parcels } from "./parcels.js";

/** How long a boundary waits for other extensions' `input` handlers. */
const INPUT_MS = 10_000;

/**
 * @typedef {{peer: Peer, message: Send, accepted?: Promise<unknown>}} Contents
 * @typedef {{sends: [Peer, Send][], nudges: Nudge[], last: (() => void)[]}} Outbox
 * @typedef {import("./parcels.js").Parcel<Contents>} Parcel
 */

/** Make a message of which the transcript shows only a caption. @param {Nudge | Tell} effect */
const captioned = ({ kind, text, label }) => ({
  customType: kind,
  content: text,
  display: true,
  details: { version: 1, label },
});

export class Delivery {
  /** The end of the last turn that we started. @type {Promise<unknown> | undefined} */
  finished;
  /** @type {Parcels<Contents>} */
  #parcels = new Parcels();
  /** Parcels in the conversation, to report once pi has saved them. @type {Parcel[]} */
  #arrived = [];
  /** What waits for the next boundary, or for the agent to rest. @type {Tell[]} */
  #told = [];
  /** What extensions send at the idle moment. @type {Outbox | undefined} */
  #outbox;
  #parts;

  /** @param {Messages} parts */
  constructor(parts) {
    this.#parts = parts;
    parts.session.subscribe((event) => this.#observe(event));
    parts.session.onQueueCleared(() =>
      parts.drafts.expectQueued([...this.labels, ...parts.intake.waitingLabels]),
    );
  }

  /** Whether a message of ours may be about to start a turn. */
  get starting() {
    return this.#parcels.in("offered").length > 0;
  }

  /** Whether a message of ours has yet to leave pi's queue, so that another should wait. */
  get underway() {
    return this.#parcels.in("offered", "queued").length > 0;
  }

  /** The labels of the messages that have not arrived. */
  get labels() {
    const parcels = this.#parcels.in("offered", "queued", "started");
    return [
      ...parcels.flatMap(({ contents }) => contents.message.labels),
      ...(this.#outbox?.sends.flatMap(([, message]) => message.labels) ?? []),
    ];
  }

  get hasTold() {
    return this.#told.length > 0;
  }

  /**
   * Hold sends until every extension has decided, so that they make one request.
   * @param {Promise<unknown> | undefined} answers @param {boolean} goesOn The run was not stopped.
   */
  async together(answers, goesOn) {
    const { safely, session } = this.#parts;
    /** @type {Outbox} */
    const outbox = (this.#outbox = { sends: [], nudges: [], last: [] });
    await answers;
    if (this.#outbox === outbox) this.#outbox = undefined;
    safely(() => {
      this.#tellAtRest(goesOn && !outbox.sends.length && !outbox.nudges.length);
      for (const [peer, message] of outbox.sends) this.#post(peer, message, !session.idle);
      for (const nudge of outbox.nudges) this.#startTurn(nudge);
      for (const act of outbox.last) act();
    })();
  }

  /** Act now or, at the idle moment, after all that the extensions send. @param {() => void} act */
  afterSends(act) {
    if (this.#outbox) this.#outbox.last.push(act);
    else act();
  }

  /** @param {Tell} tell */
  tell(tell) {
    this.#told.push(tell);
    if (!this.#outbox) this.#parts.activity.expectRest();
  }

  /** Remove what extensions have told, and return it as messages for a running agent. */
  takeTold() {
    const timestamp = Date.now();
    return this.#told.splice(0).map((tell) => ({ role: "custom", timestamp, ...captioned(tell) }));
  }

  /** @param {Nudge} nudge */
  nudge(nudge) {
    if (this.#outbox) this.#outbox.nudges.push(nudge);
    else this.#startTurn(nudge);
  }

  /** @param {Peer} peer @param {Send} message */
  send(peer, message) {
    if (this.#outbox) this.#outbox.sends.push([peer, message]);
    else this.#post(peer, message, !!this.#parts.session.signal?.aborted);
  }

  /** Wait until pi holds all that was sent. */
  async accepted() {
    const open = this.#parcels.in("offered").map(({ contents }) => contents.accepted);
    if (!open.length) return;
    const { signal } = this.#parts.session;
    const aborted = new Promise((resolve) =>
      signal?.addEventListener("abort", resolve, { once: true }),
    );
    await within(INPUT_MS, Promise.race([aborted, Promise.all(open)]));
  }

  /** Recognise a message of ours as it enters the conversation. @param {{content: unknown, timestamp: number}} message */
  claim({ content, timestamp }) {
    const parcel = this.#parcels.claim(textOf(content), timestamp);
    if (parcel) this.#arrived.push(parcel);
    return parcel?.contents.message;
  }

  /** Report the messages that pi has saved. */
  report() {
    for (const parcel of this.#arrived.splice(0)) this.#tell(parcel, "delivered");
  }

  /** The run is over. Take back what is still in pi's queue, where a later prompt would overtake it. */
  settle() {
    this.report();
    const { session, drafts, intake } = this.#parts;
    for (const parcel of this.#parcels.in("queued", "started")) {
      const index = session.steering.indexOf(parcel.queuedText ?? "");
      this.#finish(parcel, "missed");
      if (index < 0) continue;
      const { steering, followUp } = session.takeQueuedText();
      const text = [...steering.toSpliced(index, 1), ...followUp].join("\n\n");
      drafts.giveBack([{ text, labels: intake.waitingLabels }]);
    }
  }

  end() {
    this.report();
    this.#tellAtRest(false);
  }

  /** @param {boolean} mayStart */
  #tellAtRest(mayStart) {
    const { pi, session } = this.#parts;
    if (!session.idle) return;
    const told = this.#told.splice(0);
    const starter = mayStart && this.#canStart && told.some(({ turn }) => turn) && told.at(-1);
    for (const tell of told) pi.sendMessage(captioned(tell), { triggerTurn: tell === starter });
  }

  get #canStart() {
    const { session, activity } = this.#parts;
    return !activity.working && !this.#parts.ending && session.canAnswer;
  }

  /** @param {Nudge} nudge */
  #startTurn(nudge) {
    if (this.#canStart) this.#parts.pi.sendMessage(captioned(nudge), { triggerTurn: true });
  }

  /** @param {Peer} peer @param {Send} message @param {boolean} late */
  #post(peer, message, late) {
    const { session, editor, safely, activity, intake } = this.#parts;
    const { promise: accepted, resolve: accept } = Promise.withResolvers();
    const parcel = this.#parcels.offer({ peer, message, accepted }, Date.now());
    if (late || this.#parts.ending) return this.#finish(parcel, "missed");
    const images = message.images.map(
      ({ data, mime_type }) => /** @type {const} */ ({ type: "image", data, mimeType: mime_type }),
    );
    const midRun = session.streaming;
    const prompt = (/** @type {string} */ text) =>
      session.prompt(text, {
        images: images.length ? images : undefined,
        source: "extension",
        streamingBehavior: "steer",
        expandPromptTemplates: false,
        preflightResult: safely((disposition) => {
          accept(true);
          if (disposition === "handled")
            this.#finish(parcel, "refused", "another extension took the message");
          else parcel.state = disposition;
          // Its frame says that it came during a run, but that run has ended meanwhile.
          if (disposition === "started" && midRun) message.frame = null;
          if (disposition !== "queued") return;
          parcel.queuedText = session.steering.at(-1);
          // A key has emptied pi's queue into the editor before pi could tell us of the message.
          if (parcel.queuedText === undefined && editor.found) this.#finish(parcel, "withdrawn");
        }),
      });
    activity.tellBusy();
    const refuse = safely((error) =>
      this.#finish(parcel, "refused", String(error?.message ?? error).split("\n")[0]),
    );
    const send = async () => {
      let { text, unchecked } = message;
      if (unchecked.length && intake.filter)
        text = await intake.filter.checkParts(text, unchecked, midRun ? "now" : "idle");
      if (text || images.length) await intake.resend(text, images, () => prompt(text));
      else this.#finish(parcel, "withdrawn");
    };
    this.finished = send()
      .catch(refuse)
      .then(accept)
      .then(safely(() => activity.check()));
  }

  /** @param {AgentSessionEvent} event */
  #observe(event) {
    const { editor, safely } = this.#parts;
    if (event.type !== "queue_update") return;
    const left = this.#parcels
      .in("queued")
      .filter((one) => !event.steering.includes(one.queuedText ?? ""));
    // These have left pi's queue. If pi now puts one in the editor, the user has taken it back.
    const withdraw = safely((/** @type {string} */ text) => {
      for (const one of left)
        if (text.includes(one.queuedText ?? "")) this.#finish(one, "withdrawn");
    });
    if (left.length) editor.watchBriefly(withdraw);
  }

  /** @param {Parcel} parcel @param {Receipt["outcome"]} outcome */
  #finish(parcel, outcome, reason = "") {
    if (this.#parcels.close(parcel)) this.#tell(parcel, outcome, reason);
  }

  /** @param {Parcel} parcel @param {Receipt["outcome"]} outcome */
  #tell({ contents: { peer, message } }, outcome, reason = "") {
    const { safely, drafts } = this.#parts;
    const undelivered = outcome === "missed" || outcome === "refused";
    peer
      .ask(event("receipt", { ids: message.ids, outcome, reason }))
      .then(safely(() => peer.down && undelivered && drafts.giveBack([message])));
  }
}
