// Notices the results of the user's `!` commands. pi has no event for them.
/** @import { Hub } from "./hub.js" */

export class ShellWatch {
  /** The newest entry that has been looked at. @type {string | null} */
  seen = null;
  /** The old entry that the user is moving to. @type {string | undefined} */
  target;

  /** @param {Hub} hub */
  constructor(hub) {
    this.hub = hub;
    this.skip();
    // A move in the tree shows in the leaf before `session_tree` gets to us.
    hub.pi.on(
      "session_before_tree",
      ({ preparation }) => void (this.target = preparation.targetId),
    );
  }

  /** Treat all that is on the branch as old. */
  skip() {
    this.seen = this.hub.ctx.sessionManager.getLeafId();
    this.target = undefined;
  }

  check() {
    const { session } = this.hub;
    const manager = session?.sessionManager;
    if (!manager || manager.getLeafId() === this.seen) return;
    const found = [];
    let carried = session.isStreaming;
    let entry = manager.getLeafEntry();
    for (
      ;
      entry && entry.id !== this.seen;
      entry = entry.parentId ? manager.getEntry(entry.parentId) : undefined
    ) {
      if (
        this.target &&
        (entry.id === this.target || entry.id === manager.getEntry(this.target)?.parentId)
      )
        break;
      if (entry.type !== "message") continue;
      const { message } = entry;
      carried ||= message.role === "assistant";
      if (message.role !== "bashExecution") continue;
      const { command, exitCode, cancelled, excludeFromContext } = message;
      found.unshift({
        command,
        exit_code: exitCode ?? null,
        cancelled: !!cancelled,
        private: !!excludeFromContext,
        carried,
      });
    }
    // If the entry last seen is not an ancestor, the user has moved and nothing here is new.
    const grew = (entry?.id ?? null) === this.seen;
    this.seen = manager.getLeafId();
    for (const result of grew ? found : []) this.hub.emit("shell_finished", result);
  }
}
