// The table of seams: everything that the bridge uses although pi does not promise it.
//
// Each is checked as the bridge loads, and `doctor` reports the result. A test takes each away in
// turn, and another finds any private member in this folder that has no row here.
import { ChildProcess } from "node:child_process";
import { agent, tui } from "./modules.js";
import { canWrap } from "./patch.js";

/**
 * @typedef {object} Seam
 * @property {string} name
 * @property {string} buys
 * @property {(found: {session: any}) => unknown} [detect] Whether pi has it. A seam
 *   that leaves no trace to look for has none, and only our tests can notice that it has gone.
 * @property {"stop" | "close" | "go on"} without With "stop", no extension starts, because typed
 *   text could be lost or doubled. With "close", an armed guard lets only tools that read run,
 *   as it also does after a stop.
 */

/** Whether `object` has all of these members. @param {any} object @param {string[]} names */
const has = (object, ...names) => !!object && names.every((name) => name in object);
/** Whether the source of a function or a class holds these texts. @param {unknown} code @param {string[]} texts */
const mentions = (code, ...texts) => texts.every((text) => String(code).includes(text));
/** @param {string} name */
const members = (name) => (Object(agent)[name] ?? Object(tui)[name])?.prototype;

/** @type {Seam[]} */
export const SEAMS = [
  {
    name: "the running session",
    buys: "receipts for messages, and stops that leave other extensions' messages alone",
    detect: ({ session }) =>
      has(session, "prompt", "abort", "subscribe", "getSteeringMessages", "_promptPreflightCount"),
    without: "stop",
  },
  {
    name: "the tool boundary",
    buys: "messages that join the request after a tool",
    detect: ({ session }) => session?.agent?.prepareNextTurnWithContext,
    without: "stop",
  },
  {
    name: "the agent's queues",
    buys: "taking back only the messages that the model has not got",
    detect: ({ session }) => session?.agent?.steeringQueue?.messages && session.agent.followUpQueue,
    without: "stop",
  },
  {
    name: "the expansion of prompts",
    buys: "templates and skills that wait like messages",
    detect: ({ session }) => has(session, "_preparePrompt", "_runInputHandlers"),
    without: "stop",
  },
  {
    name: "the focus",
    buys: "every key that an extension binds",
    detect: () => has(members("TuiMainScreen"), "getFocusedComponent", "setFocus", "start", "stop"),
    without: "stop",
  },
  {
    name: "the running of tools",
    buys: "confined and background commands of the model's",
    detect: ({ session }) => has(session, "_beforeToolCall", "_toolRegistry"),
    without: "close",
  },
  {
    name: "the starting of agents",
    buys: "guards that cover subagents",
    detect: () =>
      canWrap(members("AgentSession"), "prompt") && canWrap(ChildProcess.prototype, "spawn"),
    without: "close",
  },
  {
    name: "the starting of commands",
    buys: "jobs that stop gently with all of their children, and are free of the model's timeout",
    detect: () =>
      canWrap(ChildProcess.prototype, "spawn") &&
      canWrap(globalThis, "setTimeout") &&
      canWrap(process, "kill"),
    without: "go on",
  },
  {
    name: "the interactive mode",
    buys: "commands that wait their turn, and `!` lines in the background or on the terminal",
    detect: () =>
      has(members("InteractiveMode"), "setExtensionStatus", "setupEditorSubmitHandler") &&
      has(members("InteractiveMode"), "handleBashCommand", "addMessageToChat") &&
      has(members("InteractiveMode"), "showError", "showWarning", "showExtensionError"),
    without: "go on",
  },
  {
    name: "the record of shell commands",
    buys: "reactions to a `!` command",
    detect: ({ session }) =>
      has(session, "executeBash", "recordBashResult") &&
      mentions(session.recordBashResult, "appendMessage"),
    without: "go on",
  },
  {
    name: "the waiting shell results",
    buys: "the output of a `!` command at the next tool boundary",
    detect: ({ session }) =>
      has(session, "hasPendingBashMessages", "_flushPendingBashMessages") &&
      mentions(members("InteractiveMode")?.flushPendingBashComponents, "pendingBashComponents"),
    without: "go on",
  },
  {
    name: "the editor's actions",
    buys: "messages for later, and taking messages back",
    detect: () =>
      mentions(agent.CustomEditor, "actionHandlers", "onEscape") &&
      has(members("Editor"), "isOnFirstVisualLine"),
    without: "go on",
  },
  {
    name: "the state of the screen",
    buys: "a prompt echo of keys that have waited, and text that returns after an external editor",
    detect: () => mentions(members("TuiMainScreen")?.requestImmediateRender, "stopped"),
    without: "go on",
  },
  {
    name: "the cards of tools",
    buys: "an interruption that does not look like a failure",
    detect: () => mentions(agent.ToolExecutionComponent, "toolCallId", "updateResult"),
    without: "go on",
  },
  {
    name: "the words for a stopped tool",
    buys: "an interruption that does not read like a failure to the model",
    detect: () => mentions(agent.createReadToolDefinition, "Operation aborted"),
    without: "go on",
  },
  {
    name: "the words for a resized image",
    buys: "the framing of a waiting message that holds a large image",
    detect: () => mentions(agent.formatDimensionNote, "[Image"),
    without: "go on",
  },
  {
    name: "the names of pi's commands",
    buys: "keys that reach the session that a command opens",
    detect: () => mentions(agent.InteractiveMode, '"/new"', '"/clone"', '"/reload"', '"/compact"'),
    without: "go on",
  },
  {
    name: "the words for an exit code and for a stopped script",
    buys: "the exit code of a job whose tool gives no structured result, and a quiet stop of codemode",
    without: "go on",
  },
  {
    name: "the stored form of OpenAI's phase",
    buys: "the phase of a reply that was cut short",
    without: "go on",
  },
  {
    name: "the words for an unknown package",
    buys: "`doctor` and `install -l` in a project that pi trusts",
    without: "go on",
  },
  {
    name: "the limits of pi-subagents",
    buys: "guards that cover the agents that it starts without our extensions",
    without: "go on",
  },
];

/** @param {unknown} session The running `AgentSession`, if it was found. */
export const missingSeams = (session) =>
  SEAMS.filter(({ detect }) => detect && !detect({ session }));

/** @param {Seam[]} missing */
export function describeMissing(missing) {
  const losses = missing.map(({ name, buys }) => `${name}, which gives ${buys}`);
  return `pi ${agent.VERSION} has changed ${losses.join("; and ")}. Upgrade pi-extkit`;
}

/** Why this Node cannot run the bridge, if it cannot. pi's standalone binary runs on Bun. */
export function oldNode() {
  const { node, bun } = process.versions;
  if (!bun && parseInt(node) < 26) return `pi runs on Node ${node}. Install Node 26 or newer`;
}
