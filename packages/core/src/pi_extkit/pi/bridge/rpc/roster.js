// The Python extensions of one session, in their order of loading.
/** @import { Registration } from "./process.js" */
/** @import { Declaration, Events } from "./protocol.js" */
/** @import { Listener } from "./worker.js" */
import { BRIEF_TICKS } from "./calls.js";
import { event, Peer } from "./peer.js";
import { Worker } from "./worker.js";

export class Roster {
  /** @type {Peer[]} */
  peers = [];
  /** @type {Worker[]} */
  #workers = [];
  #started = false;
  #listener;
  #isNeeded;

  /** @param {Listener} listener @param {(peer: Peer) => boolean} isNeeded Whether to start it unasked. */
  constructor(listener, isNeeded) {
    this.#listener = listener;
    this.#isNeeded = isNeeded;
  }

  /** Whether an extension may have bindings that are not known yet. */
  get starting() {
    return !this.#started || this.#workers.some(({ patience }) => patience);
  }

  /** Whether a prompt has to wait for what the user did before it. */
  get holdsPrompts() {
    return this.#workers.some((worker) => worker.holdsPrompts);
  }

  /** @param {Registration} registration @param {Declaration} declaration @param {string[]} flags */
  add(registration, declaration, flags) {
    let worker = this.#workers.find(
      (one) => one.registration.python === registration.python && one.state === "new",
    );
    if (!worker) this.#workers.push((worker = new Worker(registration, this.#listener)));
    const peer = new Peer(declaration, registration, worker, flags);
    worker.peers.push(peer);
    this.peers.push(peer);
    return peer;
  }

  /** Start the workers that are needed, in the background. Resolves when `starting` ends. */
  start() {
    this.#started = true;
    for (const worker of this.#workers) {
      const needed = (/** @type {Peer} */ peer) => !peer.down && this.#isNeeded(peer);
      if (worker.state === "new" && worker.peers.some(needed)) worker.start();
    }
    return Promise.all(this.#workers.map(({ patience }) => patience));
  }

  /** Start the workers, if they were left for later. */
  wake() {
    if (!this.#started) this.start();
  }

  /** Resolves when `holdsPrompts` ends. Returns nothing if it is false now. */
  settled() {
    this.wake();
    if (this.holdsPrompts) return Promise.all(this.#workers.map((worker) => worker.settled()));
  }

  /**
   * Tell every extension that wants it. Returns nothing if none does.
   * @template {keyof Events} Name @param {Name} name @param {Events[Name]} data
   */
  emit(name, data) {
    const listeners = this.wanting(name);
    if (listeners.length) return Promise.all(listeners.map((peer) => peer.tell(event(name, data))));
  }

  /**
   * Put a decision to each extension that wants it, and resolve to the first answer. One that is
   * busy for long is passed over.
   * @template {keyof Events} Name @param {Name} name @param {Events[Name]} data
   */
  async decide(name, data) {
    for (const peer of this.wanting(name)) {
      const verdict = await peer.ask(event(name, data), { patience: BRIEF_TICKS });
      if (verdict?.answer) return { peer, answer: verdict.answer };
    }
  }

  /** @param {keyof Events} name */
  wanting(name) {
    this.wake();
    return this.peers.filter((peer) => peer.wants(name));
  }

  /** Wait for the extensions that have declared this event to start, and return those that want it. @param {keyof Events} name */
  async subscribers(name) {
    this.wake();
    const declaring = this.peers.filter((peer) => peer.declares(name));
    await Promise.all(declaring.map(({ worker }) => worker.patience));
    return declaring.filter((peer) => peer.wants(name));
  }

  /** @param {boolean} reuse */
  async end(reuse) {
    this.#started = true;
    this.#isNeeded = () => false;
    await Promise.all(this.#workers.map((worker) => worker.end(reuse)));
  }
}
