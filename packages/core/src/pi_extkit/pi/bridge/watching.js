// The events that the bridge watches for only if an extension has declared a handler.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Session } from "./pi/session.js" */
/** @import { Declaration, Events } from "./rpc/protocol.js" */
/** @import { Roster } from "./rpc/roster.js" */
/** @import { Listener } from "./rpc/worker.js" */
import { rare } from "./rare.js";

const CENSUS = "pi-extkit:declared-events";

/** Have the bridge know of these, whichever extension comes to compose it. @param {ExtensionAPI} pi @param {Declaration} declaration */
export function announceEvents(pi, declaration) {
  if (declaration.events?.length) pi.events.on(CENSUS, (all) => Object(all).push(declaration));
}

/**
 * Call this ahead of the other capabilities, so that they see prompts and results as changed.
 * @param {object} parts
 * @param {ExtensionAPI} parts.pi
 * @param {ExtensionContext["sessionManager"]} parts.manager
 * @param {Session} parts.session
 * @param {Roster} parts.roster
 * @param {Listener["safely"]} parts.safely
 * @param {{watch(): void}} parts.prompts
 * @param {() => boolean} parts.ending
 * @param {(text: string) => void} parts.returnText
 * @param {(text: string) => void} parts.warn
 */
export function watchDeclared(parts) {
  /** @type {Declaration[]} */
  const declarations = [];
  parts.pi.events.emit(CENSUS, declarations);
  const channels = new Set(declarations.flatMap(({ channels }) => channels ?? []));
  /** @satisfies {Partial<Record<keyof Events, () => void>>} */
  const watchers = {
    prompt: () => parts.prompts.watch(),
    first_request: () => rare("instructions").watch(parts),
    turn_start: () => rare("news").watchTurns(parts, "turn_start"),
    turn_end: () => rare("news").watchTurns(parts, "turn_end"),
    tool_finished: () => rare("amending").watch(parts),
    leaving: () => rare("leaving").watch(parts),
    compacting: () => rare("compaction").watch(parts),
    compacted: () => rare("news").watchCompactions(parts),
    model_change: () => rare("news").watchModel(parts),
    broadcast: () => rare("news").watchChannels(parts, channels),
  };
  for (const [name, watch] of Object.entries(watchers))
    if (declarations.some(({ events }) => events?.includes(name))) watch();
}
