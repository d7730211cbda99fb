// What stays blocked when an extension cannot answer, by its declaration and its stored entries.
import { CHORD } from "../pi/editor.js";

/**
 * @typedef {object} Guard
 * @property {string} kind
 * @property {number} version
 * @property {string} field
 * @property {boolean} armed_when
 * @property {string | null} flag
 * @property {string[]} read_only
 * @property {{key?: string | null, key_setting?: string | null, commands?: string[], label?: string | null}} [switch]
 */

/**
 * An unreadable entry can arm a guard, never disarm it.
 * @param {Guard} guard @param {Record<string, any[]>} stored @param {readonly string[]} flags
 */
export function isArmed({ kind, version, field, armed_when, flag }, stored, flags) {
  if (flag && flags.includes(flag)) return true;
  const decisive = stored[kind]?.findLast(
    (data) =>
      data?.[field] === armed_when || (data?.version === version && data[field] === !armed_when),
  );
  return decisive?.[field] === armed_when;
}

/**
 * The built-in tools that may run although the extension has stopped. It is undefined if all may.
 * @param {{guards: Guard[], checks_tools?: boolean}} declaration
 * @param {{stored: Record<string, any[]>, flags: readonly string[], listened: boolean, ran: boolean}} state
 */
export function allowedWithout({ guards, checks_tools }, { stored, flags, listened, ran }) {
  const armed = guards.filter((guard) => isArmed(guard, stored, flags));
  if (armed.length)
    return armed[0].read_only.filter((tool) => armed.every((one) => one.read_only.includes(tool)));
  if (guards.length) return undefined;
  // An extension that checks tool calls without a guard has not said which are safe, so none runs.
  const hasState = flags.length > 0 || Object.values(stored).some((list) => list.length);
  return listened || (!ran && checks_tools && hasState) ? [] : undefined;
}

/** The key that asks for the guard. @param {Guard} guard @param {any} settings The extension's. */
export function keyOfGuard({ switch: { key, key_setting } = {} }, settings) {
  const chosen = key_setting ? String(settings?.[key_setting]).toLowerCase() : "";
  return CHORD.test(chosen) ? chosen : key;
}

/** Whether this call was a request for the guard. @param {Guard} guard @param {any} settings @param {any} call */
export function asksFor(guard, settings, call) {
  const { commands = [], label } = guard.switch ?? {};
  if (call.op === "key") return call.trigger === keyOfGuard(guard, settings);
  if (call.op === "command") {
    const lines = [`/${call.name} ${call.arguments.trim()}`.trim(), `/${call.name} *`];
    return lines.some((line) => commands.includes(line));
  }
  return call.name === "labelled_message" && call.data.labels.includes(label);
}

/**
 * Return the entries that arm the guards for which this call has asked.
 * @param {{guards: Guard[]}} declaration @param {any} settings @param {any} call
 * @returns {[kind: string, data: object][]}
 */
export const entriesArmedBy = ({ guards }, settings, call) =>
  guards
    .filter((guard) => asksFor(guard, settings, call))
    .map(({ kind, version, field, armed_when }) => [kind, { version, [field]: armed_when }]);

/**
 * Why a tool must not run while an extension cannot check it, if it must not.
 * @param {string} name The extension's name. @param {string[] | undefined} allowed
 * @param {{name: string, builtin: boolean}} call
 */
export function refusalWithout(name, allowed, call) {
  if (!allowed || (call.builtin && allowed.includes(call.name))) return;
  const rest = allowed.length ? "only tools that read" : "no tool";
  return `${name} is on but cannot check this call, so ${rest} can run.`;
}

/** The line that shows while a stopped extension blocks tools. @param {string} name @param {string[]} allowed */
export const stoppedLine = (name, allowed) =>
  `${name} has stopped; ${allowed.length ? "tools can only read" : "tools are blocked"}`;

/** The end of the notice that extensions have stopped. @param {(string[] | undefined)[]} allowed What each allows. */
export function blockedSentence(allowed) {
  const armed = allowed.filter((tools) => !!tools);
  const which = armed.every((tools) => tools.length) ? "Tools that can write" : "All tools";
  return armed.length ? ` ${which} stay blocked.` : "";
}
