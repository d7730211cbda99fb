// How the session runs and records the user's `!` commands.
/** @import { AgentSession, BashOperations } from "@earendil-works/pi-coding-agent" */
/** @import { Base } from "./parts.js" */
/** @import { Message } from "./session.js" */
import { agent } from "./modules.js";
import { wrap } from "./patch.js";

/** @typedef {Awaited<ReturnType<AgentSession["executeBash"]>>} BashResult */

export class SessionShell {
  #session;
  #parts;

  /** @param {AgentSession} session @param {Base} parts */
  constructor(session, parts) {
    this.#session = session;
    this.#parts = parts;
  }

  /**
   * Follow the results of `!` commands, for which pi has no event.
   * @param {(message: Message) => void} listener Gets every message as it is saved.
   */
  onAppended(listener) {
    const safe = this.#parts.safely(listener);
    const undo = wrap(this.#session.sessionManager, "appendMessage", (append, ...args) => {
      const id = append(...args);
      safe(args[0]);
      return id;
    });
    this.#parts.cleanup.defer(undo);
  }

  /** @type {AgentSession["recordBashResult"]} */
  record(...args) {
    this.#session.recordBashResult(...args);
  }

  /**
   * Put the results of `!` commands that wait for the run's end in the conversation, and return
   * whether there were any. Without the method, they go on waiting.
   */
  flush() {
    const session = Object(this.#session);
    if (!session.hasPendingBashMessages || !session._flushPendingBashMessages) return false;
    session._flushPendingBashMessages();
    return true;
  }

  /**
   * Go around the running of each `!` command, once every extension has had its say in where it
   * runs. `run` takes the backend, and whether its result is to be recorded.
   * @param {(run: (backend: BashOperations, wanted: () => boolean) => Promise<BashResult>, given: {backend: BashOperations, elsewhere: boolean, shellPath?: string, show(text: string): void}) => Promise<BashResult>} wrapper
   */
  around(wrapper) {
    const session = this.#session;
    const undo = wrap(session, "executeBash", (execute, command, show, options) => {
      const shellPath = session.settingsManager.getShellPath();
      const backend = options?.operations ?? agent.createLocalBashOperations({ shellPath });
      const given = { backend, shellPath, elsewhere: !!options?.operations, show };
      return wrapper((operations, wanted) => {
        const ours = { ...options, operations };
        const restore = wrap(session, "recordBashResult", (record, ...args) =>
          args[2] !== ours || wanted() ? record(...args) : undefined,
        );
        return execute(command, show, ours).finally(restore);
      }, given);
    });
    this.#parts.cleanup.defer(undo);
  }
}
