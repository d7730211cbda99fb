// Finds the process behind a shell command, and the timer of its timeout. pi hands out neither.
import { AsyncLocalStorage } from "node:async_hooks";
import { ChildProcess } from "node:child_process";
import { wrap } from "./patch.js";

/**
 * @typedef {object} Spawned It stays empty if the command runs elsewhere, or on Windows.
 * @property {ChildProcess} [child] The shell, which leads a session of its own.
 * @property {NodeJS.Timeout} [timer] Clearing it frees the command of its timeout.
 * @property {() => void} [onFound] It is called once both are filled in.
 */

export class Spawns {
  /** @type {AsyncLocalStorage<{command: string, timeout: number | null, found: Spawned}> | undefined} */
  #sought;

  /**
   * Call `start`, and fill in `found` once that has spawned a shell for `command`.
   * @template T @param {string} command @param {number | null} timeout In seconds.
   * @param {Spawned} found @param {() => T} start
   */
  watch(command, timeout, found, start) {
    return (this.#sought ??= listen()).run({ command, timeout, found }, start);
  }
}

/** The wrapper stays for the life of the process, as jobs do. */
function listen() {
  const sought = new AsyncLocalStorage();
  wrap(
    ChildProcess.prototype,
    "spawn",
    /** @this {ChildProcess} */ function (spawn, options) {
      const result = spawn(options);
      const { command, timeout, found } = sought.getStore() ?? {};
      // Other programs can be started on the way, such as by an extension that hears of progress.
      const isShell = command && options.detached && options.args?.at(-1)?.includes(command);
      if (!isShell || found.child || process.platform === "win32") return result;
      found.child = this;
      if (timeout) queueMicrotask(catchTimer(timeout * 1000, found));
      if (found.onFound) queueMicrotask(found.onFound);
      return result;
    },
  );
  return sought;
}

/** pi sets the timer straight after the spawn. Returns the function that ends the watch. @param {number} ms @param {Spawned} found */
function catchTimer(ms, found) {
  return wrap(globalThis, "setTimeout", (set, ...args) => {
    const timer = set(...args);
    if (args[1] <= ms && args[1] > ms - 1000) found.timer ??= timer;
    return timer;
  });
}
