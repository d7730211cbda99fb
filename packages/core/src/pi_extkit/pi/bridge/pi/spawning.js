// The moment at which pi's `bash` tool starts its shell.
/** @import { ChildProcess } from "node:child_process" */
import processes from "node:child_process";
import { syncBuiltinESMExports } from "node:module";
import { isDeepStrictEqual } from "node:util";
import { wrap } from "./patch.js";

/** @typedef {{shell: string, script: string, cwd: string, env: NodeJS.ProcessEnv}} ShellStart */

const AS_PI = { detached: true, stdio: ["ignore", "pipe", "pipe"], windowsHide: true };

/** Start a program as pi starts a shell, with one more pipe. @param {string[]} command */
export const startLikeShell = ([program, ...words]) =>
  processes.spawn(program, words, {
    ...AS_PI,
    cwd: "/",
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });

/**
 * Let `supply` give pi a running process for a shell that it wants. Returns a function that ends
 * it. A shell that is started in any other way, or with any other options, just starts.
 * @param {(start: ShellStart) => ChildProcess | undefined} supply
 */
export function onShellStart(supply) {
  const undo = wrap(processes, "spawn", (spawn, ...args) => {
    const [shell, words, options] = args;
    const { cwd, env, ...rest } = Object(options);
    const usual = words?.length === 2 && words[0] === "-c" && isDeepStrictEqual(rest, AS_PI);
    const child =
      usual && typeof cwd === "string" && env && supply({ shell, script: words[1], cwd, env });
    if (!child) return spawn(...args);
    process.nextTick(() => child.emit("spawn"));
    return child;
  });
  syncBuiltinESMExports();
  return () => {
    undo();
    syncBuiltinESMExports();
  };
}
