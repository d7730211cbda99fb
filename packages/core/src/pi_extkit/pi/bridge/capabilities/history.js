// Answers to questions about the conversation so far.
/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Delivered, LastReply } from "../rpc/protocol.js" */
import { textOf } from "../logic/text.js";

/** @param {ExtensionContext["sessionManager"]} manager @param {LastReply} query */
export function lastReply(manager, { kind, index }) {
  let current = -1;
  let reply = null;
  for (const entry of manager.getBranch()) {
    if (entry.type === "custom" && entry.customType === kind && ++current > index) break;
    if (current !== index || entry.type !== "message" || entry.message.role !== "assistant")
      continue;
    const { stopReason, content } = entry.message;
    if (stopReason !== "stop" && stopReason !== "length") continue;
    if (textOf(content).trim()) reply = content;
  }
  return reply && textOf(reply);
}

/** @param {ExtensionContext["sessionManager"]} manager @param {Delivered} query @returns {string[]} */
export function delivered(manager, { ids }) {
  const wanted = new Set(ids);
  return manager
    .getEntries()
    .flatMap((entry) => Object(entry).message?.extkit?.ids ?? [])
    .filter((id) => wanted.has(id));
}
