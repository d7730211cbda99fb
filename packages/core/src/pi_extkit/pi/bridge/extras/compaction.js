// Compactions that an extension asks for.
/** @import { Messages } from "../messages/parts.js" */
/** @import { Compact } from "../rpc/protocol.js" */

/** pi would abort a working agent to compact, so a request waits until nothing else wants it. */
export class Compactor {
  /** @type {Compact | undefined} */
  #wanted;
  #parts;

  /** @param {Messages} parts */
  constructor(parts) {
    this.#parts = parts;
    parts.session.subscribe(({ type }) => {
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
    const { ctx, safely, activity, delivery } = this.#parts;
    const begin = () => {
      if (!this.#wanted || activity.working) return;
      const customInstructions = this.#wanted.instructions || undefined;
      this.#wanted = undefined;
      ctx.compact({ customInstructions });
    };
    if (this.#wanted) setImmediate(safely(() => delivery.afterSends(begin)));
  }
}
