// Whether an idle event is owed, and how the agent came to rest.

/** @typedef {{outcome: "completed" | "interrupted" | "aborted" | "error" | "left", error: string, worked: boolean}} Rest */

export class RestTracker {
  /** An idle event is owed, because an extension may have been told that the agent is busy. */
  owed = false;
  /** This is true from a run's start until pi has told all of its extensions that it settled. */
  running = false;
  /** An abort of unknown purpose has just ended the run. What pi does next will tell. */
  undecided = false;
  /** @type {"aborted" | "left" | undefined} */
  #stop;
  #deliberate = false;
  #error = "";
  #worked = false;

  /** Something other than a run has ended, which an extension may be waiting for. */
  expectRest() {
    this.owed = true;
  }

  runStarted() {
    this.running = this.owed = this.#worked = true;
  }

  turnStarted() {
    this.#stop = undefined;
  }

  /** @param {string} error Empty if there was none. */
  replied(error) {
    this.#error = error;
  }

  /** The user pressed Esc where pi does not count it as an abort. */
  escaped() {
    this.#stop = "aborted";
  }

  /** pi has emptied its queues to abort, as it does for Esc and `ctx.abort()`. */
  aborting() {
    this.#deliberate = true;
  }

  /** If `/compact` has stopped a run, return the idle event for that run. @returns {Rest | undefined} */
  compactionStarted() {
    const rest = this.undecided ? this.#take("aborted") : undefined;
    if (this.#stop === "left") this.#stop = undefined; // It only replaced an earlier compaction.
    this.owed = this.#worked = true;
    return rest;
  }

  manualCompactionAborted() {
    this.#stop ??= "left";
  }

  /**
   * pi also aborts, unannounced, when it quits or changes session. The editor is about to vanish
   * then, so extensions must not take that for the user's stop.
   * @param {{aborted: boolean, interactive: boolean, interrupted: boolean}} run
   */
  settled({ aborted, interactive, interrupted }) {
    if (aborted) this.#stop ??= this.#deliberate || !interactive ? "aborted" : "left";
    this.undecided = this.#stop === "left" && !interrupted;
    this.running = this.#deliberate = false;
  }

  /** Return what to announce, now that pi does nothing. @param {boolean} interrupted */
  rest(interrupted) {
    if (!this.owed || this.undecided || this.running) return undefined;
    return this.#take(
      interrupted ? "interrupted" : (this.#stop ?? (this.#error ? "error" : "completed")),
    );
  }

  /** @param {Rest["outcome"]} outcome @returns {Rest} */
  #take(outcome) {
    const error = outcome === "error" ? this.#error : "";
    const worked = this.#worked;
    this.owed = this.undecided = this.#worked = false;
    this.#stop = undefined;
    this.#error = "";
    return { outcome, error, worked };
  }
}
