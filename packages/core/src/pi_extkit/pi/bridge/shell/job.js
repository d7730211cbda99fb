// One shell command that may go to the background, and the table of all such commands.
/** @import { Source } from "../input/reader.js" */
/** @import { Spawned } from "../pi/spawns.js" */
/** @import { Call } from "../pi/tools.js" */
/** @import { Detach, ShellJob } from "../rpc/protocol.js" */
/** @import { Ending } from "./run.js" */
/** @import { Sweeper } from "./sweeper.js" */
import { EventEmitter } from "node:events";
import { Output } from "./output.js";
import { Run } from "./run.js";

/** This many ended jobs stay in the table. */
const KEPT = 20;

export class JobTable {
  /** @type {Map<number, Job>} */
  byId = new Map();
  lastId = 0;
  /** The session on screen sets this, to hear that a job has ended. @type {(() => void) | undefined} */
  onEnd;

  /** Forget the jobs that ended longest ago. One stays for as long as nobody has heard of its end. */
  prune() {
    const over = [...this.byId.values()].filter(({ ending }) => ending);
    for (const job of over.sort((a, b) => Number(a.ended) - Number(b.ended)).slice(0, -KEPT))
      if (job.acknowledged.length && this.byId.delete(job.id) && job.private) job.output.discard();
  }
}

/** A "place" is a point in a session's tree, as `Branch` names it. */
export class Job extends Run {
  output = new Output();
  /** `change` comes when it prints, and when its end is announced. @type {EventEmitter<{change: []}>} */
  events = new EventEmitter().setMaxListeners(0);
  began = performance.now();
  /** @type {number | undefined} */
  ended;
  /** @type {number | null} */
  timeout = null;
  /** The timer that tells extensions how long it has run. @type {NodeJS.Timeout | undefined} */
  clock;
  /** @type {Spawned} */
  spawned = {};
  /** What the extension asked for as it moved the command to the background. @type {Detach | undefined} */
  terms;
  /** The places at which its end has been announced. @type {string[]} */
  announced = [];
  /** The places at which an extension has dealt with its end. @type {string[]} */
  acknowledged = [];
  /** How many bytes of its output the model had been given at each place. @type {Map<string, number>} */
  given = new Map();
  /** An extension knows that it runs, and may be waiting for its end. */
  awaited = false;
  /** The tool call, if the command is the model's. @type {Call | undefined} */
  call;
  /** The end of its output, after the extensions that filter tool results have seen it. @type {string | undefined} */
  reviewed;

  /** @param {JobTable} table @param {string} command @param {ShellJob["by"]} by @param {boolean} isPrivate @param {string} place Where it was called. */
  constructor(table, command, by, isPrivate, place) {
    super();
    this.table = table;
    this.id = ++table.lastId;
    table.byId.set(this.id, this);
    this.command = command;
    this.by = by;
    this.private = isPrivate;
    this.place = place;
  }

  /** The text that ends its result once it is detached. */
  get remark() {
    const { remark = "", if_unsaved } = this.terms ?? {};
    return (!this.output.saved && if_unsaved) || remark;
  }

  /** Move it to the background, and return whether that was still possible. @param {Detach} terms @param {Sweeper} sweeper */
  leave(terms, sweeper) {
    if (!this.detach()) return false;
    this.terms = terms;
    this.output.keep();
    this.spawned.onFound = () => {
      const { child, timer } = this.spawned;
      this.spawned.timer = void clearTimeout(timer);
      // The id of a shell that has exited may be another process's by now.
      if (child?.pid && child.exitCode === null && !child.signalCode)
        this.halt = this.spawned.beforeKill = sweeper.watch(child);
    };
    this.spawned.onFound();
    return true;
  }

  /** @param {(output: Output) => void} change */
  print(change) {
    change(this.output);
    if (this.terms && this.output.size > this.terms.limit)
      this.stop("limit", this.terms.over_limit);
    this.events.emit("change");
  }

  /** Return the end of its output for a reader, which asks for it at every repaint. @returns {Source} */
  source() {
    /** @type {string | undefined} */
    let text;
    return {
      text: () => (text ??= this.#shown()),
      subscribe: (changed) => {
        const listener = () => ((text = undefined), changed());
        this.events.on("change", listener);
        return () => void this.events.off("change", listener);
      },
    };
  }

  #shown() {
    const { exitCode, problem } = this.ending ?? {};
    const end = this.ending && `[${problem || `exit ${exitCode ?? "unknown"}`}]`;
    return [this.output.tail().trimEnd(), end].filter(Boolean).join("\n");
  }

  /** Record that it has ended in the background. @param {Ending} ending */
  async finish(ending) {
    await this.stopped?.done;
    this.ending = this.stopped ? { exitCode: null, problem: this.stopped.reason } : ending;
    this.ended = performance.now();
    this.spawned = {};
    this.output.close();
    this.table.onEnd?.();
  }
}
