// Stops the agent so that the stop reads as a hand-off, on screen and to the model.
/** @import { AgentSessionEvent, ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Screen } from "../pi/screen.js" */
/** @import { Session } from "../pi/session.js" */
/** @import { Listener } from "../rpc/worker.js" */
import { softenReply, softenResult } from "../logic/softening.js";
import { phaseSignature } from "../pi/session.js";

/**
 * @typedef {object} Needs
 * @property {Pick<ExtensionAPI, "on">} pi
 * @property {Session} session
 * @property {Pick<Screen, "showResult" | "removeCard">} screen
 * @property {Listener["safely"]} safely
 */

export class Interruption {
  /** Set from the request until the agent is idle. @type {string | undefined} */
  #marker;
  /** What each running tool has streamed. @type {Map<string, unknown>} */
  #progress = new Map();
  /** For each text of the current reply. @type {(string | undefined)[]} */
  #signatures = [];
  #replySoftened = false;
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    const { pi, session, screen } = needs;
    session.subscribe((event) => this.#observe(event));
    session.onSaved((message) => {
      if (this.#replySoftened) session.endRunAt(message);
      this.#replySoftened = false;
    });
    // pi records a text's phase only once the text is whole.
    pi.on("provider_stream_event", ({ data }) => {
      const { type, item } = Object(data);
      if (type === "response.output_item.added" && item?.type === "message")
        this.#signatures.push(item.phase ? phaseSignature(item.phase) : undefined);
    });
    pi.on("tool_result", (event) => {
      const content = event.parentToolCallId ? undefined : this.#soften(event.toolCallId, event);
      return content && { content, isError: false };
    });
    pi.on("message_end", ({ message }) => {
      if (!this.#cutting) return;
      if (message.role === "toolResult" && message.isError) {
        // A call that never started has no `tool_result`.
        const content = this.#soften(message.toolCallId, message);
        return content && { message: { ...message, content, isError: false } };
      }
      const kept = message.role === "assistant" && softenReply(message, this.#signatures);
      if (!kept) return;
      for (const block of message.content)
        if (block.type === "toolCall") screen.removeCard(block.id);
      this.#replySoftened = true;
      return { message: kept };
    });
  }

  /** Whether the agent's coming stop is ours. */
  get requested() {
    return this.#marker !== undefined;
  }

  get #cutting() {
    return this.requested && !!this.#needs.session.signal?.aborted;
  }

  /** @param {string} marker */
  begin(marker) {
    const { session } = this.#needs;
    // A stop that the user has already made stays theirs.
    if (session.idle || session.signal?.aborted || this.requested) return;
    this.#marker = marker;
    session.abort();
  }

  finish() {
    this.#marker = undefined;
  }

  /** @param {AgentSessionEvent} event */
  #observe(event) {
    const { safely, screen } = this.#needs;
    if (event.type === "turn_start") this.#signatures = [];
    else if (event.type === "tool_execution_update")
      this.#progress.set(event.toolCallId, event.partialResult?.content);
    else if (event.type === "tool_execution_end") {
      const { toolCallId: id, isError, result } = event;
      const content = isError && this.#soften(id, { ...result, isError });
      this.#progress.delete(id);
      // After pi's own listener, and before the next frame.
      if (content) queueMicrotask(safely(() => screen.showResult(id, content)));
    }
  }

  /** @param {string} id @param {{content?: any[], isError: boolean}} result */
  #soften(id, result) {
    if (this.#cutting) return softenResult(result, this.#progress.get(id), this.#marker ?? "");
  }
}
