// Answers to questions about the session as a whole.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { CommandInfo, Usage } from "../rpc/protocol.js" */
import { newestFirst } from "../pi/branch.js";
import { agent } from "../pi/modules.js";

/** @param {import("@earendil-works/pi-coding-agent").SessionStats} stats @returns {Usage} */
export function usage({ tokens, cost, contextUsage }) {
  return {
    input_tokens: tokens.input,
    output_tokens: tokens.output,
    cached_tokens: tokens.cacheRead + tokens.cacheWrite,
    cost,
    context_tokens: contextUsage?.tokens ?? null,
    context_window: contextUsage?.contextWindow ?? null,
  };
}

/** @param {Pick<ExtensionAPI, "getCommands">} pi @returns {CommandInfo[]} */
export function commands(pi) {
  return pi.getCommands().map(({ name, description = "", source, sourceInfo }) => ({
    ...{ name, description, path: sourceInfo.path },
    source: source === "prompt" ? "template" : source,
  }));
}

/** @param {ExtensionContext["sessionManager"]} manager */
export function bookmarks(manager) {
  /** @type {[string, string][]} */
  const labelled = [...newestFirst(manager)].map(({ id }) => [id, manager.getLabel(id) ?? ""]);
  return labelled.filter(([, label]) => label).reverse();
}

/** Write out messages as pi does for a summary. @param {any[]} messages */
export const transcript = (messages) => agent.serializeConversation(agent.convertToLlm(messages));
