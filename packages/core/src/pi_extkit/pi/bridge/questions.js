// Answers to Python's questions: bodies that events leave out, and dialogs.
/** @import { SessionEntry } from "@earendil-works/pi-coding-agent" */
/** @import { Hub } from "./hub.js" */
/** @import { Message, Scope } from "./types.js" */
import { inert, textOf } from "./pi.js";

/** @param {SessionEntry[]} branch @param {string} kind @param {number} index */
function lastReply(branch, kind, index) {
  let current = -1;
  let reply;
  for (const entry of branch) {
    if (entry.type === "custom" && entry.customType === kind && ++current > index) break;
    if (current !== index || entry.type !== "message" || entry.message.role !== "assistant")
      continue;
    const { stopReason, content } = entry.message;
    if (stopReason !== "stop" && stopReason !== "length") continue;
    if (textOf(content).trim()) reply = content;
  }
  return reply && textOf(reply);
}

/** @param {Hub} hub @param {Message} query @param {Scope} scope */
export function lookUp(hub, query, scope) {
  if (query.op === "input") return scope.input;
  if (query.op === "draft") return scope.draft;
  const { sessionManager } = hub.session;
  if (query.op === "reply") return lastReply(sessionManager.getBranch(), query.kind, query.index);
  const wanted = new Set(query.ids);
  return sessionManager
    .getEntries()
    .flatMap((entry) => /** @type {any} */ (entry).message?.extkit?.ids ?? [])
    .filter((id) => wanted.has(id));
}

/**
 * Show a list or a text editor. Resolves to an index, a text, or undefined.
 * @param {Hub} hub @param {Message} dialog @param {AbortSignal} signal
 */
export async function ask(hub, { title, options, text }, signal) {
  const heading = title.split("\n").map(inert).join("\n");
  try {
    if (hub.ending) return undefined;
    if (!options) return await hub.ctx.ui.editor(heading, text);
    /** @type {Set<string>} */
    const labels = new Set(); // pi answers with the label, so equal ones are told apart.
    for (let label of options.map(inert)) {
      while (labels.has(label)) label += " ";
      labels.add(label);
    }
    const choice = await hub.ctx.ui.select(heading, [...labels], { signal });
    return choice === undefined ? undefined : [...labels].indexOf(choice);
  } catch {
    return undefined; // The session was replaced.
  }
}
