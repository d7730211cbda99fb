// What hidden text a branch holds, and so what has to ride in its next message.
//
// Hidden text is never a message of its own. It is chosen once, as a message enters the
// conversation, and stored in that message's stamp. Every request is then made from the stored
// session alone, so nothing that an extension does later can change what a provider has seen.

export const STAMP_VERSION = 2;
/** The stamp of an extension's message or of a summary, whose own entries have no room for it. */
export const STAMP_ENTRY = "pi-extkit.stamp";
/** Text that waits for the next message. */
export const CONTEXT_ENTRY = "pi-extkit.context";

/**
 * @typedef {object} Rider
 * @property {string} from The extension.
 * @property {"pin" | "context" | "note" | "closing"} type
 * @property {string} text
 *
 * @typedef {object} Voice What one extension wants the model to read.
 * @property {string} name
 * @property {{text: string | null, closing: string | null}} note
 * @property {{kind: string, text: string, quote: string | null, with_notes: boolean}[]} pins
 */

/** The readable riders of a stamp. @param {any} stamp @returns {Rider[]} */
export function ridersOf(stamp) {
  if (!Array.isArray(stamp?.riders)) return [];
  return stamp.riders.filter((/** @type {any} */ one) => typeof one?.text === "string");
}

/** Make a key from the two things that an entry and its message in a request have in common. @param {number} time @param {string} [customType] */
export const keyOf = (time, customType = "") => `${time}:${customType}`;

export class Ledger {
  /** Whether each extension's newest note still holds. @type {Map<string, boolean>} */
  #open = new Map();
  /** The hidden texts since the last compaction. @type {Set<string>} */
  #carried = new Set();
  /** @type {Rider[]} */
  #waiting = [];
  /** The riders in stamp entries, oldest first, by the key of their message. @type {Map<string, Rider[][]>} */
  beside = new Map();
  /** The key of a summary that no request has held yet. @type {string | undefined} */
  freshSummary;
  /** The key of the newest message of an extension. */
  newestCustom = "";

  /** Take in the branch's next entry. @param {any} entry */
  add(entry) {
    const { type, customType, data, message } = entry;
    if (type === "compaction") {
      this.#carried.clear();
      this.freshSummary = keyOf(Date.parse(entry.timestamp));
    } else if (type === "custom_message") {
      this.newestCustom = keyOf(Date.parse(entry.timestamp), customType);
    } else if (type === "message") {
      if (message.role === "assistant") this.freshSummary = undefined;
      else if (message.extkit) this.#record(ridersOf(message.extkit));
    } else if (type === "custom" && customType === CONTEXT_ENTRY) {
      if (typeof data?.text === "string")
        this.#waiting.push({ from: data.from, type: "context", text: data.text });
    } else if (type === "custom" && customType === STAMP_ENTRY) {
      const riders = ridersOf(data);
      const onSummary = data?.of === this.freshSummary;
      this.beside.set(data?.of, [...(this.beside.get(data?.of) ?? []), riders]);
      // Kept messages follow a summary, so their notes are newer than its closing.
      this.#record(onSummary ? riders.filter((rider) => rider.type !== "closing") : riders);
      if (onSummary) this.freshSummary = undefined;
    }
  }

  /** @param {Rider[]} riders */
  #record(riders) {
    for (const { from, type, text } of riders) {
      if (type === "note" || type === "closing") this.#open.set(from, type === "note");
      else this.#carried.add(text);
      if (type === "context") this.#waiting = [];
    }
  }

  /**
   * The riders for the next message or for the summary. Notes come last, so that they end it.
   * @param {"message" | "summary"} place @param {readonly Voice[]} voices
   * @param {(quote: string) => boolean} inContext @returns {Rider[]}
   */
  due(place, voices, inContext) {
    const context = place === "message" ? this.#waiting : [];
    /** @type {Rider[]} */
    const pins = [];
    /** @type {Rider[]} */
    const notes = [];
    for (const { name: from, note, pins: wanted } of voices) {
      const closes = place === "summary" ? this.#open.has(from) : this.#open.get(from);
      if (note.text) notes.push({ from, type: "note", text: note.text });
      else if (note.closing && closes) notes.push({ from, type: "closing", text: note.closing });
      for (const { text, quote, with_notes } of wanted) {
        if (with_notes && !note.text && !this.#open.has(from)) continue;
        if (this.#carried.has(text) || context.some((rider) => rider.text === text)) continue;
        if (quote === null || !inContext(quote)) pins.push({ from, type: "pin", text });
      }
    }
    return [...pins, ...context, ...notes];
  }
}
