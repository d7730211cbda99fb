// How a tagged block in a reply looks on screen.

const FENCE = /^\s*(`{3,}|~{3,})(.*)$/;

/**
 * Replace each line that is one of the tags by a rule. Tags inside fenced code are the code's own.
 * @param {string} markdown @param {Record<string, string>} titles By tag.
 */
export function setOff(markdown, titles) {
  if (!markdown.includes("<")) return markdown; // Every reply of a long session passes here.
  const rules = new Map(
    Object.entries(titles).flatMap(([tag, title]) => [
      [`<${tag}>`, `\n***\n**${title}**\n`],
      [`</${tag}>`, "\n***\n"],
    ]),
  );
  if (![...rules.keys()].some((tag) => markdown.includes(tag))) return markdown;
  let fence = "";
  const lines = markdown.split("\n").map((line) => {
    const [, marker, rest] = FENCE.exec(line.trimEnd()) ?? [];
    if (marker && !fence && !rest.includes("`")) fence = marker;
    else if (marker && fence && marker.startsWith(fence) && !rest) fence = "";
    return (!fence && rules.get(line.trim())) || line;
  });
  return lines.join("\n");
}
