// Text in messages, and text for the terminal.

/** The text of a message's content. @param {unknown} content @returns {string} */
export function textOf(content) {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** Make text safe to print on one line. @param {string} text */
export function inert(text) {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, " ").toWellFormed();
}

/** Make text safe to print, keeping its lines. @param {string} text */
export function inertLines(text) {
  return text.split("\n").map(inert).join("\n");
}

/** Make text safe to print, keeping its lines and, as spaces, its tabs. @param {string} text */
export function inertSpaced(text) {
  return inertLines(text.replaceAll("\t", "    "));
}
