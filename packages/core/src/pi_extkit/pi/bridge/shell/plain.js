// Turns what a command has printed into the text that a terminal would be left showing.
import { stripVTControlCharacters } from "node:util";

/** A line that is drawn again, as by a progress bar, counts only in its last state. @param {string} printed */
export function plain(printed) {
  /** @type {string[]} */
  const lines = [];
  for (const raw of printed.split("\n")) {
    // A display of several lines moves the cursor up to draw them again.
    for (const [, count] of raw.matchAll(/\x1b\[(\d*)[AF]/g))
      lines.length = Math.max(0, lines.length - Number(count || 1));
    const states = raw.split(/\r|\x1b\[[01]?G/).map(stripVTControlCharacters);
    lines.push(states.findLast((state) => state.trim()) ?? "");
  }
  return lines.join("\n").replace(/[^\P{Cc}\n\t]/gu, "");
}
