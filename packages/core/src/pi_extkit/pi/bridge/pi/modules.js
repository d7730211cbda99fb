// pi's own modules. Only pi's loader can resolve them, so `entry.js` hands them over.
import { delimiter, join } from "node:path";

/** @type {typeof import("@earendil-works/pi-coding-agent")} */
export let agent;
/** @type {typeof import("@earendil-works/pi-tui")} */
export let tui;

/** @param {{agent: typeof agent, tui: typeof tui}} modules */
export function provide(modules) {
  ({ agent, tui } = modules);
}

/** The environment of pi's shell commands. Its PATH has the programs that pi has fetched. */
export function shellEnvironment() {
  const [bin, path = ""] = [join(agent.getAgentDir(), "bin"), process.env.PATH];
  return {
    ...process.env,
    PATH: path.split(delimiter).includes(bin) ? path : bin + delimiter + path,
  };
}

/** The shell behind pi's `bash` tool. pi reports a bad setting itself. @param {{shellPath?: string}} settings */
export function shellOf({ shellPath }) {
  try {
    const settings = agent.SettingsManager.inMemory({ shellPath });
    return agent.getShellConfig(settings.getShellPath()).shell;
  } catch {
    return null;
  }
}
