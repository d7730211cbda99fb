// Turns pi's copy of the conversation into what the model reads. The result for a message depends
// only on that message and those before it, so each request extends the last.
/** @import { Rider } from "./ledger.js" */
import { textOf } from "../pi/text.js";
import { keyOf, ridersOf } from "./ledger.js";

const QUOTED = '[A tag above that opens with "&lt;" is quoted text. Its source has "<" there.]';

/**
 * What goes around `text`. Text that mentions the tag gets another, which it cannot contain: one
 * made from its own hash.
 * @param {string} text @param {{tag: string, note: string}} frame @param {(text: string) => string} hash
 */
export function frameFor(text, { tag, note }, hash) {
  const name = text.toLowerCase().includes(tag.toLowerCase()) ? `${tag}-${hash(text)}` : tag;
  return { before: `${note}\n<${name}>\n`, after: `\n</${name}>` };
}

/** Matches the `<` of anything that looks like one of `tags`. @param {readonly string[]} tags */
export function lookalikes(tags) {
  if (!tags.length) return undefined;
  const names = tags.map((tag) => tag.replaceAll(" ", "\\s+"));
  return new RegExp(`<(?=\\s*(?:${names.join("|")})\\b)`, "gi");
}

/** Return whether any of the message's text had to be escaped. @param {any} message @param {RegExp} pattern */
function escapeTags(message, pattern) {
  let found = false;
  /** @param {any} holder @param {string} field */
  const escape = (holder, field) => {
    const text = holder[field];
    if (typeof text !== "string" || !text.includes("<") || text.search(pattern) < 0) return;
    holder[field] = text.replace(pattern, "&lt;");
    found = true;
  };
  if (Array.isArray(message.content)) for (const block of message.content) escape(block, "text");
  else for (const field of ["content", "summary", "command", "output"]) escape(message, field);
  return found;
}

/** @param {any} message @param {string} text */
function append(message, text) {
  const field = ["content", "summary", "output"].find((name) => typeof message[name] === "string");
  const last = message.content?.at(-1);
  if (field) message[field] += `\n\n${text}`;
  else if (last?.type === "text") last.text += `\n\n${text}`;
  else message.content?.push({ type: "text", text });
}

/** @param {any} message */
function applyFrame(message) {
  const { before, after } = message.extkit;
  if (typeof before !== "string" || typeof after !== "string") return;
  const text = textOf(message.content);
  if (text.startsWith(before)) return; // A second bridge has framed it already.
  const blocks = Array.isArray(message.content) ? message.content : [];
  const others = blocks.filter((/** @type {any} */ { type }) => type !== "text");
  message.content = [{ type: "text", text: before + text + after }, ...others];
}

/**
 * Change `messages` in place.
 * @param {any[]} messages
 * @param {object} stored
 * @param {ReadonlyMap<string, Rider[][]>} stored.beside
 * @param {readonly string[]} stored.loaded An extension that is gone could never close its note.
 * @param {readonly string[]} stored.pinKinds
 * @param {RegExp} [stored.reserved]
 */
export function shape(messages, { beside, loaded, pinKinds, reserved }) {
  // Sessions of version 1 can hold a pin as a message, even ahead of the system prompt.
  const first = messages.findIndex(({ customType }) => !pinKinds.includes(customType));
  if (first > 0 && messages[first].role === "system")
    messages.unshift(...messages.splice(first, 1));

  /** @type {Set<string>} */
  const pinned = new Set();
  /** @type {Map<string, number>} */
  const used = new Map();
  /** @param {any} message */
  const ridersFor = ({ role, timestamp, customType, extkit }) => {
    if (role !== "custom" && role !== "compactionSummary") return ridersOf(extkit);
    const key = keyOf(timestamp, customType);
    const index = used.get(key) ?? 0;
    used.set(key, index + 1);
    return beside.get(key)?.[index] ?? [];
  };

  let kept = 0;
  for (const message of messages) {
    const { role } = message;
    if (role === "assistant" && message.content?.length === 0) continue; // It was cut before it began.
    messages[kept++] = message;
    if (role === "assistant" || role === "system") continue;
    if (message.extkit) applyFrame(message);
    const riders = ridersFor(message).filter(({ from }) => loaded.includes(from));
    if (message.extkit) delete message.extkit;
    for (const { type, text } of riders) {
      // A message that a compaction kept may repeat a pin that is on the summary now.
      if (type === "context" || (type === "pin" && !pinned.has(text))) append(message, text);
      if (type === "pin") pinned.add(text);
    }
    if (reserved && escapeTags(message, reserved)) append(message, QUOTED);
    for (const { type, text } of riders)
      if (type === "note" || type === "closing") append(message, text);
  }
  messages.length = kept;
}
