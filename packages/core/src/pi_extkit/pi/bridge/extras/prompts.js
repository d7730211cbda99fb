// Lets extensions reword or take what the user has submitted. With no answer, it goes on as typed.
/** @import { Messages } from "../messages/parts.js" */
/** @import { Prompt } from "../rpc/protocol.js" */
import { CALL_TICKS } from "../rpc/calls.js";
import { event } from "../rpc/peer.js";

export class Prompts {
  /** A prompt that is slow to reword must not be overtaken by the next. @type {Promise<unknown>} */
  #last = Promise.resolve();
  #parts;

  /** @param {Messages} parts */
  constructor(parts) {
    this.#parts = parts;
    parts.pi.on("input", async ({ text: typed, source, streamingBehavior: behaviour }) => {
      if (source === "extension") return;
      const when = !behaviour ? "idle" : behaviour === "steer" ? "now" : "later";
      const text = await this.check(typed, when);
      if (text !== undefined && parts.ending) parts.drafts.giveBack([typed]);
      if (text === undefined || parts.ending) return { action: "handled" };
      return text === typed ? undefined : { action: "transform", text };
    });
  }

  /** Resolves to the text to send, or to nothing if an extension took it. @param {string} text @param {Prompt["when"]} when */
  check(text, when) {
    const result = this.#last.then(async () => {
      for (const peer of await this.#parts.roster.subscribers("prompt")) {
        const scope = { invited: true, mayWait: true, patience: CALL_TICKS };
        const { answer } = (await peer.ask(event("prompt", { text, when }), scope)) ?? {};
        if (answer?.op === "taken") return;
        if (answer?.op === "reword") text = answer.text;
      }
      return text;
    });
    this.#last = result.catch(() => {});
    return result;
  }

  /** Check only these parts of a message, and resolve to the whole of it. @param {string} text @param {string[]} parts @param {Prompt["when"]} when */
  async checkParts(text, parts, when) {
    let checked = "";
    for (const part of parts) {
      // A part fills whole lines, so it is not taken for a piece of another.
      const at = `\n${text}\n`.indexOf(`\n${part}\n`);
      if (at < 0) continue;
      checked += text.slice(0, at) + ((await this.check(part, when)) ?? "");
      text = text.slice(at + part.length);
    }
    return (checked + text).trim();
  }
}
