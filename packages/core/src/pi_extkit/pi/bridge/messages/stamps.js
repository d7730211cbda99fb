// Stamps messages as they enter the conversation, and applies the stamps to each request.
/** @import { AddContext, Send } from "../rpc/protocol.js" */
/** @import { Rider, Voice } from "./ledger.js" */
/** @import { Messages } from "./parts.js" */
import { createHash } from "node:crypto";
import { BranchReader } from "../pi/branch.js";
import { textOf } from "../pi/text.js";
import { event } from "../rpc/peer.js";
import { CONTEXT_ENTRY, Ledger, STAMP_ENTRY, STAMP_VERSION } from "./ledger.js";
import { frameFor, lookalikes, shape } from "./request.js";

/** @param {string} text */
const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 12);

export class Stamps {
  /** @type {Map<string, Voice>} */
  #voices = new Map();
  #ledger = new Ledger();
  #reader;
  #parts;

  /** @param {Messages} parts */
  constructor(parts) {
    this.#parts = parts;
    this.#reader = new BranchReader(parts.branch.manager);
    parts.session.onSaved(({ role }) => {
      if (role !== "custom") return;
      this.#stampSummary();
      this.#storeBeside(this.#ledger.newestCustom, this.#due("message"));
    });
    parts.pi.on("message_start", async ({ message }) => {
      if (message.role === "custom") await parts.roster.settled(); // Its note may be about to change.
      if (message.role === "user") await this.#admit(message);
    });
    parts.pi.on("context_with_system", ({ messages }) => {
      parts.delivery.report();
      this.#shape(messages);
    });
  }

  /** Tell the extensions of a user message that is arriving, and then stamp it. @param {{content: unknown, timestamp: number}} message */
  async #admit(message) {
    const { delivery, intake, roster } = this.#parts;
    const sent = delivery.claim(message);
    const labels = sent?.labels ?? intake.arrived(textOf(message.content));
    intake.forgetRewrites();
    roster.wake();
    // An extension that has stopped is called too, because a lost call can arm its guard.
    const wanting = roster.peers.filter((peer) => peer.down || peer.wants("labelled_message"));
    const call = event("labelled_message", { labels });
    if (labels.length) await Promise.all(wanting.map((peer) => peer.tell(call)));
    await roster.emit("user_message", { labels });
    await roster.settled();
    this.#stamp(message, sent);
  }

  /** @param {string} name @param {Partial<Voice>} change */
  set(name, change) {
    const voice = this.#voices.get(name) ?? { name, note: { text: null, closing: null }, pins: [] };
    this.#voices.set(name, { ...voice, ...change });
  }

  /** An extension that has stopped cannot vouch that its note no longer holds. @param {string} name */
  silenceClosing(name) {
    this.set(name, { note: { text: this.#voices.get(name)?.note.text ?? null, closing: null } });
  }

  /** @param {string} from @param {AddContext} context */
  addContext(from, { kind, text }) {
    this.#parts.pi.appendEntry(CONTEXT_ENTRY, { version: 1, from, kind, text });
  }

  /**
   * Record on a user message all that is added to it. pi saves the field and never sends it.
   * @param {{content: unknown}} message @param {Send} [sent] If an extension sent it.
   */
  #stamp(message, sent) {
    this.#stampSummary();
    const riders = this.#due("message", message);
    if (!sent && !riders.length) return;
    const frame = sent?.frame && frameFor(textOf(message.content), sent.frame, hash);
    const { extkit: others } = Object(message); // A second bridge may have stamped it.
    const extkit = { ...others, version: STAMP_VERSION, ...(sent && { ids: sent.ids }), ...frame };
    Object.assign(message, { extkit: riders.length ? { ...extkit, riders } : extkit });
  }

  /** @param {unknown[]} messages pi's copy for one request. */
  #shape(messages) {
    const { peers } = this.#parts.roster;
    this.#stampSummary();
    shape(messages, {
      beside: this.#ledger.beside,
      loaded: peers.map(({ name }) => name),
      pinKinds: [...this.#voices.values()].flatMap(({ pins }) => pins.map(({ kind }) => kind)),
      reserved: lookalikes(peers.flatMap(({ declaration }) => declaration.tags ?? [])),
    });
  }

  #catchUp() {
    const { entries, moved } = this.#reader.advance();
    if (moved) this.#ledger = new Ledger();
    for (const entry of entries) this.#ledger.add(entry);
  }

  /** @param {"message" | "summary"} place @param {unknown} [message] */
  #due(place, message) {
    const { session, roster } = this.#parts;
    /** A quote is usually recent, so the search begins at the end. @param {string} quote */
    const inContext = (quote) =>
      !![...session.context, message].findLast((one) =>
        textOf(Object(one).content).includes(quote),
      );
    const voices = roster.peers.flatMap(({ name }) => this.#voices.get(name) ?? []);
    return this.#ledger.due(place, voices, inContext);
  }

  /** A summary is stamped as it is first used, so that it tells of that moment. */
  #stampSummary() {
    this.#catchUp();
    const { freshSummary } = this.#ledger;
    if (freshSummary) this.#storeBeside(freshSummary, this.#due("summary"));
  }

  /** @param {string} of @param {Rider[]} riders */
  #storeBeside(of, riders) {
    if (!riders.length) return;
    this.#parts.pi.appendEntry(STAMP_ENTRY, { version: STAMP_VERSION, of, riders });
    this.#catchUp();
  }
}
