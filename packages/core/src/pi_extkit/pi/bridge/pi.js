// pi's own modules. Only pi's loader can resolve them, so `entry.js` hands them over.

/** @type {typeof import("@earendil-works/pi-coding-agent")} */
export let agent;
/** @type {typeof import("@earendil-works/pi-tui")} */
export let tui;

/** @param {{agent: typeof agent, tui: typeof tui}} modules */
export function provide(modules) {
  ({ agent, tui } = modules);
}

/** The text of a message's content. @param {unknown} content @returns {string} */
export function textOf(content) {
  if (!Array.isArray(content)) return typeof content === "string" ? content : "";
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}

/** Make text safe to print on one line. @param {string} text */
export function inert(text) {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069]/gu, " ").toWellFormed();
}

/**
 * Wait for `promise`, but no longer than `ms`.
 * @param {number} ms @param {unknown} promise @returns {Promise<unknown>}
 */
export function within(ms, promise) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    Promise.allSettled([promise]).then(() => resolve(clearTimeout(timer)));
  });
}

/** The shell behind pi's `bash` tool. pi reports a bad setting itself. @param {{shellPath?: string}} settings */
export function shellPath(settings) {
  try {
    return agent.getShellConfig(agent.SettingsManager.inMemory(settings).getShellPath()).shell;
  } catch {
    return null;
  }
}
