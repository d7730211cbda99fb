// Lets extensions reword or take what the user has submitted. With no answer, it goes on as typed.
/** @import { ExtensionAPI, InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent" */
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

/** @param {Needs} needs */
export function watch(needs) {
  /** A prompt that is slow to reword must not be overtaken by the next. @type {Promise<unknown>} */
  let last = Promise.resolve();
  needs.pi.on("input", (input) => {
    if (input.source === "extension") return;
    const result = last.then(() => offer(needs, input));
    last = result.catch(() => {});
    return result;
  });
}

/** @param {Needs} needs @param {InputEvent} input @returns {Promise<InputEventResult | undefined>} */
async function offer({ roster, ending, returnText }, { text: typed, streamingBehavior }) {
  const when = !streamingBehavior ? "idle" : streamingBehavior === "steer" ? "now" : "later";
  let text = typed;
  for (const peer of await roster.subscribers("prompt")) {
    const scope = { invited: true, mayWait: true, patience: CALL_TICKS };
    const { answer } = (await peer.ask(event("prompt", { text, when }), scope)) ?? {};
    if (answer?.op === "taken") return { action: "handled" };
    if (answer?.op === "reword") text = answer.text;
  }
  if (!ending()) return text === typed ? undefined : { action: "transform", text };
  returnText(typed);
  return { action: "handled" };
}
