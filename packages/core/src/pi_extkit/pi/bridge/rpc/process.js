// One Python process, and JSON lines to and from it.
/** @import { Protocol, ToBridge, ToWorker } from "./protocol.js" */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join, parse } from "node:path";

/** @type {Protocol} */
export const PROTOCOL = 4;

/**
 * @typedef {object} Registration
 * @property {string} python
 * @property {string} bridge
 * @property {string} declaration
 * @property {string} folder
 * @property {string | null} [userBase]
 * @property {boolean} [logPrints]
 * @property {string} [advice] What to tell the user when its extensions stop.
 */

export class PythonProcess {
  /** @type {(message: ToBridge) => void} */
  onMessage = () => {};
  /** @type {(cause: string) => void} */
  onExit = () => {};
  alive = true;
  /** Whether Python has written a message yet, which shows that it has started. */
  heard = false;
  #child;

  /** @param {Registration} registration @param {string} log */
  constructor({ python, bridge, userBase, logPrints }, log) {
    // -E does not cover every variable that moves Python's import path.
    const kept = Object.entries(process.env).filter(([name]) => !/^(PYTHON|__PYVENV)/.test(name));
    const env = { ...Object.fromEntries(kept), PYDANTIC_DISABLE_PLUGINS: "__all__" };
    const options = ["-E", "-P", join(bridge, "../boot.py"), "pi_extkit.pi.worker"];
    const child = spawn(python, [...options, log, logPrints ? log : "", String(PROTOCOL)], {
      cwd: parse(python).root,
      env: userBase ? { ...env, PYTHONUSERBASE: userBase } : env,
      windowsHide: true,
    });
    this.#child = child;
    let complaint = "";
    /** @param {string} cause */
    const ended = (cause) => {
      if (!this.alive) return;
      this.stop();
      this.onExit(existsSync(python) ? cause : `${python} no longer exists`);
    };
    child.on("error", (error) => ended(error.message));
    child.on("close", (code, signal) => {
      const last = complaint.trim().split("\n").at(-1);
      ended(last || `Python ${signal ? `was killed by ${signal}` : `exited with code ${code}`}`);
    });
    child.stdin.on("error", () => {}); // The process's exit gives a better cause.
    child.stderr.on("data", (data) => (complaint = (complaint + data).slice(-2000)));
    let rest = ""; // `readline` would also end a line at U+2028.
    const receive = (/** @type {string} */ data) => {
      const lines = data.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) {
        // Anything else was printed by the interpreter's start-up files.
        if (!this.alive || !line.startsWith('{"type":')) continue;
        complaint = "";
        try {
          const message = JSON.parse(line);
          this.heard = true;
          this.onMessage(message);
        } catch (error) {
          ended(`Python's answer was unreadable (${error})`);
        }
      }
    };
    // Node runs ticks ahead of promises unless it is already among the promises. pi schedules its
    // frames in a tick, so this way a message's request leaves before the message is drawn.
    child.stdout.setEncoding("utf8").on("data", (data) => queueMicrotask(() => receive(data)));
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) Object(handle).unref?.();
  }

  /** Say whether this process keeps Node from exiting. @param {boolean} needed */
  keepAlive(needed) {
    if (needed) this.#child.ref();
    else this.#child.unref();
  }

  /** @param {ToWorker} message */
  write(message) {
    if (this.alive) this.#child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  stop() {
    this.alive = false;
    this.#child.kill("SIGKILL");
    this.#child.stdin.destroy();
    this.#child.unref();
  }
}
