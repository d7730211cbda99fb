// Answers to questions about the conversation so far.
/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Delivered, PastReply, Replies } from "../rpc/protocol.js" */
import { textOf } from "../logic/text.js";
import { newestFirst, storedEntries } from "../pi/branch.js";

/** @param {ExtensionContext["sessionManager"]} manager @param {Replies} query */
export function replies(manager, { kinds, skip, count }) {
  const stored = Object.entries(storedEntries(manager, kinds));
  const before = Object.fromEntries(stored.map(([kind, { length }]) => [kind, length]));
  /** @type {PastReply[]} */
  const found = [];
  for (const entry of newestFirst(manager)) {
    if (entry.type === "custom" && kinds.includes(entry.customType)) before[entry.customType]--;
    if (entry.type !== "message" || entry.message.role !== "assistant") continue;
    const { stopReason, content, extkit } = Object(entry.message);
    // The model never sees a reply that failed again, so it is no part of the conversation.
    if (stopReason === "error" || stopReason === "aborted" || skip-- > 0) continue;
    const complete = stopReason === "stop" && !extkit?.cut;
    if (
      found.push({ id: entry.id, text: textOf(content), complete, before: { ...before } }) === count
    )
      break;
  }
  return found;
}

/** @param {ExtensionContext["sessionManager"]} manager @param {Delivered} query @returns {string[]} */
export function delivered(manager, { ids }) {
  const wanted = new Set(ids);
  return manager
    .getEntries()
    .flatMap((entry) => Object(entry).message?.extkit?.ids ?? [])
    .filter((id) => wanted.has(id));
}
