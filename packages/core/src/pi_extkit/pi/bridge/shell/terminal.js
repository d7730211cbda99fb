// Runs the user's command on the terminal, while pi's screen steps aside.
/** @import { BashOperations } from "@earendil-works/pi-coding-agent" */
/** @import { Input } from "../input/parts.js" */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { agent, shellEnvironment } from "../pi/modules.js";

const RELAY = fileURLToPath(new URL("../../terminal", import.meta.url));

/**
 * Return a backend that runs commands on the terminal, or nothing where there are no pseudo-terminals.
 * @param {Input} parts
 * @param {string} python @param {string} [shellPath]
 * @param {() => string} [takeTyped] Returns the keys that followed a line that was typed just now.
 * @returns {BashOperations | undefined}
 */
export function terminalBackend({ screen, dialogs, drafts }, python, shellPath, takeTyped) {
  if (process.platform === "win32") return;
  return {
    async exec(command, cwd, { onData, signal }) {
      const { shell, args } = agent.getShellConfig(shellPath);
      // A line that had waited its turn must not take the keys of somebody who is typing a draft.
      if (signal && !takeTyped) await dialogs.untilPause(signal);
      const typedAhead = takeTyped?.() ?? "";
      const ignore = () => {}; // Until the relay has the terminal, Ctrl+C would end pi.
      process.on("SIGINT", ignore);
      const comeBack = screen.stepAside();
      try {
        const relay = spawn(python, ["-E", "-S", RELAY, shell, ...args, command], {
          ...{ cwd, signal, env: shellEnvironment() },
          stdio: ["inherit", "inherit", "inherit", "pipe", "pipe"],
        });
        relay.stdio[3]?.on("data", onData);
        const typed = /** @type {import("node:net").Socket} */ (relay.stdio[4]);
        let unread = "";
        typed
          .setEncoding("utf8")
          .on("error", () => {})
          .on("data", (text) => (unread += text));
        typed.end(typedAhead);
        const [exitCode] = await once(relay, "close");
        drafts.hide(unread);
        return { exitCode };
      } finally {
        if (!signal?.aborted) comeBack(); // Only the end of pi can abort it.
        process.off("SIGINT", ignore);
      }
    },
  };
}
