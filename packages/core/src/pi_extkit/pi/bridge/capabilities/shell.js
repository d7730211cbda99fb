// Reports the results of the user's `!` commands.
/** @import { Session } from "../pi/session.js" */
/** @import { ShellFinished } from "../rpc/protocol.js" */
/** @import { Roster } from "../rpc/roster.js" */

/**
 * pi records a result at once if it rests, and otherwise as a run begins or ends. Returns a
 * function that reports those which have been recorded.
 * @param {{session: Pick<Session, "onAppended" | "streaming">, roster: Pick<Roster, "emit">, check(): void}} needs
 */
export function watchShell({ session, roster, check }) {
  /** @type {ShellFinished[]} */
  const recorded = [];
  session.onAppended((message) => {
    if (message.role === "assistant") for (const result of recorded) result.carried = true;
    if (message.role !== "bashExecution") return;
    const { command, exitCode = null, cancelled, excludeFromContext } = message;
    recorded.push({ command, exit_code: exitCode, cancelled, private: !!excludeFromContext });
    if (!session.streaming) queueMicrotask(check);
  });
  return () => {
    for (const result of recorded.splice(0))
      roster.emit("shell_finished", { ...result, carried: result.carried || session.streaming });
  };
}
