// Runs a tool that is written in Python.
/** @import { AgentToolResult, AgentToolUpdateCallback } from "@earendil-works/pi-coding-agent" */
/** @import { Peer } from "./rpc/peer.js" */

/** @param {string} text @returns {AgentToolResult<undefined>} */
const result = (text) => ({ content: [{ type: "text", text }], details: undefined });

/**
 * @param {Peer} peer @param {string} name @param {Record<string, unknown>} input
 * @param {AbortSignal | undefined} signal @param {AgentToolUpdateCallback<undefined>} [update]
 */
export async function runTool(peer, name, input, signal, update) {
  const mayWrite = !peer.declaration.tools?.[name].read_only;
  const scope = {
    signal,
    mayWrite,
    progress: (/** @type {string} */ text) => update?.(result(text)),
  };
  const call = /** @type {const} */ ({ op: "tool", name, arguments: input });
  const answer = signal?.aborted ? undefined : await peer.ask(call, scope);
  if (answer && !answer.is_error) return { ...result(answer.text), terminate: answer.final };
  if (answer) throw new Error(answer.text);
  if (signal?.aborted) throw new Error("Operation aborted");
  if (peer.down) throw new Error(`${peer.name} has stopped: ${peer.down}.`);
  throw new Error(
    `The process of ${peer.name} ended during this call, which may have run in part.`,
  );
}
