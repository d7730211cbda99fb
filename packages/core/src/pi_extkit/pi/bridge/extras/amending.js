// Puts the results of tools to the extensions. One may be there to remove secrets, so a result
// that it could not check is withheld.
/** @import { Base } from "../pi/parts.js" */
import { textOf } from "../pi/text.js";
import { describeCall } from "../pi/tools.js";
import { CALL_TICKS } from "../rpc/calls.js";
import { event } from "../rpc/peer.js";

/** @param {string} text */
const block = (text) => /** @type {const} */ ({ type: "text", text });

/** @param {string} why */
const withheld = (why) => ({ content: [block(why)], details: {}, isError: true });

/** @param {Base} parts */
export function watch({ pi, roster }) {
  pi.on("tool_result", async ({ toolCallId, toolName, input, content, isError }, { signal }) => {
    const live = await roster.subscribers("tool_finished");
    const peers = roster.peers.filter((peer) =>
      peer.down ? peer.view.listen.includes("tool_finished") : live.includes(peer),
    );
    if (!peers.length) return;
    const call = describeCall(pi, toolCallId, toolName);
    let output = textOf(content);
    let amended = false;
    for (const peer of peers) {
      const finished = event("tool_finished", { ...call, is_error: isError });
      const verdict = await peer.ask(finished, { input, output, signal, patience: CALL_TICKS });
      if (!verdict && peer.declaration.only_advises) continue;
      if (!verdict) return withheld(`The tool ran, but ${peer.name} could not check its result.`);
      const { answer } = verdict;
      if (answer?.op === "block") return withheld(answer.reason);
      if (answer?.op !== "amend") continue;
      [output, isError, amended] = [answer.text, answer.is_error ?? isError, true];
    }
    const images = content.filter(({ type }) => type !== "text");
    if (!amended) return;
    // pi stores the details with the session, and they can repeat the text that has been removed.
    const details = output.includes(textOf(content)) ? undefined : {};
    return { content: [block(output), ...images], details, isError };
  });
}
