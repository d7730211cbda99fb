// Command-line switches, which apply to the session that pi starts with, and the settings that
// give one to every new session.
/** @import { Declaration } from "../rpc/protocol.js" */
import { writeSync } from "node:fs";
import { agent } from "../pi/modules.js";

/**
 * The flags that each extension has not been told of. They outlast a session in which Python
 * never started, so that `/reload` cannot open a guard. @type {Map<string, string[]>}
 */
const untold = new Map();

/**
 * @param {string} reason @param {Declaration} declaration
 * @param {object} sources
 * @param {(flag: string) => boolean} sources.given On the command line, or by a parent.
 * @param {() => any} sources.settings The extension's, if they apply: in a new session of the user's.
 */
export function flagsFor(reason, { name, flags, flag_settings = {} }, { given, settings }) {
  if (reason === "reload") return untold.get(name) ?? [];
  const found = Object.keys(flags).filter((flag) => {
    const [setting, value] = flag_settings[flag] ?? [];
    return (reason === "startup" && given(flag)) || (!!setting && settings()?.[setting] === value);
  });
  // Any later start is that of a subagent.
  if (reason !== "startup" || !untold.has(name)) untold.set(name, found);
  return found;
}

/**
 * @typedef {object} Needs
 * @property {boolean} interactive
 * @property {Promise<unknown>} shown The editor is on screen.
 * @property {((text: string) => Promise<void>) | undefined} prompt
 * @property {(text: string, why: string) => void} handBack
 */

/** pi takes the word after an extension's switch as its value, and drops it. @param {Needs} needs @param {string} flag */
export async function recoverPrompt({ interactive, shown, prompt, handBack }, flag) {
  const words = process.argv.slice(2);
  const { unknownFlags, messages, fileArgs } = agent.parseArgs(words);
  const text = unknownFlags.get(flag);
  if (typeof text !== "string" || !words.includes(`--${flag}`)) return;
  const advice = `pi drops a prompt that follows --${flag}. Put the prompt first: pi "PROMPT" --${flag}`;
  if (!interactive) {
    writeSync(2, `${advice}\n`);
    process.exit(2);
  }
  await shown;
  if (messages.length || fileArgs.length || !prompt) handBack(text, advice);
  else prompt(text).catch((error) => handBack(text, error.message));
}
