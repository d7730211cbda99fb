// Tells extensions when the agent starts, reaches a boundary and comes to rest.
/** @import { AgentSessionEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Messages } from "./parts.js" */
/** @import { Rest } from "./rest.js" */
import { EventEmitter } from "node:events";
import { RestTracker } from "./rest.js";

export class Activity {
  /**
   * `check` comes whenever the activity may have changed. `request` comes just before a request to
   * the model, and says whether a message of ours goes in it.
   * @type {EventEmitter<{check: [], request: [carried: boolean]}>}
   */
  events = new EventEmitter();
  #state = new RestTracker();
  #parts;

  /** @param {Messages} parts */
  constructor(parts) {
    this.#parts = parts;
    const { pi, session, roster, delivery, keys } = parts;
    keys.isBusy = () => this.busy;
    session.beforeNextTurn(async () => {
      await this.#boundary(false);
      const told = delivery.takeTold();
      if (!session.signal?.aborted)
        this.events.emit("request", delivery.underway || told.length > 0);
      return told;
    });
    session.subscribe((event) => this.#observe(event));
    session.onWorkEnded(() => this.#checkSoon());
    pi.on("message_end", async ({ message }) => {
      if (message.role !== "assistant") return;
      const { stopReason, errorMessage } = message;
      this.#state.replied(stopReason === "error" ? errorMessage || "the request failed" : "");
      // The run goes on only for other extensions' messages, and the user's should go ahead of those.
      if (stopReason === "stop" && session.hasQueued) await this.#boundary(true);
    });
    pi.on("agent_start", async () => {
      this.#state.runStarted();
      this.events.emit("check");
      await roster.emit("agent_start", {});
      await this.#boundary(false); // A retry starts here too, before pi looks at its queue.
      this.events.emit("request", delivery.underway);
    });
  }

  get working() {
    const { session, delivery } = this.#parts;
    return this.#state.running || !session.idle || session.prompting || delivery.starting;
  }

  /** Whether extensions count the agent as busy. It stays true until the idle event. */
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

  /** The user pressed Esc. In a retry wait or a compaction, pi does not report that as an abort. */
  noticeEscape() {
    const { session } = this.#parts;
    if (session.retrying || session.compacting) this.#state.escaped();
  }

  /** Announce the idle moment, if it has come. */
  check() {
    const { interruption, ending } = this.#parts;
    if (ending) return;
    this.events.emit("check");
    const rest = !this.working && this.#state.rest(interruption.requested);
    if (!rest) return;
    interruption.finish();
    this.#announce(rest);
  }

  /** @param {Rest} rest */
  #announce(rest) {
    const { intake, roster, delivery, channel } = this.#parts;
    intake.rested();
    const decided = roster.emit("idle", rest);
    const goesOn = rest.outcome === "completed" || rest.outcome === "interrupted";
    // Keys wait, or a prompt typed in this instant would overtake the waiting ones.
    if (decided || delivery.hasTold) channel.hold(delivery.together(decided, goesOn), false);
  }

  /** @param {boolean} final */
  async #boundary(final) {
    const { session, delivery, roster } = this.#parts;
    if (session.signal?.aborted || this.#parts.ending || delivery.underway) return;
    await roster.emit("boundary", { final });
    await delivery.accepted();
  }

  /** Check once pi has begun whatever it does next, such as sending what it had queued. */
  #checkSoon() {
    setImmediate(
      this.#parts.safely(() => {
        this.#state.undecided = false;
        this.check();
      }),
    );
  }

  /** @param {AgentSessionEvent} event */
  #observe(event) {
    const { session, delivery, interruption, interactive } = this.#parts;
    const state = this.#state;
    if (event.type === "turn_start") state.turnStarted();
    else if (event.type === "queue_update") {
      if (!state.running || event.steering.length || event.followUp.length) return;
      const { signal } = session;
      queueMicrotask(() => (signal?.aborted ?? true) && state.aborting());
    } else if (event.type === "compaction_start") {
      const rest = state.compactionStarted();
      if (rest) this.#announce(rest);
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
