// Compactions that an extension asks for, and summaries that it writes.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Session } from "../pi/session.js" */
/** @import { Compact } from "../rpc/protocol.js" */
/** @import { Roster } from "../rpc/roster.js" */
/** @import { Listener } from "../rpc/worker.js" */
import { CALL_TICKS } from "../logic/calls.js";
import { event } from "../rpc/peer.js";

/** With no answer, pi writes the summary. @param {{pi: Pick<ExtensionAPI, "on">, roster: Pick<Roster, "subscribers">}} needs */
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

/** pi would abort a working agent to compact, so a request waits until nothing else wants it. */
export class Compactor {
  /** @type {Compact | undefined} */
  #wanted;
  #needs;

  /**
   * @param {object} needs
   * @param {Pick<ExtensionContext, "compact">} needs.ctx
   * @param {Pick<Session, "subscribe">} needs.session
   * @param {Listener["safely"]} needs.safely
   * @param {() => boolean} needs.working
   * @param {(act: () => void) => void} needs.afterSends
   */
  constructor(needs) {
    this.#needs = needs;
    needs.session.subscribe(({ type }) => {
      if (type === "compaction_start") this.#wanted = undefined;
      if (type === "agent_settled" || type === "compaction_end") this.#beginSoon();
    });
  }

  /** @param {Compact} effect */
  request(effect) {
    this.#wanted = effect;
    this.#beginSoon();
  }

  #beginSoon() {
    const { ctx, safely, working, afterSends } = this.#needs;
    const begin = () => {
      if (!this.#wanted || working()) return;
      const customInstructions = this.#wanted.instructions || undefined;
      this.#wanted = undefined;
      ctx.compact({ customInstructions });
    };
    if (this.#wanted) setImmediate(safely(() => afterSends(begin)));
  }
}
