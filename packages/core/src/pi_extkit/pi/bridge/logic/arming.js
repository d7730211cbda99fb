// What stays blocked when an extension cannot answer, by its declaration and its stored entries.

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

/** A key that is not needed for typing. */
export const CHORD = /^(?:.*(?:ctrl|alt|super)\+|f\d)/;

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
 * The built-in tools that may run although the extension has stopped. Nothing if all tools may.
 * @param {{guards: Guard[], checks_tools?: boolean}} declaration
 * @param {{stored: Record<string, any[]>, flags: readonly string[], listened: boolean, ran: boolean}} state
 */
export function allowedWithout({ guards, checks_tools }, { stored, flags, listened, ran }) {
  const armed = guards.filter((guard) => isArmed(guard, stored, flags));
  if (armed.length)
    return armed[0].read_only.filter((tool) => armed.every((one) => one.read_only.includes(tool)));
  if (guards.length) return undefined;
  // It checks tool calls and has not said which are safe, or when.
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
