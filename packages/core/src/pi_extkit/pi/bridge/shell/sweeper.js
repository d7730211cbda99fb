// Talks to the sweeper, a small Python process that stops jobs with all of their children. It
// outlives pi by a moment, so it clears up even after `kill -9`. It starts when it is first needed.
/** @import { ChildProcess } from "node:child_process" */
import { spawn } from "node:child_process";
import { tmpdir } from "node:os";
import { parse } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { within } from "../rpc/time.js";

const PROGRAM = fileURLToPath(new URL("../../sweeper", import.meta.url));
/** The sweeper answers well within this time, unless something is wrong with it. */
const ANSWER_MS = 5000;

export class Sweeper {
  /** The interpreter that runs it. */
  python = "";
  /** @type {import("node:stream").Writable | undefined} */
  #orders;
  /** @type {Map<number, (value?: unknown) => void>} */
  #stopping = new Map();
  #lastKey = 0;

  /** Have a file or a folder removed once pi has ended. @param {string} path */
  remove(path) {
    this.#send("remove", path);
  }

  /** Have a shell and its children stopped once pi has ended. Returns a function that does it sooner. @param {ChildProcess} child */
  watch(child) {
    const key = ++this.#lastKey;
    this.#send("watch", key, child.pid);
    child.once("exit", () => this.#send("ended", key));
    /** @type {Promise<void> | undefined} */
    let gone;
    return () => (gone ??= this.#stop(key));
  }

  /** @param {number} key */
  async #stop(key) {
    const answered = new Promise((resolve) => this.#stopping.set(key, resolve));
    this.#send("stop", key);
    await within(ANSWER_MS, answered);
    this.#stopping.delete(key);
  }

  /** @param {unknown[]} order */
  #send(...order) {
    try {
      (this.#orders ??= this.#start()).write(`${JSON.stringify(order)}\n`);
    } catch {} // Without a sweeper, pi still kills a job's own process group.
  }

  #start() {
    const child = spawn(this.python, ["-E", "-S", PROGRAM, tmpdir()], {
      ...{ cwd: parse(PROGRAM).root, detached: true, windowsHide: true },
      stdio: ["pipe", "pipe", "ignore"],
    });
    const lost = () => {
      if (this.#orders === child.stdin) this.#orders = undefined;
      for (const resolve of this.#stopping.values()) resolve();
    };
    child.on("error", lost).on("exit", lost);
    child.stdin.on("error", () => {});
    createInterface(child.stdout).on("line", (key) => this.#stopping.get(Number(key))?.());
    for (const handle of [child, child.stdin, child.stdout]) Object(handle).unref?.();
    return child.stdin;
  }
}
