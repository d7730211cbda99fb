// Events that pi does not wait for: turns, compactions, the model, and other extensions' messages.
/** @import { Base } from "../pi/parts.js" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Events } from "../rpc/protocol.js" */
import { event } from "../rpc/peer.js";

/** @template {keyof Events} Name @param {Base} parts @param {Name} name @param {Events[Name]} data @param {(peer: Peer) => unknown} [hears] */
function tell({ roster }, name, data, hears = () => true) {
  for (const peer of roster.wanting(name))
    if (peer.declares(name) && hears(peer)) peer.tell(event(name, data));
}

/** This follows the session's own events, because a handler of `turn_end` makes pi copy the session. @param {Base} parts @param {"turn_start" | "turn_end"} name */
export function watchTurns(parts, name) {
  parts.session.subscribe(({ type }) => type === name && tell(parts, name, {}));
}

/** @param {Base} parts */
export function watchCompactions(parts) {
  parts.session.subscribe((one) => {
    if (one.type !== "compaction_end") return;
    const outcome = one.result ? "completed" : one.aborted ? "aborted" : "error";
    tell(parts, "compacted", { outcome, error: one.errorMessage ?? "" });
  });
}

/**
 * Return a function that acts once every extension has had its `session_start`. Python would start
 * without those that have not.
 * @param {Base} parts
 */
function onceAllJoined({ pi, safely }) {
  const joined = new Promise((resolve) => pi.on("resources_discover", () => resolve(true)));
  return (/** @type {() => void} */ act) => void joined.then(safely(act));
}

/** @param {Base} parts */
export function watchModel(parts) {
  const soon = onceAllJoined(parts);
  const changed = () => soon(() => tell(parts, "model_change", {}));
  parts.pi.on("model_select", changed);
  parts.pi.on("thinking_level_select", changed);
}

/** @param {unknown} data */
function asJson(data) {
  try {
    return JSON.parse(JSON.stringify(data));
  } catch {
    return null;
  }
}

/** Pass on what is published. pi removes these listeners when the session ends. @param {Base} parts @param {Iterable<string>} channels */
export function watchChannels(parts, channels) {
  const soon = onceAllJoined(parts);
  for (const channel of channels) {
    const hears = (/** @type {Peer} */ peer) => peer.declaration.channels?.includes(channel);
    parts.pi.events.on(channel, (sent) => {
      const data = asJson(sent);
      soon(() => tell(parts, "broadcast", { channel, data }, hears));
    });
  }
}
