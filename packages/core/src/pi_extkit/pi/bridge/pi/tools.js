// The tools of one session, and the last moment before one runs.
/** @import { AgentSession } from "@earendil-works/pi-coding-agent" */
import { canWrap, wrap } from "./patch.js";

/**
 * @typedef {{id: string, name: string, input: Record<string, unknown>, signal?: AbortSignal}} Call
 * @typedef {{input: Record<string, unknown>, signal?: AbortSignal, update?: (partial: any) => void}} Execution
 * @typedef {(run: (changes: Partial<Execution>) => Promise<any>, execution: Execution) => Promise<unknown>} Around
 */

/** What pi knows of the tool of a call. @param {Pick<AgentSession, "getAllTools">} tools @param {string} id @param {string} name */
export function describeCall(tools, id, name) {
  const tool = tools.getAllTools().find((one) => one.name === name);
  const builtin = tool?.sourceInfo.source === "builtin";
  return { id, name, builtin, read_only_hint: tool?.annotations?.readOnlyHint === true };
}

export class Tools {
  /** What goes closest around a call that the model itself has made. @type {(call: Call) => Around | undefined} */
  innermost = () => undefined;
  /** The objects that may be about to run each call that is being checked. @type {Map<string, any[]>} */
  #candidates = new Map();
  /** Outermost first. @type {Map<string, Around[]>} */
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
        const call = { id, name, input: request.args, signal: session.agent.signal };
        const reason = await refusal?.(call);
        const verdict =
          reason === undefined ? await handlers(request, ...rest) : { block: true, reason };
        const [parent] = rest;
        const around = !verdict?.block && !parent && this.innermost(call);
        if (around) this.intercept(id, around);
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
      wrap(tool, "execute", (execute, called, input, signal, update, ...rest) => {
        const pending = this.#arounds.get(called) ?? [];
        this.#arounds.delete(called);
        if (pending.length && this.#closed) throw new Error("The session has ended.");
        /** @param {number} index @param {Execution} now @returns {Promise<unknown>} */
        const from = (index, now) =>
          pending[index]?.((changes) => from(index + 1, { ...now, ...changes }), now) ??
          execute(called, now.input, now.signal, now.update, ...rest);
        return from(0, { input, signal, update });
      });
    }
    this.#arounds.set(id, [...(this.#arounds.get(id) ?? []), around]);
    return true;
  }

  /**
   * What the extensions make of more output of a call that has already returned. One of them may
   * be there to remove secrets.
   * @param {Call} call @param {string} text @returns {Promise<unknown>} The content of a result.
   */
  async review({ id: toolCallId, name: toolName, input }, text) {
    const content = [/** @type {const} */ ({ type: "text", text })];
    const result = { toolCallId, toolName, input, content, details: undefined, isError: false };
    const changed = await this.#session.extensionRunner.emitToolResult({
      type: "tool_result",
      ...result,
    });
    return changed?.content ?? content;
  }

  /** The wrappers stay on the tools, which pi drops with the session. */
  close() {
    this.#closed = true;
    this.#undo();
  }
}
