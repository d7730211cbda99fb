// Command-line switches, which apply to the session that pi starts with, and the settings that
// give one to every new session.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Declaration } from "../rpc/protocol.js" */

/** The variable that holds `extension:flag` for each armed guard, so that a child pi starts with those. */
export const INHERITED = "PI_EXTKIT_INHERITED";

/**
 * Return the flags with which an extension starts in a session.
 * @param {ExtensionAPI} pi The extension's own, which knows its flags. @param {Declaration} declaration
 * @param {object} session
 * @param {ExtensionContext} session.ctx
 * @param {string} session.reason
 * @param {boolean} session.isMain It is the first session of its process.
 * @param {boolean} session.isChild Another agent has started it.
 * @param {Map<string, string[]>} untold The flags that each extension has not been told of. They
 *   outlast a session in which Python never started, so that `/reload` cannot open a guard.
 */
export function flagsFor(pi, declaration, { ctx, reason, isMain, isChild }, untold) {
  const { name, flags, flag_settings = {}, entries } = declaration;
  if (reason === "reload") return untold.get(name) ?? [];
  const inherited = isMain ? (process.env[INHERITED] ?? "").split(" ") : [];
  const isNew = () =>
    !ctx.sessionManager
      .getEntries()
      .some((one) => one.type === "message" || entries.includes(Object(one).customType));
  const found = Object.keys(flags).filter((flag) => {
    const given = pi.getFlag(flag) === true || inherited.includes(`${name}:${flag}`);
    if (given && reason === "startup") return true;
    const [setting, value] = flag_settings[flag] ?? [];
    return !!setting && !isChild && Object(pi.getSettings())[name]?.[setting] === value && isNew();
  });
  // Any later start is that of a subagent.
  if (reason !== "startup" || !untold.has(name)) untold.set(name, found);
  return found;
}
