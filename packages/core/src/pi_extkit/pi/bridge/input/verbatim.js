// pi's editor turns tabs into spaces and prints control characters raw. So it gets a copy without
// either, and the lines that the user leaves alone come back as they were.
import { inertSpaced } from "../pi/text.js";

/** @param {string} original @param {string} edited What the user has made of its editable copy. */
export function restored(original, edited) {
  if (edited.trim() === inertSpaced(original).trim()) return original; // pi trims what is submitted.
  const lines = Map.groupBy(original.split("\n").reverse(), inertSpaced);
  // A changed line is indented as the text is, which a Makefile depends on.
  const indent = /^\t/m.test(original) && !/^ {4}/m.test(original) ? "\t" : "    ";
  const back = (/** @type {string} */ line) =>
    lines.get(line)?.pop() ?? line.replace(/ {4}/gy, indent);
  return edited.split("\n").map(back).join("\n");
}
