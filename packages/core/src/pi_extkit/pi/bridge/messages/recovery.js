// pi takes the word after an extension's switch as its value, and drops it. That word is the prompt.
/** @import { Messages } from "./parts.js" */
import { writeSync } from "node:fs";
import { agent } from "../pi/modules.js";

/** Send the prompt that follows `--flag`, or else tell the user why not. @param {Messages} parts @param {string} flag */
export async function recoverPrompt({ interactive, painter, session, drafts }, flag) {
  const words = process.argv.slice(2);
  const { unknownFlags, messages, fileArgs } = agent.parseArgs(words);
  const text = unknownFlags.get(flag);
  if (typeof text !== "string" || !words.includes(`--${flag}`)) return;
  const advice = `pi drops a prompt that follows --${flag}. Put the prompt first: pi "PROMPT" --${flag}`;
  if (!interactive) {
    writeSync(2, `${advice}\n`);
    process.exit(2);
  }
  await painter.shown;
  if (messages.length || fileArgs.length) drafts.refuse(text, advice);
  else session.prompt(text).catch((error) => drafts.refuse(text, error.message));
}
