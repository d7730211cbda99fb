// What is left of a result or a reply that we cut, so that the stop reads as a hand-off.
import { textOf } from "../pi/text.js";
import { STAMP_VERSION } from "./ledger.js";

// The last line of a result that says only that the tool was stopped. Any other error is real.
const STOPPED =
  /(?:^|\n)(?:\w*Error: )?(?:\w+ ){0,4}(?:aborted|cancell?ed|interrupted)(?: by [\w ]+)?\.?\s*$/i;
// codemode says so ahead of its list of calls.
const SCRIPT_STOPPED = /^Script aborted: /m;

/**
 * Return the output of a result that was cut, and then the marker. Other results give nothing.
 * @param {{content?: any[], isError: boolean}} result @param {unknown} progress @param {string} marker
 * @returns {any[] | undefined}
 */
export function softenResult({ content = [], isError }, progress, marker) {
  const text = textOf(content);
  const notice = STOPPED.exec(text.slice(-300));
  const streamed = textOf(progress);
  const output = text.slice(0, text.length - (notice?.[0].length ?? 0)).trimEnd();
  // A tool may also return normally when it is stopped, with nothing but a word about that.
  if (isError ? !notice && !SCRIPT_STOPPED.test(text) : output || !streamed) return;
  const kept = [output || streamed.trimEnd(), marker].filter(Boolean).join("\n\n");
  return [{ type: "text", text: kept }, ...content.filter(({ type }) => type !== "text")];
}

/**
 * Turn a cut reply into a finished one that holds only its words. Half-made calls and reasoning cannot be
 * sent again, and neither can the ids that belong to that reasoning.
 * @param {any} message @param {(string | undefined)[]} signatures One for each text.
 */
export function softenReply(message, signatures) {
  const stopped = message.stopReason === "error" && STOPPED.test(message.errorMessage ?? "");
  if (message.stopReason !== "aborted" && !stopped) return;
  /** @type {{type: string, text: string}[]} */
  const blocks = message.content;
  const content = blocks
    .filter(({ type }) => type === "text")
    .map(({ type, text }, index) => ({ type, text, textSignature: signatures[index] }))
    .filter(({ text }) => text.trim());
  return {
    ...message,
    content,
    stopReason: "stop",
    errorMessage: undefined,
    extkit: { version: STAMP_VERSION, cut: true },
  };
}
