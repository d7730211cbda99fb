// Runs a program for an extension. pi's own `exec` gives it no input, and leaves its children.
// This is not done in Python, because the program must also be stopped when Python has crashed.
/** @import { Execute, ProgramResult } from "../rpc/protocol.js" */
import { spawn } from "node:child_process";
import { shellEnvironment } from "../pi/modules.js";

const OUTPUT_MB = 16;
/** How long a program has to clean up after it is told to stop. */
const GRACE_MS = 500;
/** How long its output may stay open after its exit, as it does if it has left a daemon. */
const DRAIN_MS = 100;

/** @param {string} problem @returns {ProgramResult} */
export const notRun = (problem) => ({ exit_code: null, stdout: "", stderr: "", problem });

/** @param {Execute} errand @param {AbortSignal} signal @returns {Promise<ProgramResult>} */
export async function execute(errand, signal) {
  if (signal.aborted) return notRun("it was cancelled");
  try {
    return await run(errand, signal);
  } catch (error) {
    const { code, message } = Object(error);
    return notRun(`cannot run ${errand.command[0]} in ${errand.cwd} (${code ?? message})`);
  }
}

/** @param {Execute} errand @param {AbortSignal} signal @returns {Promise<ProgramResult>} */
async function run({ command: [program, ...words], cwd, input, timeout }, signal) {
  // In a session of its own, the program cannot reach the terminal, and can be stopped with its children.
  const detached = process.platform !== "win32";
  const child = spawn(program, words, {
    cwd,
    env: shellEnvironment(),
    detached,
    windowsHide: true,
  });
  /** @type {PromiseWithResolvers<void>} */
  const { promise: ended, resolve, reject } = Promise.withResolvers();
  child.on("error", reject).on("close", () => resolve());
  child.on("exit", () => setTimeout(() => setImmediate(resolve), DRAIN_MS).unref());
  if (!child.pid) await ended;

  /** @param {NodeJS.Signals} how */
  function kill(how) {
    try {
      process.kill((detached ? -1 : 1) * Number(child.pid), how);
    } catch {} // The program has already ended.
  }
  let problem = "";
  /** @param {string} why */
  function stop(why) {
    if (problem) return;
    problem = why;
    kill("SIGTERM");
    setTimeout(kill, GRACE_MS, "SIGKILL").unref();
  }

  let size = 0;
  const [stdout, stderr] = [child.stdout, child.stderr].map((stream) => {
    /** @type {Buffer[]} */
    const chunks = [];
    stream.on("data", (/** @type {Buffer} */ chunk) => {
      if ((size += chunk.length) <= OUTPUT_MB * 2 ** 20) chunks.push(chunk);
      else stop(`it printed more than ${OUTPUT_MB} MB`);
    });
    return chunks;
  });
  child.stdin.on("error", () => {}).end(input); // The program may exit without reading it.
  const timer = setTimeout(stop, timeout * 1000, `it ran for ${timeout} s`);
  const cancel = () => stop("it was cancelled");
  signal.addEventListener("abort", cancel);
  try {
    await ended;
  } finally {
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
    for (const stream of child.stdio) stream?.destroy();
  }
  if (child.signalCode) problem ||= `it was killed by ${child.signalCode}`;
  return {
    exit_code: problem ? null : child.exitCode,
    stdout: Buffer.concat(stdout).toString(),
    stderr: Buffer.concat(stderr).toString(),
    problem,
  };
}
