// Asks the extensions before a compaction. If none answers, pi writes the summary.
/** @import { Base } from "../pi/parts.js" */
import { CALL_TICKS } from "../rpc/calls.js";
import { event } from "../rpc/peer.js";

/** @param {Base} parts */
export function watch({ pi, roster }) {
  pi.on("session_before_compact", async ({ preparation, reason, customInstructions, signal }) => {
    const { previousSummary, firstKeptEntryId, tokensBefore } = preparation;
    const earlier = previousSummary && { role: "compactionSummary", summary: previousSummary };
    const messages = [
      earlier || [],
      preparation.messagesToSummarize,
      preparation.turnPrefixMessages,
    ].flat();
    const compacting = event("compacting", { reason, instructions: customInstructions ?? "" });
    for (const peer of await roster.subscribers("compacting")) {
      const { answer } =
        (await peer.ask(compacting, { messages, signal, patience: CALL_TICKS })) ?? {};
      if (answer?.op === "veto" || signal.aborted) return { cancel: true };
      if (answer?.op === "summary")
        return { compaction: { summary: answer.text, firstKeptEntryId, tokensBefore } };
    }
  });
}
