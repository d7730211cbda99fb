// Finds the process behind a shell command and the timer of its timeout, which pi does not hand out.
import { AsyncLocalStorage } from "node:async_hooks";
import { ChildProcess } from "node:child_process";
import { wrap } from "./patch.js";

/**
 * @typedef {object} Spawned It stays empty if the command runs elsewhere, or on Windows.
 * @property {ChildProcess} [child] The shell, which leads a session of its own.
 * @property {NodeJS.Timeout} [timer] Clearing it frees the command of its timeout.
 * @property {Promise<unknown>} [deciding] A timeout that falls due meanwhile waits for this, and
 *   counts only if `timer` is still set.
 * @property {() => void} [onFound] It is called once both are filled in.
 * @property {() => Promise<void>} [beforeKill] pi kills its shells at once when it gets a signal,
 *   as from a terminal that is closed. That kill waits for this.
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

/** The wrappers stay for the life of the process, as jobs do. */
function listen() {
  const sought = new AsyncLocalStorage();
  /** The shells that live, by the number that stands for their process group. @type {Map<number, Spawned>} */
  const groups = new Map();
  wrap(process, "kill", (kill, ...args) => {
    const first = args[1] === "SIGKILL" && groups.get(args[0])?.beforeKill?.();
    if (!first) return kill(...args);
    first.then(() => groups.has(args[0]) && kill(...args)).catch(() => {});
    return true;
  });
  wrap(
    ChildProcess.prototype,
    "spawn",
    /** @this {ChildProcess} */ function (spawn, options) {
      const result = spawn(options);
      const { command, timeout, found } = sought.getStore() ?? {};
      // Other programs can be started on the way, such as by an extension that hears of progress.
      const isShell = command && options.detached && options.args?.at(-1)?.includes(command);
      if (!isShell || found.child || !this.pid || process.platform === "win32") return result;
      found.child = this;
      const group = -this.pid;
      groups.set(group, found);
      this.once("exit", () => groups.delete(group));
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
    const [expire, delay] = args;
    if (found.timer || !(delay <= ms && delay > ms - 1000)) return set(...args);
    const due = () =>
      found.deciding ? found.deciding.then(() => found.timer && expire()) : expire();
    return (found.timer = set(due, delay));
  });
}
