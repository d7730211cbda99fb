// Shell commands, the model's and the user's, that an extension can move to the background. They
// outlast a reload and a change of session, and only the conversations that hold a command hear of
// its end.
/** @import { BashOperations } from "@earendil-works/pi-coding-agent" */
/** @import { Around, Call } from "../pi/tools.js" */
/** @import { ChangeJob, Detach, JobOutput, ShellJob } from "../rpc/protocol.js" */
/** @import { Shell } from "./parts.js" */
/** @import { Ending } from "./run.js" */
import { newestFirst } from "../pi/branch.js";
import { textOf } from "../pi/text.js";
import { Output } from "./output.js";
import { endingOf, Run } from "./run.js";

/** While others still run, the news of an end waits this long for theirs. */
const TOGETHER_MS = 300;
/** Ended jobs that stay in the list. */
const KEPT = 20;

/** The jobs of the whole process. */
export class JobTable {
  /** @type {Map<number, Job>} */
  byId = new Map();
  lastId = 0;
  /** The one that belongs to the session on screen, and announces ends. @type {Jobs | undefined} */
  announcer;
}

export class Job extends Run {
  output = new Output();
  began = performance.now();
  /** @type {number | undefined} */
  ended;
  limit = Infinity;
  /** The places in the sessions at which its end has been announced. @type {string[]} */
  announced = [];
  /** The places at which an extension has dealt with its end. @type {string[]} */
  acknowledged = [];
  /** An extension knows that it runs, and may be waiting for its end. */
  awaited = false;
  /** The model's, until the extensions have seen the end of its output. @type {Call | undefined} */
  call;
  /** What they have made of that. @type {string | undefined} */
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

  /** @param {(output: Output) => void} change */
  print(change) {
    change(this.output);
    if (this.output.size > this.limit) this.stop("limit");
  }

  /** It has ended in the background. @param {Ending} ending */
  finish(ending) {
    const problem = {
      user: "The user stopped it.",
      limit: `It was stopped, because it printed more than ${this.limit.toLocaleString("en")} bytes.`,
    };
    this.ending = this.stoppedBy ? { exitCode: null, problem: problem[this.stoppedBy] } : ending;
    this.ended = performance.now();
    this.output.close();
    this.table.announcer?.announceSoon();
  }
}

export class Jobs {
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #reviewing = false;
  #table;
  #parts;

  /** @param {Shell} parts */
  constructor(parts) {
    this.#parts = parts;
    this.#table = parts.interactive ? parts.lasting.jobs : new JobTable();
    if (!parts.interactive) return;
    parts.session.onNavigated(() => this.#table.byId.size && !parts.ending && this.#announce());
    parts.tools.innermost = (call) =>
      call.name === "bash" && this.#wanted ? this.#aroundTool(call) : undefined;
  }

  /** The session is on screen. */
  open() {
    this.#table.announcer = this;
    const begun = () =>
      this.#parts.safely(() => this.#table.announcer === this && this.#announce())();
    if (this.#table.byId.size) this.#parts.roster.start().then(begun);
  }

  /** @returns {ShellJob[]} */
  list() {
    return [...this.#table.byId.values()].map((job) => ({
      ...{ id: job.id, command: job.command, by: job.by, private: job.private },
      state: this.#stateOf(job),
      seconds: ((job.ended ?? performance.now()) - job.began) / 1000,
      output: job.output.path,
      exit_code: job.ending?.exitCode ?? null,
      problem: job.ending?.problem ?? "",
      here: this.#holds([job.place]),
      acknowledged: this.#covers(job, job.acknowledged),
      repeated: job.announced.length > 1,
    }));
  }

  /** @param {JobOutput} query */
  output({ id, lines, characters }) {
    const job = this.#table.byId.get(id);
    const text = (job?.reviewed ?? job?.output.tail ?? "").trimEnd().slice(-characters);
    return text.split("\n").slice(-lines).join("\n").toWellFormed();
  }

  /** @param {Detach} effect */
  detach({ id, note, limit }) {
    const job = this.#table.byId.get(id);
    const prepare = (/** @type {Output} */ output) => {
      output.keep();
      return output.problem ? `${note}\n[That file cannot be written: ${output.problem}]` : note;
    };
    if (!job?.detach(() => prepare(job.output))) return;
    job.limit = limit;
    this.#parts.foreground.commands.delete(job);
    this.#parts.roster.emit("jobs_changed", {});
    this.#parts.refresh();
  }

  /** @param {ChangeJob} effect */
  change({ id, action }) {
    const job = this.#table.byId.get(id);
    if (action === "stop") job?.stop("user");
    else if (job) job.acknowledged.push(this.#parts.branch.place);
  }

  /**
   * Have a command in the foreground for as long as `work` takes.
   * @template T @param {string} command @param {ShellJob["by"]} by @param {boolean} isPrivate
   * @param {(job: Job) => Promise<T>} work
   */
  async follow(command, by, isPrivate, work) {
    const { roster, refresh, branch, foreground } = this.#parts;
    const isReply = (/** @type {any} */ { message }) => message?.role === "assistant";
    const call = by === "model" ? newestFirst(branch.manager).find(isReply) : undefined;
    const job = new Job(this.#table, command, by, isPrivate, call?.id ?? branch.place);
    foreground.commands.add(job);
    const timers = roster.peers
      .flatMap(({ view }) => view.rows.flatMap(({ shell_seconds }) => shell_seconds ?? []))
      .map((seconds) => setTimeout(refresh, seconds * 1000 + 10));
    try {
      return await work(job);
    } finally {
      foreground.commands.delete(job);
      timers.forEach(clearTimeout);
      const { safely, activity, refresh } = (this.#table.announcer ?? this).#parts;
      if (job.state === "foreground" || !job.started) {
        this.#table.byId.delete(job.id);
        job.output.discard();
        if (job.state !== "foreground") this.#table.announcer?.announceSoon();
      }
      if (job.awaited) safely(() => activity.expectRest())();
      if (timers.length) refresh();
    }
  }

  /**
   * The backend for the user's command. If that is detached, it ends early with `note`.
   * @param {Job} job @param {BashOperations} backend @param {(note: string) => void} detached
   * @returns {BashOperations}
   */
  detachable(job, backend, detached) {
    if (!this.#wanted) return backend;
    return {
      async exec(command, cwd, options) {
        const onData = (/** @type {Buffer} */ chunk) => {
          job.print((output) => output.append(chunk));
          if (job.state === "foreground") options.onData(chunk);
        };
        const run = await job.race(options.signal, (signal) =>
          backend.exec(command, cwd, { ...options, onData, signal }),
        );
        if ("value" in run) return run.value;
        run.work
          .then(({ exitCode }) => ({ exitCode, problem: "" }), endingOf)
          .then((ending) => job.finish(ending));
        detached(run.note);
        return { exitCode: null };
      },
    };
  }

  announceSoon() {
    const announce = this.#parts.safely(() => this.#announce());
    if (this.#in("background").every(({ ending }) => ending)) announce();
    else this.#timer ??= setTimeout(announce, TOGETHER_MS);
  }

  /** @param {boolean} quitting */
  end(quitting) {
    clearTimeout(this.#timer);
    this.#table.announcer = undefined;
    for (const job of quitting ? this.#table.byId.values() : []) {
      job.stop("user");
      if (job.private) job.output.discard();
    }
  }

  /** Whether an extension could detach a command. */
  get #wanted() {
    return this.#parts.roster.peers.some(({ view }) => view.listen.includes("jobs_changed"));
  }

  /** The jobs of this conversation that are in this state. @param {ShellJob["state"]} state */
  #in(state) {
    const all = [...this.#table.byId.values()];
    return all.filter((job) => this.#stateOf(job) === state && this.#holds([job.place]));
  }

  /** An end counts in a conversation once it has been announced there. @param {Job} job @returns {ShellJob["state"]} */
  #stateOf(job) {
    if (!job.ending) return job.state;
    if (this.#holds([job.place]) && !this.#covers(job, job.announced)) return "background";
    return job.stoppedBy === "user" ? "stopped" : "ended";
  }

  /** The result of the user's own command is recorded only once, so any place will do for it. @param {Job} job @param {string[]} places */
  #covers(job, places) {
    return job.by === "user" ? places.length > 0 : this.#holds(places);
  }

  /** @param {string[]} places */
  #holds(places) {
    return places.some((place) => this.#parts.branch.holds(place));
  }

  /** @param {Call} call The model's own, whatever a guard makes of it. @returns {Around} */
  #aroundTool(call) {
    return (execute, { signal, update }) =>
      this.follow(String(call.input.command), "model", false, async (job) => {
        job.call = call;
        /** @type {any} */
        let latest;
        const note = (/** @type {any} */ result) =>
          job.print((output) => output.replace(textOf(result?.content), result?.details));
        /** @param {any} partial */
        const progress = (partial) => {
          note((latest = partial));
          if (job.state === "foreground") update?.(partial);
        };
        const run = await job.race(signal, async (own) =>
          execute({ signal: own, update: progress }),
        );
        if ("value" in run) return run.value;
        run.work
          .catch((error) => (error instanceof Error ? error : new Error(String(error))))
          .then((result) => {
            if (!latest && !(result instanceof Error)) note(result); // It reports no progress.
            job.finish(endingOf(result));
          });
        const text = [textOf(latest?.content).trimEnd(), run.note].filter(Boolean).join("\n\n");
        return { content: [{ type: "text", text }], details: undefined };
      });
  }

  /** @param {Job[]} jobs */
  async #review(jobs) {
    const { tools, safely } = this.#parts;
    this.#reviewing = true;
    for (const job of jobs) {
      const content = await (job.call && tools.review(job.call, job.output.tail).catch(String));
      if (this.#table.announcer !== this) return; // The extensions of a session that has ended see nothing.
      [job.reviewed, job.call] = [textOf(content), undefined];
    }
    this.#reviewing = false;
    safely(() => this.#announce())();
  }

  /** The idle event that follows lets the extensions' reactions make one request. */
  #announce() {
    const { roster, userShell, activity, branch, session } = this.#parts;
    this.#timer = void clearTimeout(this.#timer);
    const ended = this.#in("background").filter(({ ending }) => ending);
    const unseen = ended.filter(({ call }) => call);
    if (this.#reviewing || session.navigating) return;
    if (unseen.length) return void this.#review(unseen);
    const answered = roster.peers.some(
      ({ down, view, declaration }) =>
        !down && view.listen.includes("shell_finished") && declaration.nudges.length,
    );
    const tell = () => {
      for (const job of ended) {
        job.announced.push(branch.place);
        if (job.by === "user" && answered) job.acknowledged.push(branch.place);
        if (job.by === "user") userShell.record(job);
      }
      const over = [...this.#table.byId.values()].filter(({ announced }) => announced.length);
      for (const job of over.slice(0, -KEPT))
        if (job.acknowledged.length && this.#table.byId.delete(job.id) && job.private)
          job.output.discard();
      roster.emit("jobs_changed", {});
    };
    if (ended.length) activity.expectRest(tell);
    else tell();
  }
}
