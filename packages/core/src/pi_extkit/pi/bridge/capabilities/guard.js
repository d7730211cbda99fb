// Puts tool calls to the extensions, and decides by their declarations when they cannot answer.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Around, Call as ToolRequest, Tools } from "../pi/tools.js" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Call, Rewrite, ToolCall } from "../rpc/protocol.js" */
/** @import { Roster } from "../rpc/roster.js" */
import { allowedWithout, asksFor, keyOfGuard } from "../logic/arming.js";
import { CALL_TICKS } from "../logic/calls.js";
import { withNotes } from "../logic/results.js";
import { storedEntries } from "../pi/branch.js";
import { event } from "../rpc/peer.js";

/**
 * @typedef {object} Needs
 * @property {ExtensionAPI} pi
 * @property {ExtensionContext["sessionManager"]} manager
 * @property {Pick<Roster, "peers" | "wake">} roster
 * @property {Tools | undefined} tools
 * @property {() => void} armed
 */

export class Guards {
  /** @type {Record<string, unknown> | undefined} */
  #settings;
  #ended = false;
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    needs.pi.on("tool_call", async ({ toolCallId: id, toolName: name, input }, { signal }) => {
      const reason = await this.refusal({ id, name, input: Object(input), signal }, needs.tools);
      return reason === undefined ? undefined : { block: true, reason };
    });
  }

  /** The built-in tools that may run while `peer` is down. Nothing if all tools may. @param {Peer} peer */
  allowed({ declaration, flags, view, started }) {
    const stored = storedEntries(this.#needs.manager, declaration.entries);
    const listened = view.listen.includes("tool_call");
    return allowedWithout(declaration, { stored, flags, listened, ran: started });
  }

  /** The keys that ask for one of its guards. @param {Peer} peer */
  keysOf(peer) {
    return peer.declaration.guards.flatMap((one) => keyOfGuard(one, this.#settingsOf(peer)) ?? []);
  }

  /** If a call that got no answer was the user's request for a guard, store it as armed. @param {Peer} peer @param {Call} call */
  lost(peer, call) {
    for (const guard of peer.declaration.guards) {
      if (!asksFor(guard, this.#settingsOf(peer), call)) continue;
      const { kind, version, field, armed_when } = guard;
      this.#needs.pi.appendEntry(kind, { version, [field]: armed_when });
      this.#needs.armed();
    }
  }

  end() {
    this.#ended = true;
  }

  /** @param {Peer} peer */
  #settingsOf({ name }) {
    return (this.#settings ??= { ...this.#needs.pi.getSettings() })[name];
  }

  /**
   * Run a call as the extensions want it, now that nobody else can change it.
   * @param {(Peer | Rewrite)[]} steps @param {ToolCall} call
   * @param {Parameters<Around>[0]} run @param {Parameters<Around>[1]} execution
   */
  async #run(steps, call, run, { input, signal }) {
    const rewrites = [];
    for (const step of steps) {
      const verdict =
        "arguments" in step
          ? { answer: step }
          : await step.ask(event("tool_run", call), { input, signal, patience: CALL_TICKS });
      if (signal?.aborted) throw new Error("Operation aborted");
      if (!verdict) throw new Error(`${Object(step).name} could not check this call in time.`);
      const { answer } = verdict;
      if (answer?.op === "block") throw new Error(answer.reason);
      if (answer?.op !== "rewrite") continue;
      rewrites.push(answer);
      input = { ...input, ...answer.arguments };
    }
    return withNotes(
      () => run({ input }),
      rewrites,
      () => !!signal?.aborted,
    );
  }

  /** Why the call must not run. @param {ToolRequest} request @param {Tools | undefined} tools */
  async refusal({ id, name, input, signal }, tools) {
    const { pi, roster } = this.#needs;
    if (this.#ended) return "The session has ended.";
    roster.wake();
    if (!roster.peers.some((peer) => peer.down || peer.wants("tool_call"))) return;
    const tool = (tools ?? pi).getAllTools().find((one) => one.name === name);
    const builtin = tool?.sourceInfo.source === "builtin";
    const call = { id, name, builtin, read_only_hint: tool?.annotations?.readOnlyHint === true };
    /** @type {(Peer | Rewrite)[]} */
    const steps = [];
    // One that wants the call only after another's dialog still gets it.
    const unasked = new Set(roster.peers);
    for (let peer; (peer = [...unasked].find((one) => one.wants("tool_call")));) {
      unasked.delete(peer);
      const verdict = await peer.ask(event("tool_call", call), {
        input,
        signal,
        patience: CALL_TICKS,
      });
      if (this.#ended) return "The session has ended.";
      if (!verdict && !peer.down) return `${peer.name} could not check this call in time.`;
      const answer = verdict?.answer;
      if (answer?.op === "block") return answer.reason;
      if (answer) steps.push(answer.op === "rewrite" ? answer : peer);
    }
    for (const peer of roster.peers.filter(({ down }) => down)) {
      const allowed = this.allowed(peer);
      if (!allowed || (builtin && allowed.includes(name))) continue;
      const rest = allowed.length ? "only tools that read" : "no tool";
      return `${peer.name} is on but cannot check this call, so ${rest} can run.`;
    }
    if (steps.length && !tools?.intercept(id, (...args) => this.#run(steps, call, ...args)))
      return "This pi cannot run the call as an extension requires. Upgrade pi-extkit.";
  }
}
