// What the model gets beyond the stored conversation: frames, pins and the closing note.
/** @import { Hub } from "./hub.js" */
/** @import { Extension, Message } from "./types.js" */
import { createHash } from "node:crypto";
import { textOf } from "./pi.js";

/**
 * Record on a message who sent it and how it is framed. pi saves the field and never sends it.
 * @param {Message} message @param {string[]} ids @param {{tag: string, note: string} | null} frame
 */
export function stamp(message, ids, frame) {
  message.extkit = { version: 1, ids };
  if (!frame) return;
  // Text that mentions the tag gets another, which it cannot contain: one made from its own hash.
  const text = textOf(message.content);
  const suffix = text.toLowerCase().includes(frame.tag.toLowerCase())
    ? `-${createHash("sha256").update(text).digest("hex").slice(0, 12)}`
    : "";
  const tag = frame.tag + suffix;
  Object.assign(message.extkit, { before: `${frame.note}\n<${tag}>\n`, after: `\n</${tag}>` });
}

/** @param {Message} message */
function applyFrame(message) {
  const { before, after } = message.extkit;
  if (typeof before !== "string" || typeof after !== "string") return;
  const others = Array.isArray(message.content)
    ? message.content.filter(({ type }) => type !== "text")
    : [];
  message.content = [{ type: "text", text: before + textOf(message.content) + after }, ...others];
}

/**
 * Put missing pins right after the summary: the same place in every request, so the cache holds.
 * @param {Message[]} messages @param {Extension["pins"]} pins
 */
function supplyPins(messages, pins) {
  // One that was stored before the first prompt must not displace the system prompt from the top.
  const first = messages.findIndex(
    ({ customType }) => !pins.some(({ kind }) => kind === customType),
  );
  if (messages[first]?.role === "system") messages.unshift(...messages.splice(first, 1));
  const start = messages.findIndex(({ role }) => role !== "system");
  const compacted = messages[start]?.role === "compactionSummary";
  const missing = pins.filter(({ kind, quote }) => {
    if (messages.some(({ customType }) => customType === kind)) return false;
    return (
      quote === null ||
      (compacted && !messages.some(({ content }) => textOf(content).includes(quote)))
    );
  });
  const supplied = missing.map(({ kind, text }) => ({
    role: "custom",
    customType: kind,
    content: text,
    timestamp: 0,
  }));
  messages.splice(compacted ? start + 1 : Math.max(start, 0), 0, ...supplied);
}

/**
 * pi marks the end of the request for the provider's cache. No later request has the note in
 * that place, so the marker moves to the block before it.
 * @param {any} payload @param {string} note
 */
function moveCacheMarker(payload, note) {
  if (!Array.isArray(payload?.messages)) return;
  /** @type {Message[]} */
  const tail = payload.messages.slice(-4);
  /** @param {Message} message @returns {Message[]} */
  const blocks = ({ content }) => (Array.isArray(content) ? content : []);
  const at = tail.findLastIndex((message) => blocks(message).some(({ text }) => text === note));
  const previous = tail[at - 1];
  if (!previous) return;
  for (const message of tail.slice(at)) {
    const marked = blocks(message).find((block) => block.cache_control || block.cachePoint);
    if (!marked) continue;
    if (typeof previous.content === "string")
      previous.content = [{ type: "text", text: previous.content }];
    const target = blocks(previous).findLast(({ type }) => type !== "image_url");
    if (!target) return;
    if (marked.cachePoint) {
      message.content = blocks(message).filter((block) => block !== marked);
      previous.content.push(marked);
    } else {
      target.cache_control = marked.cache_control;
      delete marked.cache_control;
    }
  }
}

/** @param {Hub} hub */
export function shapeRequests(hub) {
  let note = "";
  let afterTools = false;
  hub.pi.on("context_with_system", (event) => {
    hub.delivery.report();
    /** @type {Message[]} */
    const messages = event.messages; // pi's copy for this one request.
    for (let index = messages.length - 1; index >= 0; index--) {
      const message = messages[index];
      if (message.extkit) applyFrame(message);
      else if (message.role === "assistant" && message.content?.length === 0)
        messages.splice(index, 1);
    }
    const pins = hub.extensions.flatMap((extension) => extension.pins);
    if (pins.length) supplyPins(messages, pins);
    note = hub.extensions.flatMap((extension) => extension.note || []).join("\n");
    afterTools = messages.at(-1)?.role === "toolResult";
    if (note)
      messages.push({
        role: "user",
        content: [{ type: "text", text: note }],
        timestamp: Date.now(),
      });
  });
  // Copilot bills a request that ends with a user message as a new prompt. The note is not one.
  hub.pi.on("before_provider_headers", ({ headers }, ctx) => {
    if (note && afterTools && ctx.model?.provider === "github-copilot")
      headers["X-Initiator"] = "agent";
  });
  hub.pi.on("before_provider_request", ({ payload }) => {
    if (note) moveCacheMarker(payload, note);
  });
}
