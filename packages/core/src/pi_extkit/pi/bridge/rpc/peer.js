// One Python extension in one session, as the bridge calls it.
/** @import { Registration } from "./process.js" */
/** @import { Call, CallAnswers, Declaration, Event, Events, Unsent, View } from "./protocol.js" */
/** @import { Worker } from "./worker.js" */

/**
 * What a call's handlers may reach while the call is open.
 * @typedef {object} Scope
 * @property {number} [patience] In ticks. Without it, the call is never skipped.
 * @property {AbortSignal} [signal] Closes its dialog, and cancels a tool.
 * @property {boolean} [invited] The user's own command, key or prompt is behind it.
 * @property {Record<string, unknown>} [input] The arguments of the tool call to decide.
 * @property {string} [output] The text of the result to decide.
 * @property {unknown[]} [messages] Those that are being compacted.
 * @property {boolean} [mayWait] The user can type on while it waits for a program or a model.
 * @property {boolean} [mayWrite] It is a tool that guards have checked as one that may write.
 * @property {string} [draft]
 * @property {(text: string) => void} [redrafted]
 * @property {(text: string) => void} [progress]
 * @property {(prompt: string, entries: Record<string, unknown>) => void} [newSession]
 */

/** @typedef {{state: any, unsent: Unsent[], labels: Set<string>, oldFile?: string | null}} Memory */

/** @template {keyof Events} Name @param {Name} name @param {Events[Name]} data @returns {Event} */
export const event = (name, data) => ({ op: "event", name, data: Object(data) });

export class Peer {
  /** Why the extension has stopped, if it has. @type {string | undefined} */
  down;
  /** Its `setup` has run in this session, so its view no longer comes from its declaration. */
  ready = false;
  /** Its start has ended once in this session. */
  started = false;
  /** Whether a prompt has to wait for its start. */
  awaited = false;
  /** What it has asked the bridge to keep for its restart. @type {Memory | undefined} */
  memory;
  /** The keys that ask for one of its guards. They count also while it is down. @type {string[]} */
  guardKeys = [];

  /**
   * @param {Declaration} declaration @param {Registration} registration @param {Worker} worker
   * @param {string[]} flags The flags that it has not been told of yet.
   */
  constructor(declaration, registration, worker, flags) {
    this.name = declaration.name;
    this.declaration = declaration;
    this.declarationFile = registration.declaration;
    this.folder = registration.folder;
    this.worker = worker;
    this.flags = flags;
    /** The last view that it pushed. This stays when the extension stops. @type {View} */
    this.view = declaration.view;
  }

  /** Whether it listens to this event, or has a call open after which it might. @param {keyof Events} name */
  wants(name) {
    if (this.down || this.worker.state === "new") return false;
    return this.view.listen.includes(name) || this.worker.hasOpen(this);
  }

  /** Whether it has a handler of this event, which is one that has to be declared. @param {keyof Events} name */
  declares(name) {
    return !!this.declaration.events?.includes(name);
  }

  /**
   * Resolves to undefined if it gave no answer.
   * @template {Call} C @param {C} call @param {Scope} [scope]
   * @returns {Promise<CallAnswers[C["op"]] | undefined>}
   */
  ask(call, scope = {}) {
    return this.worker.call(this, call, scope).answer;
  }

  /** Resolves when pi may go on: at a decision's end, or a task's beginning. @param {Call} call */
  tell(call) {
    return this.worker.call(this, call, {}).letGo;
  }
}
