// Puts tool calls to the extensions, and decides by their declarations when they cannot answer.
/** @import { ExtensionAPI, ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Call } from "../rpc/protocol.js" */
/** @import { Roster } from "../rpc/roster.js" */
import { allowedWithout, asksFor, keyOfGuard } from "../logic/arming.js";
import { CALL_TICKS } from "../logic/calls.js";
import { storedEntries } from "../pi/branch.js";
import { event } from "../rpc/peer.js";

/**
 * @typedef {object} Needs
 * @property {ExtensionAPI} pi
 * @property {ExtensionContext["sessionManager"]} manager
 * @property {Pick<Roster, "peers" | "wake">} roster
 * @property {() => void} armed
 */

export class Guards {
  /** @type {Map<string, {original: object, notes: string[]}>} */
  #rewritten = new Map();
  /** @type {Record<string, unknown> | undefined} */
  #settings;
  #ended = false;
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    const { pi } = needs;
    pi.on("tool_call", async (call, { signal }) => {
      const reason = await this.#refusal(call, signal);
      return reason === undefined ? undefined : { block: true, reason };
    });
    pi.on("tool_result", ({ toolCallId, input, isError, content, structuredContent }, ctx) => {
      const change = this.#rewritten.get(toolCallId);
      if (!change) return;
      this.#rewritten.delete(toolCallId);
      Object.assign(input, change.original);
      if (!isError || !change.notes.length || ctx.signal?.aborted) return;
      const note = /** @type {const} */ ({ type: "text", text: change.notes.join("\n") });
      return { content: [...content, note], structuredContent };
    });
    pi.on("agent_end", () => this.#rewritten.clear()); // Calls that another extension blocked.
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

  /** Why the call must not run. @param {ToolCallEvent} call @param {AbortSignal | undefined} signal */
  async #refusal({ toolCallId: id, toolName: name, input }, signal) {
    const { pi, roster } = this.#needs;
    roster.wake();
    if (!roster.peers.some((peer) => peer.down || peer.wants("tool_call"))) return;
    const tool = pi.getAllTools().find((one) => one.name === name);
    const builtin = tool?.sourceInfo.source === "builtin";
    const read_only_hint = tool?.annotations?.readOnlyHint === true;
    const call = event("tool_call", { id, name, builtin, read_only_hint });
    // One at a time, so that each sees the arguments as the one before it left them. One that
    // wants the call only after another's dialog still gets it.
    const unasked = new Set(roster.peers);
    for (let peer; (peer = [...unasked].find((one) => one.wants("tool_call")));) {
      unasked.delete(peer);
      const verdict = await peer.ask(call, { input: Object(input), signal, patience: CALL_TICKS });
      if (this.#ended) return "The session has ended.";
      if (!verdict && !peer.down) return `${peer.name} could not check this call in time.`;
      if (verdict?.block) return verdict.block.reason;
      if (!verdict?.rewrite) continue;
      const change = this.#rewritten.get(id) ?? { original: { ...input }, notes: [] };
      const notes = [...change.notes, verdict.rewrite.failure_note].filter(Boolean);
      this.#rewritten.set(id, { ...change, notes });
      Object.assign(input, verdict.rewrite.arguments);
    }
    for (const peer of roster.peers.filter(({ down }) => down)) {
      const allowed = this.allowed(peer);
      if (!allowed || (builtin && allowed.includes(name))) continue;
      const rest = allowed.length ? "only tools that read" : "no tool";
      return `${peer.name} is on but cannot check this call, so ${rest} can run.`;
    }
  }
}
