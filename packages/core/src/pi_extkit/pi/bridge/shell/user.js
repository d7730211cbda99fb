// The user's `!` commands: where they run, and when their results are heard.
/** @import { Session } from "../pi/session.js" */
/** @import { ShellFinished } from "../rpc/protocol.js" */
/** @import { Job } from "./job.js" */
/** @import { Shell } from "./parts.js" */
import { agent } from "../pi/modules.js";
import { detachableBackend } from "./detachable.js";
import { terminalBackend } from "./terminal.js";

export class UserShell {
  /** @type {ShellFinished[]} */
  #recorded = [];
  /** The commands and outputs of the jobs whose results have no card yet. @type {string[]} */
  #unshown = [];
  /** The extensions that want results heard at the next boundary. @type {Set<string>} */
  #sharing = new Set();
  /** The line that is about to run. @type {{job: Job, terminal?: {python: string, refusal: string, takeTyped?: () => string}} | undefined} */
  #next;
  #parts;

  /** @param {Shell} parts */
  constructor(parts) {
    this.#parts = parts;
    const { session, mode, jobs, activity, safely } = parts;
    activity.events.on("check", () => this.#report());
    activity.events.on("request", (carried) => this.#share(carried));
    // pi records a result at once if it rests, and otherwise as a run begins or ends.
    session.shell.onAppended((message) => {
      if (message.role === "assistant") for (const result of this.#recorded) result.carried = true;
      if (message.role !== "bashExecution") return;
      const { command, exitCode = null, cancelled, excludeFromContext } = message;
      this.#recorded.push({
        command,
        exit_code: exitCode,
        cancelled,
        private: !!excludeFromContext,
      });
      const job = this.#unshown.indexOf(command + message.output);
      if (job >= 0 && this.#unshown.splice(job, 1)) mode?.show(message);
      // Another extension may have supplied the result, which then has not passed `#execute`.
      else if (!session.streaming) this.#noteExit(exitCode);
      if (!session.streaming) queueMicrotask(safely(() => activity.check()));
    });
    if (!mode) return;
    mode.aroundShellLine((run, command, isPrivate, typed) =>
      jobs.follow(command, "user", isPrivate, (job) => this.#line(run, job, isPrivate, typed)),
    );
    session.shell.around((...args) => this.#execute(...args));
  }

  /** @param {string} name @param {boolean} atOnce */
  setShared(name, atOnce) {
    if (atOnce) this.#sharing.add(name);
    else this.#sharing.delete(name);
  }

  /** Put waiting results in the request that is about to be made, if they are wanted. @param {boolean} carried A message of ours goes in it. */
  #share(carried) {
    const { session, mode } = this.#parts;
    if ((carried || this.#sharing.size) && session.shell.flush()) mode?.settleShellCards();
  }

  /** Tell the extensions of the results that have been recorded. */
  #report() {
    const { session, roster } = this.#parts;
    for (const result of this.#recorded.splice(0))
      roster.emit("shell_finished", { ...result, carried: result.carried || session.streaming });
  }

  /**
   * Record the result of a command that has ended in the background.
   * @param {Job} job
   */
  record({ command, private: excludeFromContext, stopped, ending, output }) {
    const { content, truncated } = agent.truncateTail(output.tail(100_000));
    const result = {
      output: [content.trimEnd(), ending?.problem].filter(Boolean).join("\n"),
      exitCode: ending?.exitCode ?? undefined,
      cancelled: !!stopped,
      truncated,
      ...(output.saved ? { fullOutputPath: output.path } : { fullOutputError: output.problem }),
    };
    this.#unshown.push(command + result.output);
    this.#parts.session.shell.record(command, result, { excludeFromContext });
  }

  /** @param {number | null | undefined} code */
  #noteExit(code) {
    if (code) this.#parts.foreground.failure = `it exited with code ${code}`;
  }

  /** @param {() => Promise<void>} run @param {Job} job @param {boolean} isPrivate @param {boolean} typed */
  async #line(run, job, isPrivate, typed) {
    const { roster, channel, drafts } = this.#parts;
    this.#parts.foreground.failure = "";
    this.#next = { job };
    if (!roster.wanting("shell_command").length) return run();
    // Keys wait until it is known whether they are for the editor or for the command.
    const { promise, resolve } = Promise.withResolvers();
    channel.hold(promise, false);
    const line = { command: job.command, private: isPrivate };
    const { peer, answer } = (await roster.decide("shell_command", line)) ?? {};
    const onTerminal = peer && answer?.op === "on_terminal";
    let holding = onTerminal && typed;
    const takeTyped = () => {
      const keys = holding ? channel.takeTypedAhead() : "";
      holding = false;
      setImmediate(resolve);
      return keys;
    };
    if (onTerminal) {
      const { python } = peer.worker.registration;
      this.#next = {
        job,
        terminal: { python, ...answer, takeTyped: typed ? takeTyped : undefined },
      };
    }
    if (!holding) setImmediate(resolve);
    try {
      await run();
    } finally {
      drafts.hide(takeTyped()); // If the command did not run, these keys may be its password.
    }
  }

  /** @type {Parameters<Session["shell"]["around"]>[0]} */
  async #execute(run, { backend, elsewhere, shellPath, show }) {
    const { jobs, roster, safely, lasting } = this.#parts;
    const { job, terminal } = this.#next ?? {};
    this.#next = undefined;
    if (!job) return run(backend, () => true);
    let detached = false;
    const leave = () => {
      detached = true;
      show(`\n${job.remark}`);
    };
    const usual = jobs.wanted ? detachableBackend(job, lasting.spawns, backend, leave) : backend;
    const chosen = terminal
      ? !elsewhere && terminalBackend(this.#parts, terminal.python, shellPath, terminal.takeTyped)
      : usual;
    if (!chosen) throw new Error(terminal?.refusal);
    const result = await run(chosen, () => !detached);
    const { exitCode: exit_code, cancelled, output } = result;
    if (cancelled) this.#parts.foreground.failure = "it was cancelled";
    this.#noteExit(exit_code);
    if (exit_code) {
      const failed = { command: job.command, exit_code, tail: output.slice(-2000) };
      safely(() => roster.emit("shell_failed", failed))();
    }
    return result;
  }
}
