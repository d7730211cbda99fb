// Stops the agent so that the stop reads as a hand-off, on screen and to the model.
/** @import { AgentSessionEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Messages } from "./parts.js" */
import { isDeepStrictEqual } from "node:util";
import { phaseSignature } from "../pi/session.js";
import { softenReply, softenResult } from "./softening.js";

export class Interruption {
  /** The words that end a result which we cut. They are set until the agent is idle. @type {string | undefined} */
  #marker;
  /** The calls of this turn, and what each has streamed. @type {{id: string, input: unknown, progress?: unknown}[]} */
  #calls = [];
  /** The signature that holds the phase of each text in the current reply. @type {(string | undefined)[]} */
  #signatures = [];
  /** @type {(() => void) | undefined} */
  #unwatch;
  #replySoftened = false;
  #parts;

  /** @param {Messages} parts */
  constructor(parts) {
    this.#parts = parts;
    const { pi, session, screen } = parts;
    session.subscribe((event) => this.#observe(event));
    session.onSaved((message) => {
      if (this.#replySoftened) session.endRunAt(message);
      this.#replySoftened = false;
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
      // pi draws one card for all calls that share an id.
      const ids = message.content.flatMap((block) => (block.type === "toolCall" ? [block.id] : []));
      for (const id of new Set(ids)) screen.removeCard(id);
      this.#replySoftened = true;
      return { message: kept };
    });
  }

  /** Whether the agent's coming stop is ours. */
  get requested() {
    return this.#marker !== undefined;
  }

  get #cutting() {
    return this.requested && !!this.#parts.session.signal?.aborted;
  }

  /** @param {string} marker */
  begin(marker) {
    const { session, screen } = this.#parts;
    // A stop that the user has already made stays theirs.
    if (session.idle || session.signal?.aborted || this.requested) return;
    this.#marker = marker;
    screen.yieldToAgent();
    session.abort();
  }

  finish() {
    this.#marker = undefined;
  }

  /** @param {AgentSessionEvent} event */
  #observe(event) {
    const { safely, screen } = this.#parts;
    if (event.type === "turn_start") {
      [this.#signatures, this.#calls] = [[], []];
      this.#watchPhases();
    } else if (event.type === "tool_execution_start")
      this.#calls.push({ id: event.toolCallId, input: event.args });
    else if (event.type === "tool_execution_update") {
      const call = this.#find(event.toolCallId, event.args);
      if (call) call.progress = event.partialResult?.content;
    } else if (event.type === "tool_execution_end") {
      const { toolCallId: id, isError, result } = event;
      const content = isError && this.#soften(id, { ...result, isError });
      // This runs after pi's own listener, and before the next repaint.
      if (content) queueMicrotask(safely(() => screen.showResult(id, content)));
    }
  }

  /** pi records a text's phase only once the text is whole, so it is read from the stream. */
  #watchPhases() {
    this.#unwatch ??= this.#parts.pi.on("provider_stream_event", ({ api, data }) => {
      const { type, item } = Object(data);
      // A listener slows every token, and only this kind of API has phases.
      if (!`${api} ${type}`.includes("response")) this.#unwatch = void this.#unwatch?.();
      else if (type === "response.output_item.added" && item?.type === "message")
        this.#signatures.push(item.phase ? phaseSignature(item.phase) : undefined);
    });
  }

  /** Calls may share an id, and then their arguments tell them apart. @param {string} id @param {unknown} input */
  #find(id, input) {
    const alike = this.#calls.filter((call) => call.id === id);
    return alike.length > 1 ? alike.find((call) => isDeepStrictEqual(call.input, input)) : alike[0];
  }

  /** @param {string} id @param {{content?: any[], isError: boolean, input?: unknown}} result */
  #soften(id, result) {
    if (!this.#cutting) return;
    return softenResult(result, this.#find(id, result.input)?.progress, this.#marker ?? "");
  }
}
