// An agent that is started while a guard is armed comes under that guard.
/** @import { AgentSession, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Call } from "../pi/tools.js" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Roster } from "../rpc/roster.js" */
import { limitSubagents, loadInSpawned, onPrompted } from "../pi/children.js";
import { Tools } from "../pi/tools.js";

/** Holds `extension:flag` for each armed guard, so that a child starts with those flags. */
const VARIABLE = "PI_EXTKIT_INHERITED";
const HAS_PARENT = VARIABLE in process.env;
/** The sessions of this process that have a bridge. @type {WeakMap<object, Inheritance>} */
const sessions = new WeakMap();
/** That of the user's session. The others are subagents, and it answers for them. @type {Inheritance | undefined} */
let main;

/**
 * @typedef {object} Needs
 * @property {ExtensionContext["sessionManager"]} manager
 * @property {Pick<Roster, "peers">} roster
 * @property {(peer: Peer) => boolean} blocksWhileDown
 * @property {(call: Call, tools: Tools) => Promise<string | undefined>} refusal
 */

export class Inheritance {
  /** @type {(() => void)[]} */
  #undo = [];
  /** @type {WeakSet<AgentSession>} */
  #adopted = new WeakSet();
  #pairs = "";
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    sessions.set(needs.manager, this);
    main ??= this;
    process.env[VARIABLE] ??= "";
  }

  /** Whether another agent started this one, rather than the user. @param {boolean} interactive */
  isChild(interactive) {
    return main !== this || (!interactive && HAS_PARENT);
  }

  /** An extension whose guard the user's session has armed, if there is one. */
  get armedBy() {
    return process.env[VARIABLE]?.split(":")[0] || undefined;
  }

  /** The flags that a parent process has passed on to this extension. @param {string} name */
  flagsOf(name) {
    const pairs = ((main === this && process.env[VARIABLE]) || "")
      .split(" ")
      .map((pair) => pair.split(":"));
    return pairs.filter(([owner]) => owner === name).map(([, flag]) => flag);
  }

  /** Follow the guards' current state. */
  update() {
    const { roster, manager, blocksWhileDown } = this.#needs;
    const armed = roster.peers.flatMap((peer) =>
      peer.declaration.guards
        .filter(
          ({ flag }) =>
            flag && (peer.down ? blocksWhileDown(peer) : peer.view.inherited?.includes(flag)),
        )
        .map((guard) => ({ peer, guard })),
    );
    const pairs = armed.map(({ peer, guard }) => `${peer.name}:${guard.flag}`).join(" ");
    if (pairs === this.#pairs) return;
    this.#withdraw();
    this.#pairs = pairs;
    if (!pairs || main !== this) return;
    process.env[VARIABLE] = pairs;
    const peers = armed.map(({ peer }) => peer);
    this.#undo = [
      () => (process.env[VARIABLE] = ""),
      onPrompted((session) => this.#adopt(session, pairs)),
      loadInSpawned(peers.map(({ folder }) => folder)),
      ...armed.map(({ peer, guard }) =>
        limitSubagents(manager.getSessionId(), peer.name, guard.read_only),
      ),
    ];
  }

  end() {
    this.#withdraw();
    if (main === this) main = undefined;
  }

  #withdraw() {
    for (const undo of this.#undo.splice(0).reverse()) undo();
  }

  /** Check the calls of another session in this process. @param {AgentSession} session @param {string} pairs */
  #adopt(session, pairs) {
    const { sessionManager } = session;
    if (this.#adopted.has(session) || sessionManager === this.#needs.manager) return;
    /** @type {Tools} */
    const tools = new Tools(session, async (call) => {
      // One that was forked from this session may be under the same guards by itself.
      const own = sessions.get(sessionManager);
      return own && own.#pairs === pairs ? undefined : this.#needs.refusal(call, tools);
    });
    if (!tools.checkable) throw new Error("A guard is on, and cannot check this agent's tools.");
    this.#adopted.add(session);
  }
}
