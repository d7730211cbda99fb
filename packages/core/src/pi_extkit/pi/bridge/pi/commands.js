// What pi makes of a submitted line. pi has no list of its built-in commands, so they are known by shape.
/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */
import { existsSync } from "node:fs";

/**
 * `template` stands for skills too. Both become a message, but only pi can expand them.
 * @param {ExtensionAPI} pi @param {string} text
 * @returns {"message" | "template" | "extension" | "built-in" | "shell"}
 */
export function kindOf(pi, text) {
  if (text.startsWith("!")) return /^!!?\s*$/.test(text) ? "message" : "shell";
  const name = /^\/(\S+)/.exec(text)?.[1];
  const registered = name && pi.getCommands().find((command) => command.name === name);
  if (registered) return registered.source === "extension" ? "extension" : "template";
  // A word that is a folder and starts a sentence is no command.
  const [, word, more] = /^(\/[a-z][a-z-]*)(\s|$)/.exec(text) ?? [];
  return word && !(more && existsSync(word)) ? "built-in" : "message";
}

/** Return the kind of a line, as Python names it. @param {ExtensionAPI} pi @param {string} text */
export function plainKindOf(pi, text) {
  const kind = kindOf(pi, text.trim());
  return kind === "extension" || kind === "built-in" ? "command" : kind;
}

/** Whether joining other text to this would turn a command, even half typed, into words. @param {ExtensionAPI} pi @param {string} text */
export const standsAlone = (pi, text) =>
  /^\s*(?:[!！]|\/[^\s/]*$)/.test(text) || kindOf(pi, text.trim()) !== "message";

/** Whether this built-in command ends the session at once. @param {string} text */
export const endsSession = (text) => ["/new", "/clone", "/reload"].includes(text);

/** Whether an extension, a template or a skill has this name. pi numbers those that share one. @param {ExtensionAPI} pi @param {string} name */
export const isTaken = (pi, name) =>
  pi.getCommands().some((one) => one.name.replace(/:\d+$/, "") === name);
