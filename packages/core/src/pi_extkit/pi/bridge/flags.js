// Command-line switches, which apply to the session that pi starts with.
/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Hub } from "./hub.js" */
/** @import { Declaration } from "./types.js" */
import { writeSync } from "node:fs";
import { agent } from "./pi.js";

/**
 * The flags that each extension has not been told of. They outlast a session in which Python
 * never started, so that `/reload` cannot open a guard. @type {Map<string, string[]>}
 */
const untold = new Map();

/** @param {ExtensionAPI} pi @param {Hub} hub @param {Declaration} declaration */
export function flagsFor(pi, hub, { name, flags }) {
  if (hub.reason !== "startup") return (hub.reason === "reload" && untold.get(name)) || [];
  const given = Object.keys(flags).filter((flag) => pi.getFlag(flag) === true);
  for (const flag of given) recoverPrompt(hub, flag);
  untold.set(name, given);
  return given;
}

/** pi takes the word after an extension's switch as its value, and drops it. @param {Hub} hub @param {string} flag */
function recoverPrompt(hub, flag) {
  const words = process.argv.slice(2);
  const { unknownFlags, messages, fileArgs } = agent.parseArgs(words);
  const prompt = unknownFlags.get(flag);
  if (typeof prompt !== "string" || !words.includes(`--${flag}`)) return;
  const advice = `pi drops a prompt that follows --${flag}. Put the prompt first: pi "PROMPT" --${flag}`;
  if (hub.ctx.mode !== "tui") {
    writeSync(2, `${advice}\n`);
    process.exit(2);
  }
  /** @param {string} why */
  const handBack = (why) => {
    hub.returnText(prompt);
    hub.notify(why, "warning");
  };
  hub.whenPainted.push(() => {
    if (messages.length || fileArgs.length || !hub.session) handBack(advice);
    else hub.session.prompt(prompt).catch(hub.safely((error) => handBack(error.message)));
  });
}
