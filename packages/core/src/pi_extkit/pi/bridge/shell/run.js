// A shell command that can be left to run on: who stops it, and how it has ended.
import { textOf } from "../pi/text.js";

/** @typedef {{exitCode: number | null, problem: string}} Ending */

/** How a call of a shell tool has ended, from what it returned or threw. @param {any} result @returns {Ending} */
export function endingOf(result) {
  const failed = result instanceof Error || !!result?.isError;
  const text = result instanceof Error ? result.message : textOf(result?.content);
  const last = text.trimEnd().split("\n").at(-1) ?? "";
  const told = failed ? /^Command exited with code (\d+)$/.exec(last)?.[1] : 0;
  const code = result?.structuredContent?.exit_code ?? told;
  return code === undefined
    ? { exitCode: null, problem: last.slice(0, 500) || "It failed." }
    : { exitCode: Number(code), problem: "" };
}

export class Run {
  /** @type {"foreground" | "background"} */
  state = "foreground";
  /** @type {Ending | undefined} */
  ending;
  /** @type {"user" | "limit" | undefined} */
  stoppedBy;
  /** Its work is ours to race. Another extension may run the user's command all by itself. */
  started = false;
  #controller = new AbortController();
  /** @type {PromiseWithResolvers<string>} */
  #detached = Promise.withResolvers();

  /**
   * Start the work. Resolves to its value, or to the note that it was detached with. `signal`
   * stops it only until then.
   * @template T @param {AbortSignal | undefined} signal @param {(signal: AbortSignal) => Promise<T>} start
   * @returns {Promise<{value: T} | {note: string, work: Promise<T>}>}
   */
  async race(signal, start) {
    const cancel = () => this.state === "foreground" && this.#controller.abort(signal?.reason);
    if (signal?.aborted) cancel();
    signal?.addEventListener("abort", cancel);
    try {
      this.started = true;
      const work = start(this.#controller.signal);
      await Promise.race([work.catch(() => {}), this.#detached.promise]);
      if (this.state === "foreground") return { value: await work };
      return { note: await this.#detached.promise, work };
    } finally {
      signal?.removeEventListener("abort", cancel);
    }
  }

  /** Return whether it was still running in the foreground. @param {() => string} note */
  detach(note) {
    if (this.state !== "foreground" || this.#controller.signal.aborted) return false;
    this.state = "background";
    this.#detached.resolve(note());
    return true;
  }

  /** @param {"user" | "limit"} by */
  stop(by) {
    if (this.state !== "background" || this.ending) return;
    this.stoppedBy ??= by;
    this.#controller.abort();
  }
}
