// The notes that extensions add to the result of a call that they have rewritten.
import { textOf } from "./text.js";

/**
 * Return what `run` returns, or throw what it throws, with the notes that are due.
 * @param {() => Promise<any>} run @param {{failure_note: string, note_pattern: string}[]} rewrites
 * @param {() => boolean} aborted
 */
export async function withNotes(run, rewrites, aborted) {
  /** @param {string} text @param {boolean} failed */
  const notes = (text, failed) =>
    rewrites
      .filter(
        ({ note_pattern }) =>
          !aborted() && (note_pattern ? new RegExp(note_pattern, "im").test(text) : failed),
      )
      .flatMap(({ failure_note }) => failure_note || [])
      .join("\n");
  let result;
  try {
    result = await run();
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    const text = notes(message, true);
    throw text ? new Error(`${message}\n${text}`, { cause: error }) : error;
  }
  const text = notes(textOf(result?.content), !!result?.isError);
  return text ? { ...result, content: [...result.content, { type: "text", text }] } : result;
}
