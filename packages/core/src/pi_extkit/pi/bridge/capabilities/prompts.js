// Lets extensions reword or take what the user has submitted. With no answer, it goes on as typed.
/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Prompt } from "../rpc/protocol.js" */
/** @import { Roster } from "../rpc/roster.js" */
import { CALL_TICKS } from "../logic/calls.js";
import { event } from "../rpc/peer.js";

/**
 * @typedef {object} Needs
 * @property {Pick<ExtensionAPI, "on">} pi
 * @property {Pick<Roster, "subscribers">} roster
 * @property {() => boolean} ending
 * @property {(text: string) => void} returnText
 */

export class Prompts {
  /** Whether an extension has declared a handler. */
  watched = false;
  /** A prompt that is slow to reword must not be overtaken by the next. @type {Promise<unknown>} */
  #last = Promise.resolve();
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
  }

  watch() {
    const { pi, ending, returnText } = this.#needs;
    this.watched = true;
    pi.on("input", async ({ text: typed, source, streamingBehavior: behaviour }) => {
      if (source === "extension") return;
      const when = !behaviour ? "idle" : behaviour === "steer" ? "now" : "later";
      const text = await this.check(typed, when);
      if (text !== undefined && ending()) returnText(typed);
      if (text === undefined || ending()) return { action: "handled" };
      return text === typed ? undefined : { action: "transform", text };
    });
  }

  /** Resolves to the text to send, or to nothing if an extension took it. @param {string} text @param {Prompt["when"]} when */
  check(text, when) {
    const result = this.#last.then(async () => {
      for (const peer of await this.#needs.roster.subscribers("prompt")) {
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

  /** The same for the `parts` of a message that have not been checked. @param {string} text @param {string[]} parts @param {Prompt["when"]} when */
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
