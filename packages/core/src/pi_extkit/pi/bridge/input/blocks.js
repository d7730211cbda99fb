// How a tagged block in a reply looks on screen.
//
// Models keep to a format only loosely, so a block may be unclosed, share a line with its tags, fill
// a fence, or have a tag whose name only ends with the one that was asked for. A tag in a sentence,
// a quotation or other code is no block's. The time is linear in the length of the reply.

/**
 * @typedef {object} Fence
 * @property {string} marker
 * @property {number} line Where its opening line begins.
 * @property {number} start Where its code begins.
 * @property {number} end Where its closing line begins.
 *
 * @typedef {object} Block
 * @property {number} from Where its opening tag begins.
 * @property {number} start
 * @property {number} [end]
 * @property {number} [to] Where its closing tag ends.
 * @property {number} rank A block outside code is better, and then one with the very name.
 * @property {boolean} sure Its opening tag cannot be part of a sentence, so it needs no closing one.
 * @property {Fence} [wrapper] The fence whose code it begins.
 * @property {number} depth
 */

const FENCE = /(?<![^\n])[ \t]*(`{3,}(?!`)(?=[^`\n]*(?![^\n]))|~{3,})([^\n]*)/g;
const LINE_ENDS = /[ \t]*(?:\n|$)/y;
const STEP_BEGINS = /[ \t]*[#0-9-]/y;
const SENTENCE_GOES_ON = /[ \t]*[a-z`'",.;)]/y;
const QUOTED = /(?:^|\n) *>[> ]*$/;
const NO_CONTENT = /^[^\p{L}\p{N}_]*(?:(?:and|or)[^\p{L}\p{N}_]*)?$/u;

/** Put rules around each block. @param {string} markdown @param {Record<string, string>} titles By tag. */
export function setOff(markdown, titles) {
  if (!markdown.includes("<")) return markdown; // Every reply of a long session passes here.
  for (const [tag, title] of Object.entries(titles)) {
    if (!markdown.toLowerCase().includes(tag.toLowerCase())) continue;
    const parts = split(markdown, tag);
    if (parts.length === 1) continue;
    const rules = [`\n\n***\n**${title}**\n\n`, "\n\n***\n\n"];
    const last = parts.length - 1;
    markdown = parts.map((part, i) => (i < last ? closed(part) + rules[i % 2] : part)).join("");
  }
  return markdown;
}

/**
 * Cut a reply at the tags of its best marked blocks, whose texts are then at the odd places.
 * @param {string} markdown @param {string} tag
 */
export function split(markdown, tag) {
  const text = markdown.replaceAll("\r\n", "\n");
  const blocks = blocksIn(text, tag)
    .filter((block) => block.sure || block.end !== undefined)
    .map((block) => ({ ...block, end: block.end ?? openEnd(text, block) }))
    .filter(({ start, end }) => !NO_CONTENT.test(text.slice(start, end)));
  const best = blocks.reduce((most, { rank }) => Math.max(most, rank), 0);
  const parts = [];
  let at = 0;
  for (const { from, start, end, to = end, rank, wrapper } of blocks) {
    if (rank < best) continue;
    const body = text.slice(start, end).replace(/^[ \t]*\n*/, "");
    parts.push(text.slice(at, wrapper?.line ?? from), body.trimEnd());
    // The fence around a block goes with its tags, or the rules would be drawn as code.
    const wrapperEnds = /\s*(?:`{3,}|~{3,})[ \t]*(?![^\n])/y;
    at = wrapper && follows(wrapperEnds, text, to) ? wrapperEnds.lastIndex : to;
    if (end === text.length) return parts; // It may still be streaming, so it gets no second rule.
  }
  return [...parts, text.slice(at)];
}

/** @param {RegExp} sticky @param {string} text @param {number} at */
function follows(sticky, text, at) {
  sticky.lastIndex = at;
  return sticky.test(text);
}

/** An unclosed block ends with the fence around it, or else with the reply. @param {string} text @param {Block} block */
function openEnd(text, { start, wrapper }) {
  const lines = wrapper ? [...text.matchAll(FENCE)] : [];
  const last = lines.findLast((line) => line.index >= start && line[1] === wrapper?.marker);
  return last?.index ?? text.length;
}

/** The fences that close, and the marker of one that is left open. @param {string} text */
function fencesIn(text) {
  /** @type {Fence[]} */
  const fences = [];
  let opened;
  for (const line of text.matchAll(FENCE)) {
    if (!opened) opened = line;
    else if (line[1].startsWith(opened[1]) && !/[^ \t]/.test(line[2])) {
      const start = opened.index + opened[0].length + 1;
      fences.push({ marker: opened[1], line: opened.index, start, end: line.index });
      opened = undefined;
    }
  }
  return { fences, open: opened?.[1] };
}

/** Close a fence that is left open, which would swallow the next rule. @param {string} text */
function closed(text) {
  const { open } = fencesIn(text);
  return open ? `${text}\n${open}` : text;
}

/** @param {string} text @param {string} name */
function blocksIn(text, name) {
  const bold = String.raw`(\*\*(?=<[^<>\n]{1,60}>\*\*))?`;
  const names = String.raw`[\w-]{0,30}${name}(?:[-_]?v?\d+)?`;
  const tags = new RegExp(String.raw`${bold}<(/?)(${names})(?: [^<>\n]{0,200})?>\1`, "gi");
  // A fence that never closes does not count, as it is mostly the stray end of nested fences.
  const { fences } = fencesIn(text);
  /** @type {Block[]} */
  const blocks = [];
  let next = 0;
  for (const { 0: whole, 2: closing, 3: given, index: at } of text.matchAll(tags)) {
    while (fences[next]?.end <= at) next++;
    const fence = fences[next]?.start <= at ? fences[next] : undefined;
    const after = at + whole.length;
    const before = text.slice(Math.max(0, at - 40), at);
    if (QUOTED.test(before)) continue;
    const previous = before.split("").findLast((one) => !" \t".includes(one)) ?? "\n";
    const last = blocks.at(-1);
    let inside = last?.depth ? last : undefined;
    if (closing) {
      if (!last || (fence && !inside?.wrapper)) continue;
      // A closing tag that begins a line always moves the end, so a stray one loses nothing.
      if (previous === "\n" || (last.depth === 1 && !follows(SENTENCE_GOES_ON, text, after)))
        Object.assign(last, { end: at, to: after, depth: Math.max(0, last.depth - 1) });
      else if (last.depth > 1) last.depth--;
      continue;
    }
    const begins = "\n:.!?".includes(previous) || before.endsWith(">");
    const endsLine = follows(LINE_ENDS, text, after);
    const sure = begins && (endsLine || follows(STEP_BEGINS, text, after));
    const beginsCode = fence && at - fence.start <= before.length - before.trimEnd().length;
    const doubtful = inside && inside.end === undefined && (inside.wrapper || !inside.sure);
    if (doubtful && sure && !fence) {
      blocks.pop(); // The earlier opening was a mention or an example.
      inside = undefined;
    }
    if (inside) inside.depth += Number(!!inside.wrapper || !fence);
    else if (fence ? beginsCode : begins || endsLine) {
      const rank = (fence ? 0 : 2) + Number(given.toLowerCase() === name.toLowerCase());
      blocks.push({ from: at, start: after, rank, sure, wrapper: fence, depth: 1 });
    }
  }
  return blocks;
}
