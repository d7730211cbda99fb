// One Python process, and JSON lines to and from it.
/** @import { Message, Registration } from "./types.js" */
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { parse } from "node:path";

export const PROTOCOL = 1;

export class Transport {
  /** @type {(line: string) => void} */
  onLine = () => {};
  /** @type {(cause: string) => void} */
  onExit = () => {};
  alive = true;

  /** @param {Registration} registration @param {string} log */
  constructor({ python, userBase, logPrints }, log) {
    // -E does not cover every variable that moves Python's import path.
    const kept = Object.entries(process.env).filter(([name]) => !/^(PYTHON|__PYVENV)/.test(name));
    const env = { ...Object.fromEntries(kept), PYDANTIC_DISABLE_PLUGINS: "__all__" };
    const options = ["-E", "-P", "-X", "utf8", "-m", "pi_extkit.pi.worker"];
    this.child = spawn(python, [...options, log, logPrints ? log : ""], {
      cwd: parse(python).root,
      env: userBase ? { ...env, PYTHONUSERBASE: userBase } : env,
      windowsHide: true,
    });
    const { child } = this;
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
    child.stdin.on("error", () => {}); // The exit says more.
    child.stderr.on("data", (data) => (complaint = (complaint + data).slice(-2000)));
    let rest = ""; // `readline` would also end a line at U+2028.
    child.stdout.setEncoding("utf8").on("data", (/** @type {string} */ data) => {
      const lines = data.split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      for (const line of lines) {
        // Anything else was printed by the interpreter's start-up files.
        if (!this.alive || !line.startsWith('{"id":')) continue;
        complaint = "";
        this.onLine(line);
      }
    });
    // pi may exit whenever it likes. The deadline of an open call keeps it waiting.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) {
      /** @type {any} */ (handle).unref?.();
    }
  }

  /** @param {Message} message */
  write(message) {
    if (this.alive) this.child.stdin.write(`${JSON.stringify(message)}\n`);
  }

  stop() {
    this.alive = false;
    this.child.kill("SIGKILL");
    this.child.stdin.destroy();
  }
}
