// The tools of one session, and the last moment before one runs.
/** @import { AgentSession } from "@earendil-works/pi-coding-agent" */
import { canWrap, wrap } from "./patch.js";

/**
 * @typedef {{id: string, name: string, input: Record<string, unknown>, signal?: AbortSignal}} Call
 * @typedef {(run: (input: unknown) => Promise<any>, input: Record<string, unknown>, signal?: AbortSignal) => Promise<unknown>} Around
 */

export class Tools {
  /** The objects that may be about to run each call that is being checked. @type {Map<string, any[]>} */
  #candidates = new Map();
  /** @type {Map<string, Around>} */
  #arounds = new Map();
  /** @type {WeakSet<object>} */
  #wrapped = new WeakSet();
  #closed = false;
  #undo;
  #session;

  /**
   * @param {AgentSession} session
   * @param {(call: Call) => Promise<string | undefined>} [refusal] For a session whose events we do not get.
   */
  constructor(session, refusal) {
    this.#session = session;
    this.checkable = canWrap(session, "_beforeToolCall");
    this.#undo = wrap(session, "_beforeToolCall", async (handlers, request, ...rest) => {
      const { id, name } = request.toolCall;
      // pi rebuilds its tools at any time, and a run keeps those that it was given.
      const tools = [...(request.context?.tools ?? []), Object(session)._toolRegistry?.get(name)];
      this.#candidates.set(
        id,
        tools.filter((tool) => tool?.name === name),
      );
      try {
        const reason = await refusal?.({
          id,
          name,
          input: request.args,
          signal: session.agent.signal,
        });
        const verdict =
          reason === undefined ? await handlers(request, ...rest) : { block: true, reason };
        if (verdict?.block) this.#arounds.delete(id);
        return verdict;
      } finally {
        this.#candidates.delete(id);
      }
    });
  }

  getAllTools() {
    return this.#session.getAllTools();
  }

  /**
   * Have a call that is being checked run through `around`, after every handler has seen it.
   * Without pi's private hook and registry this returns false, and the call has to be blocked.
   * @param {string} id @param {Around} around
   */
  intercept(id, around) {
    const tools = this.#candidates.get(id) ?? [];
    const known = Object(this.#session)._toolRegistry instanceof Map;
    if (!known || !tools.length || !tools.every((tool) => canWrap(tool, "execute"))) return false;
    for (const tool of tools.filter((one) => !this.#wrapped.has(one))) {
      this.#wrapped.add(tool);
      wrap(tool, "execute", (execute, called, input, signal, ...rest) => {
        const pending = this.#arounds.get(called);
        this.#arounds.delete(called);
        if (!pending) return execute(called, input, signal, ...rest);
        if (this.#closed) throw new Error("The session has ended.");
        return pending((changed) => execute(called, changed, signal, ...rest), input, signal);
      });
    }
    this.#arounds.set(id, around);
    return true;
  }

  /** The wrappers stay on the tools, which pi drops with the session. */
  close() {
    this.#closed = true;
    this.#undo();
  }
}
