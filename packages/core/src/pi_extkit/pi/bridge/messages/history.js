// Answers to questions about the conversation so far.
/** @import { Base } from "../pi/parts.js" */
/** @import { Delivered, PastReply, Replies } from "../rpc/protocol.js" */
import { newestFirst } from "../pi/branch.js";
import { textOf } from "../pi/text.js";

/** The author of a message, by its role in pi. @type {Map<string, "model" | "user">} */
const AUTHORS = new Map([
  ["assistant", "model"],
  ["user", "user"],
]);

export class History {
  /** When the newest reply began, and when its text last grew. */
  #streamed = { began: 0, shown: 0 };
  #branch;

  /** @param {Base} parts */
  constructor({ branch, session }) {
    this.#branch = branch;
    session.subscribe((event) => {
      if (event.type === "message_update" && event.assistantMessageEvent.type === "text_delta")
        this.#streamed = { began: event.message.timestamp, shown: Date.now() };
    });
  }

  /** @param {Replies} query */
  replies({ kinds, prompts, skip, count }) {
    const stored = Object.entries(this.#branch.stored(kinds));
    const before = Object.fromEntries(stored.map(([kind, { length }]) => [kind, length]));
    /** @type {PastReply[]} */
    const found = [];
    for (const entry of newestFirst(this.#branch.manager)) {
      if (entry.type === "custom" && kinds.includes(entry.customType)) before[entry.customType]--;
      const { role, stopReason, content, extkit, timestamp } = Object(Object(entry).message);
      const by = entry.type === "custom_message" ? "extension" : AUTHORS.get(role);
      // The model never sees a reply that failed again, so its text is no part of the conversation.
      const failed = stopReason === "error" || stopReason === "aborted";
      if (!by || (!prompts && (by !== "model" || failed)) || skip-- > 0) continue;
      const text = failed ? "" : textOf(content);
      const cut = failed || stopReason === "length" || !!extkit?.cut;
      const complete = stopReason === "stop" && !cut;
      const { began, shown } = this.#streamed;
      const ms = began === timestamp ? shown : Date.parse(entry.timestamp);
      const reply = { id: entry.id, text, complete, cut, before: { ...before } };
      if (found.push({ ...reply, by, shown: ms / 1000 || 0 }) === count) break;
    }
    return found;
  }

  /** @param {Delivered} query @returns {string[]} */
  delivered({ ids }) {
    const wanted = new Set(ids);
    return this.#branch.manager
      .getEntries()
      .flatMap((entry) => Object(entry).message?.extkit?.ids ?? [])
      .filter((id) => wanted.has(id));
  }
}
