// When the agent is busy, when it reaches a boundary, and how it came to rest.
/** @import { AgentSessionEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Hub } from "./hub.js" */
import { beforeNextTurn, promptStarting } from "./seams.js";

export class Activity {
  /** Somebody may have been told that the agent is busy, so an idle event is owed. */
  owed = false;
  /** From a run's start until pi has told all of its extensions that it settled. */
  running = false;
  /** @type {"aborted" | "left" | undefined} */
  stop;
  /** pi has emptied its queues to abort, as it does for Esc and `ctx.abort()`. */
  deliberate = false;
  /** An abort of unknown purpose has just ended the run. */
  undecided = false;
  error = "";

  /** @param {Hub} hub */
  constructor(hub) {
    this.hub = hub;
    const { pi, session } = hub;
    if (!session) return;
    this.undo = beforeNextTurn(session, () => this.boundary());
    pi.on("message_end", async ({ message }) => {
      if (message.role !== "assistant") return;
      this.error =
        message.stopReason === "error" ? message.errorMessage || "the request failed" : "";
      // The run would end here but for other extensions' messages. The user's go ahead of those.
      if (message.stopReason === "stop" && session.agent.hasQueuedMessages()) await this.boundary();
    });
    pi.on("agent_start", async () => {
      this.running = this.owed = true;
      hub.shell.check();
      await hub.emit("agent_start");
      await this.boundary(); // A retry starts here too, before pi looks at its queue.
    });
  }

  get working() {
    const { session, delivery } = this.hub;
    return (
      !!session && (this.running || !session.isIdle || promptStarting(session) || delivery.starting)
    );
  }

  get busy() {
    return (this.owed ||= this.working);
  }

  async boundary() {
    const { hub } = this;
    const { signal } = hub.ctx;
    if (signal?.aborted || hub.ending || hub.delivery.underway) return;
    await hub.emit("boundary");
    await hub.delivery.accepted(signal);
  }

  /** pi does not count Esc as an abort in a retry wait or a compaction. */
  noticeEscape() {
    const { session } = this.hub;
    if (session?.isRetrying || session?.isCompacting) this.stop = "aborted";
  }

  /** @param {AgentSessionEvent} event */
  observe(event) {
    const { hub } = this;
    const checkSoon = () =>
      setImmediate(
        hub.safely(() => {
          this.undecided = false;
          this.check();
        }),
      );
    if (event.type === "turn_start") this.stop = undefined;
    else if (
      event.type === "queue_update" &&
      this.running &&
      !event.steering.length &&
      !event.followUp.length
    ) {
      const { signal } = hub.ctx;
      queueMicrotask(() => (this.deliberate ||= signal?.aborted ?? true));
    } else if (event.type === "compaction_start") {
      if (this.undecided) this.announce("aborted"); // That abort was `/compact` making room.
      this.owed = true;
    } else if (event.type === "compaction_end") {
      if (event.aborted && event.reason === "manual") this.stop ??= "left";
      checkSoon(); // pi first sends what it had queued.
    } else if (event.type === "agent_settled") {
      // pi also aborts, unannounced, when it quits or changes session. The editor is about to
      // vanish then, so extensions must not take that for the user's stop.
      if (event.aborted)
        this.stop ??= this.deliberate || hub.ctx.mode !== "tui" ? "aborted" : "left";
      this.undecided = this.stop === "left" && hub.interruption.marker === undefined;
      this.running = this.deliberate = false;
      hub.delivery.settle();
      if (this.undecided) checkSoon();
      else this.check();
    }
  }

  /** Report new shell results, and then the idle moment if it has come. */
  check() {
    const { hub } = this;
    if (hub.ending) return;
    hub.shell.check();
    if (!this.owed || this.undecided || this.working) return;
    this.announce(
      hub.interruption.finish()
        ? "interrupted"
        : (this.stop ?? (this.error ? "error" : "completed")),
    );
  }

  /** @param {string} outcome */
  announce(outcome) {
    const { hub } = this;
    const error = outcome === "error" ? this.error : "";
    this.owed = this.undecided = false;
    this.stop = undefined;
    this.error = "";
    const told = hub.emit("idle", { outcome, error });
    // Keys wait, or a prompt typed in this instant would overtake the waiting ones.
    if (told) hub.keys.hold(hub.delivery.together(told), false);
  }
}
