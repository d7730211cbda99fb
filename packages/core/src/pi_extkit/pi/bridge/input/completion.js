// An extension's completions, beside those of pi and of other extensions. Only Tab asks Python.
/** @import { AutocompleteItem } from "@earendil-works/pi-tui" */
/** @import { Base } from "../pi/parts.js" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Completions } from "../rpc/protocol.js" */
import { inert } from "../pi/text.js";
import { BRIEF_TICKS } from "../rpc/calls.js";
import { event } from "../rpc/peer.js";

/** More than anybody pages through. Typing on brings up the others. */
const LISTED = 200;

/** @param {string} word */
const unquoted = (word) => word.replace(/["\\]/g, "").trimEnd();

/** The draft up to the cursor. @param {string[]} lines @param {number} line @param {number} column */
const upTo = (lines, line, column) =>
  [...lines.slice(0, line), lines[line].slice(0, column)].join("\n");

/** @param {Completions} completions @param {string} typed */
function* narrowed({ groups }, typed) {
  const seen = new Set([typed]);
  for (const [description, texts] of Object.entries(groups))
    for (const value of texts) {
      if (!value.startsWith(typed) || seen.has(value)) continue;
      if (seen.add(value).size > LISTED + 1) return;
      yield { value, description, label: inert(value.replaceAll("\n", " ⏎ ")) };
    }
}

/** @param {Base} parts @param {Peer} peer */
export function complete({ ctx: { ui }, editor }, peer) {
  /** The answer to the last Tab. @type {{text: string, answer: Completions} | undefined} */
  let known;
  /** Where each of our items begins. @type {WeakMap<AutocompleteItem, number>} */
  const starts = new WeakMap();

  /**
   * pi aborts `signal` at Enter and at the next Tab. That stops a program which the handler runs.
   * @param {string} text @param {boolean} at_end @param {AbortSignal} signal
   */
  async function ask(text, at_end, signal) {
    if (!peer.declaration.completed?.some((beginning) => text.startsWith(beginning))) return;
    const scope = { patience: BRIEF_TICKS, invited: true, signal };
    const answer = (await peer.ask(event("completing", { text, at_end }), scope))?.answer;
    if (answer?.op !== "completions") return;
    // Python counts an emoji as one character, and JavaScript as two.
    const start = [...text].slice(0, answer.start).join("").length;
    return { text, answer: { ...answer, start } };
  }

  ui.addAutocompleteProvider((inner) => ({
    triggerCharacters: inner.triggerCharacters,
    shouldTriggerFileCompletion: (...args) => inner.shouldTriggerFileCompletion?.(...args) ?? true,
    async getSuggestions(lines, line, column, options) {
      const text = upTo(lines, line, column);
      const pending = inner.getSuggestions(lines, line, column, options);
      if (!editor.completing) {
        const asked = options.force && ask(text, text === lines.join("\n"), options.signal);
        known = (asked && (await Promise.all([asked, pending]))[0]) || undefined;
      }
      if (!known || !text.startsWith(known.text)) return pending;
      const { answer } = known;
      const theirs = await pending;
      const typed = text.slice(answer.start);
      const ours = [...narrowed(answer, typed)];
      for (const item of ours) starts.set(item, answer.start);
      if (!ours.length) return theirs;
      if (!theirs?.items.length) return { prefix: typed, items: ours };
      // A path that both offer is listed once, so that Tab can insert a single match.
      const listed = new Set(ours.map(({ value }) => unquoted(value)));
      const head = typed.slice(0, Math.max(0, typed.length - theirs.prefix.length));
      const others = theirs.items.filter(({ value }) => !listed.has(unquoted(head + value)));
      return { prefix: theirs.prefix, items: [...ours, ...others] };
    },
    applyCompletion(lines, line, column, item, prefix) {
      const start = starts.get(item);
      if (start === undefined) return inner.applyCompletion(lines, line, column, item, prefix);
      const head = (upTo(lines, line, column).slice(0, start) + item.value).split("\n");
      const cursorLine = head.length - 1;
      const cursorCol = head[cursorLine].length;
      head[cursorLine] += lines[line].slice(column);
      return { lines: [...head, ...lines.slice(line + 1)], cursorLine, cursorCol };
    },
  }));
}
