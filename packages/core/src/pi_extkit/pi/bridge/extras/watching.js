// The events that the bridge watches for only if an extension has declared a handler.
/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Messages } from "../messages/parts.js" */
/** @import { Declaration, Events } from "../rpc/protocol.js" */
import * as compacting from "../messages/compacting.js";
import * as amending from "./amending.js";
import * as instructions from "./instructions.js";
import * as leaving from "./leaving.js";
import * as news from "./news.js";
import { Prompts } from "./prompts.js";

const CENSUS = "pi-extkit:declared-events";

/** Let the bridge learn of an extension's events before that extension joins it. @param {ExtensionAPI} pi @param {Declaration} declaration */
export function announceEvents(pi, declaration) {
  if (declaration.events?.length) pi.events.on(CENSUS, (all) => Object(all).push(declaration));
}

/**
 * Call this before the other parts listen to pi, so that they see prompts and results as the
 * extensions have changed them. Returns the `prompt` handlers, if there are any.
 * @param {Messages} parts
 */
export function watchDeclared(parts) {
  /** @type {Declaration[]} */
  const declarations = [];
  parts.pi.events.emit(CENSUS, declarations);
  const declared = new Set(declarations.flatMap(({ events }) => events ?? []));
  const channels = new Set(declarations.flatMap(({ channels }) => channels ?? []));
  /** @satisfies {Partial<Record<keyof Events, () => void>>} */
  const watchers = {
    first_request: () => instructions.watch(parts),
    turn_start: () => news.watchTurns(parts, "turn_start"),
    turn_end: () => news.watchTurns(parts, "turn_end"),
    tool_finished: () => amending.watch(parts),
    leaving: () => leaving.watch(parts),
    compacting: () => compacting.watch(parts),
    compacted: () => news.watchCompactions(parts),
    model_change: () => news.watchModel(parts),
    broadcast: () => news.watchChannels(parts, channels),
  };
  for (const [name, watch] of Object.entries(watchers)) if (declared.has(name)) watch();
  return declared.has("prompt") ? new Prompts(parts) : undefined;
}
