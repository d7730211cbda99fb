// Stops the agent so that the stop reads as a hand-off, on screen and to the model.
/** @import { AgentSessionEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Hub } from "./hub.js" */
/** @import { Message } from "./types.js" */
import { textOf } from "./pi.js";
import { findCard } from "./seams.js";

// The last line of a result that says only that the tool was stopped. Any other error is real.
const STOPPED =
  /(?:^|\n)(?:\w*Error: )?(?:\w+ ){0,4}(?:aborted|cancell?ed|interrupted)(?: by [\w ]+)?\.?\s*$/i;
// codemode says so ahead of its list of calls.
const SCRIPT_STOPPED = /^Script aborted: /m;

export class Interruption {
  /** Set from the request until the agent is idle. @type {string | undefined} */
  marker;
  /** What each running tool has streamed. @type {Map<string, Message[]>} */
  streamed = new Map();
  /** The phase of each text of the current reply. @type {(string | undefined)[]} */
  phases = [];
  /** @type {(() => void) | undefined} */
  unsubscribe;

  /** @param {Hub} hub */
  constructor(hub) {
    this.hub = hub;
    hub.pi.on("tool_result", (event) => {
      const content = event.parentToolCallId ? undefined : this.soften(event.toolCallId, event);
      return content && { content, isError: false };
    });
    // pi records a text's phase only once the text is whole.
    hub.pi.on("provider_stream_event", ({ data }) => {
      const { type, item } = Object(data);
      if (type === "response.output_item.added" && item?.type === "message")
        this.phases.push(item.phase);
    });
    hub.pi.on("turn_start", () => void (this.phases = []));
    hub.pi.on("message_end", ({ message }) => {
      if (!this.active) return;
      if (message.role === "assistant") return this.keepReply(message);
      // A call that never started has no `tool_result`.
      const content =
        message.role === "toolResult" &&
        message.isError &&
        this.soften(message.toolCallId, message);
      return content ? { message: { ...message, content, isError: false } } : undefined;
    });
  }

  get active() {
    return this.marker !== undefined && !!this.hub.ctx.signal?.aborted;
  }

  /** @param {string} marker */
  begin(marker) {
    const { session, ctx } = this.hub;
    // A stop that the user has already made stays theirs.
    if (session.isIdle || ctx.signal?.aborted || this.marker !== undefined) return;
    this.marker = marker;
    // pi must draw and save the cut reply as finished, but its loop must see it as aborted, or it
    // would feed other extensions' queued messages to the dead run. This listener runs between.
    /** @type {Message | undefined} */
    let cut;
    this.unsubscribe = session.agent.subscribe((event) => {
      if (event.type === "message_end" && event.message.role === "assistant" && this.kept) {
        cut = Object.assign(event.message, { stopReason: "aborted" });
        this.kept = false;
      } else if (event.type === "turn_end" && cut) cut.stopReason = "stop";
    });
    session.abort().catch(() => {}); // Unlike `ctx.abort`, this leaves pi's queues alone.
  }

  /** Return whether the agent's stop was ours. */
  finish() {
    const ours = this.marker !== undefined;
    this.unsubscribe?.();
    this.marker = this.unsubscribe = undefined;
    return ours;
  }

  /** @param {AgentSessionEvent} event */
  observe(event) {
    if (event.type === "tool_execution_update") {
      this.streamed.set(event.toolCallId, event.partialResult?.content ?? []);
    } else if (event.type === "tool_execution_end") {
      const content =
        event.isError && this.soften(event.toolCallId, { ...event.result, isError: true });
      this.streamed.delete(event.toolCallId);
      if (!content) return;
      // After pi's own listener, and before the next frame.
      queueMicrotask(
        this.hub.safely(() => {
          findCard(this.hub.painter.ui, event.toolCallId)?.card.updateResult?.({
            content,
            isError: false,
          });
        }),
      );
    }
  }

  /**
   * The content for a result that we cut: its output, then the marker.
   * @param {string} id @param {Pick<ToolResultEvent, "content" | "isError">} result @returns {any[] | undefined}
   */
  soften(id, { content, isError }) {
    if (!this.active) return;
    const text = textOf(content);
    const tail = text.slice(-300);
    const notice = STOPPED.exec(tail);
    const streamed = textOf(this.streamed.get(id));
    const output = text.slice(0, text.length - (notice?.[0].length ?? 0)).trimEnd();
    // A tool may also return normally when it is stopped, with nothing but a word about that.
    if (isError ? !notice && !SCRIPT_STOPPED.test(text) : output || !streamed) return;
    const kept = [output || streamed.trimEnd(), this.marker].filter(Boolean).join("\n\n");
    return [{ type: "text", text: kept }, ...(content ?? []).filter(({ type }) => type !== "text")];
  }

  /** Keep the words of a cut reply. Half-made calls and reasoning cannot be sent again. @param {any} message */
  keepReply(message) {
    const stopped = message.stopReason === "error" && STOPPED.test(message.errorMessage ?? "");
    if (message.stopReason !== "aborted" && !stopped) return;
    const content = [];
    for (const block of message.content) {
      // The text's id must go with the reasoning that it belongs to. pi makes up another.
      const phase = block.type === "text" && this.phases.shift();
      const signed = phase && { textSignature: JSON.stringify({ v: 1, id: "", phase }) };
      if (block.type === "text" && block.text.trim())
        content.push({ type: "text", text: block.text, ...signed });
      const found = block.type === "toolCall" && findCard(this.hub.painter.ui, block.id);
      if (found) found.parent.removeChild(found.card);
    }
    this.kept = true;
    return { message: { ...message, content, stopReason: "stop", errorMessage: undefined } };
  }
}
