// Asks the extensions before the user goes to another session, or to another point of this one.
/** @import { Base } from "../pi/parts.js" */
/** @import { Leaving } from "../rpc/protocol.js" */
import { newestFirst } from "../pi/branch.js";
import { CALL_TICKS } from "../rpc/calls.js";
import { event } from "../rpc/peer.js";

/** @param {Base} parts */
export function watch({ pi, branch: { manager }, roster, notices }) {
  /** @param {string} id @param {string[]} kinds */
  function pointAt(id, kinds) {
    const branch = [...newestFirst(manager)];
    const index = branch.findIndex((entry) => entry.id === id);
    if (index < 0) return null;
    const stored = branch.slice(index).filter((entry) => entry.type === "custom");
    const count = (/** @type {string} */ kind) =>
      stored.filter((one) => one.customType === kind).length;
    return { before: Object.fromEntries(kinds.map((kind) => [kind, count(kind)])) };
  }

  /** @param {Leaving["reason"]} reason @param {string} [id] @param {AbortSignal} [signal] */
  async function ask(reason, id, signal) {
    for (const peer of await roster.subscribers("leaving")) {
      const point = id ? pointAt(id, peer.declaration.entries) : null;
      const scope = { signal, invited: true, mayWait: true, patience: CALL_TICKS };
      const verdict = await peer.ask(event("leaving", { reason, point }), scope);
      if (verdict?.answer) return { cancel: true };
      // One that has stopped for good must not keep the user here.
      if (verdict || peer.down) continue;
      notices.notify(`${peer.name} could not check this in time. Try again.`, "warning");
      return { cancel: true };
    }
  }

  pi.on("session_before_switch", ({ reason }) => ask(reason));
  pi.on("session_before_fork", ({ entryId }) => ask("fork", entryId));
  pi.on("session_before_tree", ({ preparation, signal }) =>
    ask("tree", preparation.targetId, signal),
  );
}
