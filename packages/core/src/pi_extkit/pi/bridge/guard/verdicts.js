// Puts tool calls to the extensions, and decides by their declarations when they cannot answer.
/** @import { Around, Call as ToolRequest, Tools } from "../pi/tools.js" */
/** @import { Peer, Scope } from "../rpc/peer.js" */
/** @import { Call, EventAnswer, ToolCall } from "../rpc/protocol.js" */
/** @import { Guard } from "./parts.js" */
import { textOf } from "../pi/text.js";
import { describeCall } from "../pi/tools.js";
import { CALL_TICKS } from "../rpc/calls.js";
import { event } from "../rpc/peer.js";
import { allowedWithout, entriesArmedBy, refusalWithout } from "./arming.js";

/**
 * @typedef {object} Step One extension's answer to a call.
 * @property {Peer} peer
 * @property {EventAnswer | null | undefined} answer
 * @property {number} saw How many rewrites had been made.
 */

/** An extension with a guard is asked last, so that it sees the arguments that will really run. @param {Peer} peer */
const isGuard = ({ declaration }) => declaration.guards.length > 0;
/** @param {Peer} a @param {Peer} b */
const guardsLast = (a, b) => Number(isGuard(a)) - Number(isGuard(b));

/** Add text to a result, and to its structured form, which is all that a script reads. @param {any} result @param {string} text */
function withRemark(result, text) {
  const { content, structuredContent: structured } = result;
  const forScripts = typeof structured?.output === "string" && {
    structuredContent: { ...structured, output: `${structured.output}\n${text}` },
  };
  return { ...result, ...forScripts, content: [...content, { type: "text", text }] };
}

export class Guards {
  #parts;

  /** @param {Guard} parts */
  constructor(parts) {
    this.#parts = parts;
    parts.pi.on("tool_call", async ({ toolCallId: id, toolName: name, input }, { signal }) => {
      const reason = await this.refusal({ id, name, input: Object(input), signal }, parts.tools);
      return reason === undefined ? undefined : { block: true, reason };
    });
  }

  /** The built-in tools that may run while `peer` is down. It is undefined if all may. @param {Peer} peer */
  allowed({ declaration, flags, view, started }) {
    const stored = this.#parts.branch.stored(declaration.entries);
    const listened = view.listen.includes("tool_call");
    return allowedWithout(declaration, { stored, flags, listened, ran: started });
  }

  /** The extension whose guard keeps a call from running a program that may write. @param {Scope} scope */
  against({ invited, mayWrite }) {
    const { roster, inheritance } = this.#parts;
    // A subagent's prompts and commands come from a model, not from the user.
    if (mayWrite || (invited && !inheritance.isChild)) return;
    const own = roster.peers.find((peer) => isGuard(peer) && this.allowed(peer));
    return own?.name ?? (inheritance.isChild ? inheritance.armedBy : undefined);
  }

  /** If a call that got no answer was the user's request for a guard, store it as armed. @param {Peer} peer @param {Call} call */
  lost(peer, call) {
    const { pi, refresh } = this.#parts;
    if (!isGuard(peer)) return;
    const settings = Object(pi.getSettings())[peer.name];
    for (const entry of entriesArmedBy(peer.declaration, settings, call)) {
      pi.appendEntry(...entry);
      refresh();
    }
  }

  /**
   * Run a call as the extensions want it, now that nobody else can change it.
   * @param {Step[]} steps @param {ToolCall} call
   * @param {Parameters<Around>[0]} run @param {Parameters<Around>[1]} execution
   */
  async #run(steps, call, run, { input, signal }) {
    /** @type {{peer: Peer, input: Record<string, unknown>, memo: string}[]} */
    const rewrites = [];
    /** @param {Peer} peer @param {"tool_call" | "tool_run"} name */
    const ask = async (peer, name) => {
      const verdict = await peer.ask(event(name, call), { input, signal, patience: CALL_TICKS });
      if (!verdict && !signal?.aborted)
        throw new Error(`${peer.name} could not check this call in time.`);
      return verdict?.answer;
    };
    for (let { peer, answer, saw } of steps.toSorted((a, b) => guardsLast(a.peer, b.peer))) {
      if (isGuard(peer) && answer?.op !== "intercept" && rewrites.length > saw)
        answer = await ask(peer, "tool_call");
      if (answer?.op === "intercept") answer = await ask(peer, "tool_run");
      if (signal?.aborted) throw new Error("Operation aborted");
      if (answer?.op === "block") throw new Error(answer.reason);
      if (answer?.op !== "rewrite") continue;
      rewrites.push({ peer, input, memo: answer.memo });
      input = { ...input, ...answer.arguments };
    }
    const outcome = await run({ input }).catch((error) =>
      error instanceof Error ? error : new Error(String(error)),
    );
    const thrown = outcome instanceof Error;
    const output = thrown ? outcome.message : textOf(outcome?.content);
    const remarks = [];
    for (const { peer, input, memo } of rewrites) {
      if (signal?.aborted || !peer.wants("tool_ran")) continue;
      const ran = event("tool_ran", { ...call, is_error: thrown || !!outcome?.isError, memo });
      const { answer } =
        (await peer.ask(ran, { input, output, signal, patience: CALL_TICKS })) ?? {};
      if (answer?.op === "remark") remarks.push(answer.text);
    }
    const text = remarks.join("\n");
    if (thrown) throw text ? new Error(`${output}\n${text}`, { cause: outcome }) : outcome;
    return text ? withRemark(outcome, text) : outcome;
  }

  /** Ask the extensions about a call, and resolve to why it must not run, if it must not. @param {ToolRequest} request @param {Tools} tools */
  async refusal({ id, name, input, signal }, tools) {
    const { roster, missing } = this.#parts;
    const closed = missing.some(({ without }) => without === "close");
    if (this.#parts.ending) return "The session has ended.";
    roster.wake();
    if (!roster.peers.some((peer) => peer.down || peer.wants("tool_call"))) return;
    const call = describeCall(tools, id, name);
    /** @type {Step[]} */
    const steps = [];
    let [rewritten, saw] = [input, 0];
    // An extension that begins to listen during another's dialog is asked too.
    const unasked = new Set(roster.peers.toSorted(guardsLast));
    for (let peer; (peer = [...unasked].find((one) => one.wants("tool_call")));) {
      unasked.delete(peer);
      const verdict = await peer.ask(event("tool_call", call), {
        input: isGuard(peer) ? rewritten : input,
        signal,
        patience: CALL_TICKS,
      });
      if (this.#parts.ending) return "The session has ended.";
      if (!verdict && !peer.down) return `${peer.name} could not check this call in time.`;
      const answer = verdict?.answer;
      if (answer?.op === "block") return answer.reason;
      steps.push({ peer, answer, saw });
      if (answer?.op === "rewrite")
        [rewritten, saw] = [{ ...rewritten, ...answer.arguments }, saw + 1];
    }
    for (const peer of roster.peers.filter((one) => one.down || (closed && isGuard(one)))) {
      const refusal = refusalWithout(peer.name, this.allowed(peer), call);
      if (refusal) return refusal;
    }
    if (
      steps.some(({ answer }) => answer) &&
      !tools.intercept(input, (...args) => this.#run(steps, call, ...args))
    )
      return "This pi cannot run the call as an extension requires. Upgrade pi-extkit.";
  }
}
