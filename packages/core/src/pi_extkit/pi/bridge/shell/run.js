// A shell command that can be left to run on: who stops it, and how it has ended.
/** @import { ShellJob } from "../rpc/protocol.js" */
import { textOf } from "../pi/text.js";

/** @typedef {{exitCode: number | null, problem: string}} Ending */

/** Tell how a call of a shell tool has ended, from what it returned or threw. @param {any} result @returns {Ending} */
export function endingOf(result) {
  const failed = result instanceof Error || !!result?.isError;
  const text = result instanceof Error ? result.message : textOf(result?.content);
  const last = text.trimEnd().split("\n").at(-1) ?? "";
  const told = failed ? /^Command exited with code (\d+)$/.exec(last)?.[1] : 0;
  const code = result?.structuredContent?.exit_code ?? told;
  return code === undefined
    ? { exitCode: null, problem: last.slice(0, 500) }
    : { exitCode: Number(code), problem: "" };
}

export class Run {
  /** @type {"foreground" | "background"} */
  state = "foreground";
  /** @type {Ending | undefined} */
  ending;
  /** This is set once it is told to stop. `done` resolves when its processes have gone. @type {{by: ShellJob["stopped_by"], reason: string, done: Promise<void>} | undefined} */
  stopped;
  /** This stays false if another extension runs the user's command all by itself. */
  started = false;
  /** Stops its processes gently, if they are known. An abort follows, which kills what it can. */
  halt = async () => {};
  #controller = new AbortController();
  /** @type {PromiseWithResolvers<void>} */
  #detached = Promise.withResolvers();

  /**
   * Start the work, and resolve to its value. If the run is detached first, resolve to the work
   * that goes on, which `signal` then no longer stops.
   * @template T @param {AbortSignal | undefined} signal @param {(signal: AbortSignal) => Promise<T>} start
   * @returns {Promise<{value: T} | {work: Promise<T>}>}
   */
  async race(signal, start) {
    const cancel = () => this.state === "foreground" && this.#controller.abort(signal?.reason);
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    try {
      this.started = true;
      const work = start(this.#controller.signal);
      await Promise.race([work.catch(() => {}), this.#detached.promise]);
      return this.state === "foreground" ? { value: await work } : { work };
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Move it to the background, and return whether it was still running in the foreground. */
  detach() {
    if (this.state !== "foreground" || this.#controller.signal.aborted) return false;
    this.state = "background";
    this.#detached.resolve();
    return true;
  }

  /** @param {ShellJob["stopped_by"]} by */
  stop(by, reason = "") {
    if (this.state !== "background" || this.ending) return;
    this.stopped ??= { by, reason, done: this.halt().then(() => this.#controller.abort()) };
  }
}
