// Events that pi does not wait for: turns, compactions, the model, and other extensions' messages.
/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Session } from "../pi/session.js" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Events } from "../rpc/protocol.js" */
/** @import { Roster } from "../rpc/roster.js" */
/** @import { Listener } from "../rpc/worker.js" */
import { event } from "../rpc/peer.js";

/**
 * @typedef {object} Needs
 * @property {Pick<ExtensionAPI, "on" | "events">} pi
 * @property {Pick<Session, "subscribe">} session
 * @property {Pick<Roster, "wanting">} roster
 * @property {Listener["safely"]} safely
 */

/** @template {keyof Events} Name @param {Needs} needs @param {Name} name @param {Events[Name]} data @param {(peer: Peer) => unknown} [hears] */
function tell({ roster }, name, data, hears = () => true) {
  for (const peer of roster.wanting(name))
    if (peer.declares(name) && hears(peer)) peer.tell(event(name, data));
}

/** A handler of pi's `turn_end` would make it copy the session. @param {Needs} needs @param {"turn_start" | "turn_end"} name */
export function watchTurns(needs, name) {
  needs.session.subscribe(({ type }) => type === name && tell(needs, name, {}));
}

/** @param {Needs} needs */
export function watchCompactions(needs) {
  needs.session.subscribe((one) => {
    if (one.type !== "compaction_end") return;
    const outcome = one.result ? "completed" : one.aborted ? "aborted" : "error";
    tell(needs, "compacted", { outcome, error: one.errorMessage ?? "" });
  });
}

/**
 * Return a function that acts once every extension has had its `session_start`. Python would start
 * without those that have not.
 * @param {Needs} needs
 */
function onceAllJoined({ pi, safely }) {
  const joined = new Promise((resolve) => pi.on("resources_discover", () => resolve(true)));
  return (/** @type {() => void} */ act) => void joined.then(safely(act));
}

/** @param {Needs} needs */
export function watchModel(needs) {
  const soon = onceAllJoined(needs);
  const changed = () => soon(() => tell(needs, "model_change", {}));
  needs.pi.on("model_select", changed);
  needs.pi.on("thinking_level_select", changed);
}

/** @param {unknown} data */
function asJson(data) {
  try {
    return JSON.parse(JSON.stringify(data));
  } catch {
    return null;
  }
}

/** pi drops the listeners with the session. @param {Needs} needs @param {Iterable<string>} channels */
export function watchChannels(needs, channels) {
  const soon = onceAllJoined(needs);
  for (const channel of channels) {
    const hears = (/** @type {Peer} */ peer) => peer.declaration.channels?.includes(channel);
    needs.pi.events.on(channel, (sent) => {
      const data = asJson(sent);
      soon(() => tell(needs, "broadcast", { channel, data }, hears));
    });
  }
}
