// Badges in the editor's top border.

/** One escape sequence or one character. */
const TOKEN = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b[\]_][^\x07\x1b]*(?:\x07|\x1b\\)|[^]/gu;

/** Put `cells` on the last plain stretch of `border`, keeping its colours. @param {string} border @param {string[]} cells */
export function overlay(border, cells) {
  const tokens = border.match(TOKEN) ?? /** @type {string[]} */ ([]);
  /** @type {number[]} */
  let plain = [];
  for (let index = tokens.length - 1; index >= 0 && plain.length < cells.length; index--) {
    if (tokens[index] === "─") plain.unshift(index);
    else if (!tokens[index].startsWith("\x1b")) plain = [];
  }
  if (plain.length < cells.length) return undefined;
  plain.forEach((index, cell) => (tokens[index] = cells[cell]));
  return tokens.join("");
}
