// An agent that is started while a guard is armed comes under that guard.
/** @import { AgentSession } from "@earendil-works/pi-coding-agent" */
/** @import { Guard } from "./parts.js" */
import { limitSubagents, loadInSpawned, onPrompted } from "../pi/children.js";
import { Tools } from "../pi/tools.js";
import { INHERITED } from "./flags.js";

/** The agents of this process, and its own place under another pi. */
export class Family {
  hasParent = INHERITED in process.env;
  /** The sessions that have a bridge. @type {WeakMap<object, Inheritance>} */
  sessions = new WeakMap();
  /** The user's session, which answers for the others. Those are subagents. @type {Inheritance | undefined} */
  main;
}

export class Inheritance {
  /** Undoes what the armed guards have set up. */
  #armed = new DisposableStack();
  #family;
  /** @type {WeakSet<AgentSession>} */
  #adopted = new WeakSet();
  #pairs = "";
  #parts;

  /** @param {Guard} parts */
  constructor(parts) {
    this.#parts = parts;
    this.#family = parts.lasting.family;
    this.#family.sessions.set(parts.branch.manager, this);
    this.#family.main ??= this;
    process.env[INHERITED] ??= "";
  }

  /** Whether another agent started this one, rather than the user. */
  get isChild() {
    return !this.isMain || (!this.#parts.interactive && this.#family.hasParent);
  }

  /** Whether this is the first session of its process. */
  get isMain() {
    return this.#family.main === this;
  }

  /** An extension whose guard the user's session has armed, if there is one. */
  get armedBy() {
    return process.env[INHERITED]?.split(":")[0] || undefined;
  }

  /** Follow the guards' current state. */
  update() {
    const { roster, branch, guards } = this.#parts;
    const armed = roster.peers.flatMap((peer) =>
      peer.declaration.guards
        .filter(
          ({ flag }) =>
            flag && (peer.down ? guards.allowed(peer) : peer.view.inherited?.includes(flag)),
        )
        .map((guard) => ({ peer, guard })),
    );
    const pairs = armed.map(({ peer, guard }) => `${peer.name}:${guard.flag}`).join(" ");
    if (pairs === this.#pairs) return;
    this.#armed.dispose();
    this.#armed = new DisposableStack();
    this.#pairs = pairs;
    if (!pairs || !this.isMain) return;
    process.env[INHERITED] = pairs;
    this.#armed.defer(() => void (process.env[INHERITED] = ""));
    this.#armed.defer(onPrompted((session) => this.#adopt(session, pairs)));
    this.#armed.defer(loadInSpawned(armed.map(({ peer }) => peer.folder)));
    for (const { peer, guard } of armed)
      this.#armed.defer(limitSubagents(branch.manager.getSessionId(), peer.name, guard.read_only));
  }

  end() {
    this.#armed.dispose();
    if (this.isMain) this.#family.main = undefined;
  }

  /** Check the calls of another session in this process. @param {AgentSession} session @param {string} pairs */
  #adopt(session, pairs) {
    const { sessionManager } = session;
    if (this.#adopted.has(session) || sessionManager === this.#parts.branch.manager) return;
    /** @type {Tools} */
    const tools = new Tools(session, async (call) => {
      // One that was forked from this session may be under the same guards by itself.
      const own = this.#family.sessions.get(sessionManager);
      return own && own.#pairs === pairs ? undefined : this.#parts.guards.refusal(call, tools);
    });
    if (!tools.checkable) throw new Error("A guard is on, and cannot check this agent's tools.");
    this.#adopted.add(session);
  }
}
