// Stamps messages as they enter the conversation, and applies the stamps to each request.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Rider, Voice } from "../logic/ledger.js" */
/** @import { Session } from "../pi/session.js" */
/** @import { AddContext, Send } from "../rpc/protocol.js" */
/** @import { Roster } from "../rpc/roster.js" */
import { createHash } from "node:crypto";
import { CONTEXT_ENTRY, Ledger, STAMP_ENTRY, STAMP_VERSION } from "../logic/ledger.js";
import { frameFor, lookalikes, shape } from "../logic/request.js";
import { textOf } from "../logic/text.js";
import { BranchReader } from "../pi/branch.js";

/**
 * @typedef {object} Needs
 * @property {Pick<ExtensionAPI, "appendEntry">} pi
 * @property {ExtensionContext["sessionManager"]} manager
 * @property {Pick<Session, "context" | "onSaved">} session
 * @property {Pick<Roster, "peers">} roster
 */

/** @param {string} text */
const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 12);

export class Notes {
  /** @type {Map<string, Voice>} */
  #voices = new Map();
  #ledger = new Ledger();
  #reader;
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    this.#reader = new BranchReader(needs.manager);
    needs.session.onSaved(({ role }) => {
      if (role !== "custom") return;
      this.#stampSummary();
      this.#storeBeside(this.#ledger.newestCustom, this.#due("message"));
    });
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
    this.#needs.pi.appendEntry(CONTEXT_ENTRY, { version: 1, from, kind, text });
  }

  /**
   * Record on a user message all that is added to it. pi saves the field and never sends it.
   * @param {{content: unknown}} message @param {Send} [sent] If an extension sent it.
   */
  stamp(message, sent) {
    this.#stampSummary();
    const riders = this.#due("message", message);
    if (!sent && !riders.length) return;
    const frame = sent?.frame && frameFor(textOf(message.content), sent.frame, hash);
    const { extkit: others } = Object(message); // By the bridge of another environment.
    const extkit = { ...others, version: STAMP_VERSION, ...(sent && { ids: sent.ids }), ...frame };
    Object.assign(message, { extkit: riders.length ? { ...extkit, riders } : extkit });
  }

  /** @param {unknown[]} messages pi's copy for one request. */
  shape(messages) {
    const { peers } = this.#needs.roster;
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
    const { session, roster } = this.#needs;
    /** @param {string} quote */
    const inContext = (quote) =>
      [...session.context, message].some((one) => textOf(Object(one).content).includes(quote));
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
    this.#needs.pi.appendEntry(STAMP_ENTRY, { version: STAMP_VERSION, of, riders });
    this.#catchUp();
  }
}
