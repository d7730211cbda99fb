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

/**
 * A call that has been checked, and what has to go around it when it runs, outermost first.
 * `binding` says that it must not run without that.
 * @typedef {{id: string, name: string, tools: any[], arounds: Around[], binding: boolean}} Checked
 */

export class Tools {
  /** What goes closest around a call that the model itself has made. @type {(call: Call) => Around | undefined} */
  innermost = () => undefined;
  /**
   * Providers may repeat or omit ids, so a call is known by its arguments object, which pi passes
   * on from the check to the tool.
   * @type {WeakMap<object, Checked>}
   */
  #byInput = new WeakMap();
  /** The calls of this turn that have yet to run. @type {Set<Checked>} */
  #waiting = new Set();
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
    const unwrap = wrap(session, "_beforeToolCall", async (handlers, request, ...rest) => {
      const { id, name } = request.toolCall;
      // pi rebuilds its tools at any time, and a run keeps those that it was given.
      const known = [...(request.context?.tools ?? []), Object(session)._toolRegistry?.get(name)];
      const tools = known.filter((tool) => tool?.name === name);
      const checked = { id, name, tools, arounds: [], binding: false };
      const call = { id, name, input: request.args, signal: session.agent.signal };
      this.#byInput.set(Object(call.input), checked);
      const reason = await refusal?.(call);
      const verdict =
        reason === undefined ? await handlers(request, ...rest) : { block: true, reason };
      if (verdict?.block) return verdict;
      const [parent] = rest;
      const around = !parent && this.innermost(call);
      if (around) this.intercept(call.input, around, false);
      this.#waiting.add(checked);
      return verdict;
    });
    const unsubscribe = session.agent.subscribe(({ type }) => {
      if (type === "turn_end") this.#waiting.clear();
    });
    this.#undo = [unwrap, unsubscribe];
  }

  getAllTools() {
    return this.#session.getAllTools();
  }

  /**
   * Have a call that is being checked run through `around`, after every handler has seen it.
   * Without pi's private hook and registry this returns false, and the call has to be blocked.
   * @param {object} input The call's arguments. @param {Around} around
   */
  intercept(input, around, binding = true) {
    const checked = this.#byInput.get(input);
    if (!checked?.tools.length || !(Object(this.#session)._toolRegistry instanceof Map))
      return false;
    if (!checked.tools.every((tool) => canWrap(tool, "execute"))) return false;
    for (const tool of checked.tools) this.#wrap(tool);
    checked.arounds.push(around);
    checked.binding ||= binding;
    return true;
  }

  /** @param {any} tool */
  #wrap(tool) {
    if (this.#wrapped.has(tool)) return;
    this.#wrapped.add(tool);
    wrap(tool, "execute", (execute, id, input, signal, update, ...rest) => {
      const arounds = this.#take(tool.name, id, input)?.arounds ?? [];
      if (arounds.length && this.#closed) throw new Error("The session has ended.");
      /** @param {number} index @param {Execution} now @returns {Promise<unknown>} */
      const from = (index, now) =>
        arounds[index]?.((changes) => from(index + 1, { ...now, ...changes }), now) ??
        execute(id, now.input, now.signal, now.update, ...rest);
      return from(0, { input, signal, update });
    });
  }

  /**
   * Find the check of the call that is about to run. Another extension may have copied its
   * arguments on the way, and then only an id that no other call has can identify it.
   * @param {string} name @param {string} id @param {object} input
   */
  #take(name, id, input) {
    const waiting = [...this.#waiting].filter((one) => one.name === name);
    const alike = waiting.filter((one) => one.id === id);
    const checked = this.#byInput.get(input) ?? (alike.length === 1 ? alike[0] : undefined);
    if (!checked && waiting.some(({ binding }) => binding))
      throw new Error("This call cannot be told from the others of its reply. Make it alone.");
    if (checked) this.#waiting.delete(checked);
    return checked;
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
    for (const undo of this.#undo) undo();
  }
}
