// The ways in which other extensions start agents from this process.
/** @import { AgentSession } from "@earendil-works/pi-coding-agent" */
import { ChildProcess } from "node:child_process";
import { basename } from "node:path";
import { agent } from "./modules.js";
import { wrap } from "./patch.js";

/** Programs whose first argument is another program. */
const RUNNERS = /^(node(js)?|bunx?|npx|env|nohup|nice)(\.exe)?$/;

/**
 * Tell `listener` of every session in this process as it is prompted. Returns a function that
 * stops this.
 * @param {(session: AgentSession) => void} listener
 */
export function onPrompted(listener) {
  return wrap(
    agent.AgentSession.prototype,
    "prompt",
    /** @this {AgentSession} */ function (prompt, ...args) {
      listener(this);
      return prompt(...args);
    },
  );
}

/**
 * Have every pi that is spawned for a task load these, even under `--no-extensions`. One that is
 * started through a shell, or synchronously, loads only what its settings name.
 * @param {string[]} folders
 */
export function loadInSpawned(folders) {
  return wrap(ChildProcess.prototype, "spawn", (spawn, options) => {
    /** @type {string[]} */
    const args = options.args ?? [];
    const isPi = (word = "") => basename(word) === "pi" || word === process.argv[1];
    const isRunner = args[0] === process.execPath || RUNNERS.test(basename(args[0] ?? ""));
    const program = isRunner && isPi(args[1]) ? 1 : isPi(args[0]) ? 0 : -1;
    const hasTask = args.some((word) => ["-p", "--print", "--mode"].includes(word));
    if (program < 0 || !hasTask) return spawn(options);
    const added = folders.flatMap((folder) => ["--extension", folder]);
    return spawn({ ...options, args: args.toSpliced(program + 1, 0, ...added) });
  });
}

/**
 * pi-subagents also runs agents in processes of its own, and limits them by what this registry
 * holds. If it changes, those agents are limited only where they load our extensions.
 * @param {string} sessionId @param {string} source @param {string[]} allowedTools
 */
export function limitSubagents(sessionId, source, allowedTools) {
  /** @type {Map<string, Map<symbol, object>>} */
  const registry = (Object(globalThis)[Symbol.for("pi-subagents.capability-ceiling.v1")] ??=
    new Map());
  const limits = registry.get(sessionId) ?? new Map();
  const token = Symbol(source);
  const ceiling = { version: 1, allowedTools, denyExtensions: false, sources: [source] };
  registry.set(sessionId, limits.set(token, { source, ceiling }));
  return () => {
    limits.delete(token);
    if (!limits.size && registry.get(sessionId) === limits) registry.delete(sessionId);
  };
}
