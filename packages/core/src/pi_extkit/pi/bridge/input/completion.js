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

  /** @param {string} text @param {boolean} at_end */
  async function ask(text, at_end) {
    if (!peer.declaration.completed?.some((beginning) => text.startsWith(beginning))) return;
    const verdict = await peer.ask(event("completing", { text, at_end }), {
      patience: BRIEF_TICKS,
    });
    if (verdict?.answer?.op === "completions") return { text, answer: verdict.answer };
  }

  ui.addAutocompleteProvider((inner) => ({
    triggerCharacters: inner.triggerCharacters,
    shouldTriggerFileCompletion: (...args) => inner.shouldTriggerFileCompletion?.(...args) ?? true,
    async getSuggestions(lines, line, column, options) {
      const text = line ? "" : lines[0].slice(0, column);
      const pending = inner.getSuggestions(lines, line, column, options);
      if (!editor.completing) {
        const asked = options.force && ask(text, lines.length === 1 && text === lines[0]);
        known = (asked && (await Promise.all([asked, pending]))[0]) || undefined;
      }
      if (!known || !text.startsWith(known.text)) return pending;
      const { answer } = known;
      const theirs = await pending;
      const ours = [...narrowed(answer, text.slice(answer.start))];
      for (const item of ours) starts.set(item, answer.start);
      if (!ours.length) return theirs;
      const prefix = theirs?.items.length ? theirs.prefix : text.slice(answer.start);
      return { prefix, items: [...ours, ...(theirs?.items ?? [])] };
    },
    applyCompletion(lines, line, column, item, prefix) {
      const start = starts.get(item);
      if (start === undefined) return inner.applyCompletion(lines, line, column, item, prefix);
      const head = (lines[0].slice(0, start) + item.value).split("\n");
      const cursorLine = head.length - 1;
      const cursorCol = head[cursorLine].length;
      head[cursorLine] += lines[0].slice(column);
      return { lines: [...head, ...lines.slice(1)], cursorLine, cursorCol };
    },
  }));
}
