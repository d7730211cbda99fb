// Tells extensions when the agent starts, reaches a boundary and comes to rest.
/** @import { AgentSessionEvent, ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Rest } from "../logic/activity.js" */
/** @import { Session } from "../pi/session.js" */
/** @import { Roster } from "../rpc/roster.js" */
/** @import { Listener } from "../rpc/worker.js" */
import { Activity } from "../logic/activity.js";

/**
 * @typedef {object} Needs
 * @property {Pick<ExtensionAPI, "on">} pi
 * @property {Session} session
 * @property {Pick<Roster, "emit">} roster
 * @property {Listener["safely"]} safely
 * @property {boolean} interactive
 * @property {{starting: boolean, underway: boolean, accepted(): Promise<void>, settle(): void, takeTold(): object[]}} delivery
 * @property {{requested: boolean, finish(): void}} interruption
 * @property {{report(): void, share(carried: boolean): void}} shell
 * @property {(rest: Rest) => void} announce
 */

export class ActivityWatch {
  #state = new Activity();
  #ended = false;
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    const { pi, session, roster, shell, delivery } = needs;
    session.beforeNextTurn(async () => {
      await this.#boundary(false);
      const told = delivery.takeTold();
      if (!session.signal?.aborted) shell.share(delivery.underway || told.length > 0);
      return told;
    });
    session.subscribe((event) => this.#observe(event));
    session.onWorkEnded(() => this.#checkSoon());
    pi.on("message_end", async ({ message }) => {
      if (message.role !== "assistant") return;
      const { stopReason, errorMessage } = message;
      this.#state.replied(stopReason === "error" ? errorMessage || "the request failed" : "");
      // The run would end here but for other extensions' messages. The user's go ahead of those.
      if (stopReason === "stop" && session.hasQueued) await this.#boundary(true);
    });
    pi.on("agent_start", async () => {
      this.#state.runStarted();
      shell.report();
      await roster.emit("agent_start", {});
      await this.#boundary(false); // A retry starts here too, before pi looks at its queue.
      shell.share(delivery.underway);
    });
  }

  get working() {
    const { session, delivery } = this.#needs;
    return this.#state.running || !session.idle || session.prompting || delivery.starting;
  }

  /** It stays true until the idle event. */
  get busy() {
    return this.#state.owed || this.working;
  }

  /** Return `busy`, and see to it that an idle event follows if it is true. */
  tellBusy() {
    return (this.#state.owed = this.busy);
  }

  /** See to it that an idle event follows, also if the agent rests now. `news` is told ahead of it. */
  expectRest(news = () => {}) {
    this.#state.expectRest();
    news();
    this.#checkSoon();
  }

  /** pi does not count Esc as an abort in a retry wait or a compaction. */
  noticeEscape() {
    const { session } = this.#needs;
    if (session.retrying || session.compacting) this.#state.escaped();
  }

  /** Report new shell results, and then the idle moment if it has come. */
  check() {
    const { interruption, shell, announce } = this.#needs;
    if (this.#ended) return;
    shell.report();
    const rest = !this.working && this.#state.rest(interruption.requested);
    if (!rest) return;
    interruption.finish();
    announce(rest);
  }

  end() {
    this.#ended = true;
  }

  /** @param {boolean} final */
  async #boundary(final) {
    const { session, delivery, roster } = this.#needs;
    if (session.signal?.aborted || this.#ended || delivery.underway) return;
    await roster.emit("boundary", { final });
    await delivery.accepted();
  }

  /** After pi has begun whatever it does next, such as sending what it had queued. */
  #checkSoon() {
    setImmediate(
      this.#needs.safely(() => {
        this.#state.undecided = false;
        this.check();
      }),
    );
  }

  /** @param {AgentSessionEvent} event */
  #observe(event) {
    const { session, delivery, interruption, interactive, announce } = this.#needs;
    const state = this.#state;
    if (event.type === "turn_start") state.turnStarted();
    else if (event.type === "queue_update") {
      if (!state.running || event.steering.length || event.followUp.length) return;
      const { signal } = session;
      queueMicrotask(() => (signal?.aborted ?? true) && state.aborting());
    } else if (event.type === "compaction_start") {
      const rest = state.compactionStarted();
      if (rest) announce(rest);
    } else if (event.type === "compaction_end") {
      if (event.aborted && event.reason === "manual") state.manualCompactionAborted();
      this.#checkSoon();
    } else if (event.type === "agent_settled") {
      state.settled({ aborted: event.aborted, interactive, interrupted: interruption.requested });
      delivery.settle();
      if (state.undecided) this.#checkSoon();
      else this.check();
    }
  }
}
