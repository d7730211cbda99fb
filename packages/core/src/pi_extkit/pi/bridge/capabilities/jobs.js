// Shell commands, the model's and the user's, that an extension can move to the background. They
// outlast a reload and a change of session, and only the conversations that hold a command hear of
// its end.
/** @import { BashOperations, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Ending } from "../logic/jobs.js" */
/** @import { Around, Call, Tools } from "../pi/tools.js" */
/** @import { ChangeJob, Detach, JobOutput, ShellJob } from "../rpc/protocol.js" */
/** @import { Roster } from "../rpc/roster.js" */
/** @import { Listener } from "../rpc/worker.js" */
import { endingOf, Run } from "../logic/jobs.js";
import { textOf } from "../logic/text.js";
import { holds, newestFirst, placeOf } from "../pi/branch.js";
import { Output } from "../pi/output.js";

/** While others still run, the news of an end waits this long for theirs. */
const TOGETHER_MS = 300;
/** Ended jobs that stay in the list. */
const KEPT = 20;

/** @type {Map<number, Job>} */
const table = new Map();
let lastId = 0;
/** That of the session on screen. @type {Jobs | undefined} */
let current;

export class Job extends Run {
  id = ++lastId;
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

  /** @param {string} command @param {ShellJob["by"]} by @param {boolean} isPrivate @param {string} place Where it was called. */
  constructor(command, by, isPrivate, place) {
    super();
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
    current?.announceSoon();
  }
}

/**
 * @typedef {object} Needs
 * @property {Pick<Roster, "peers" | "emit" | "start">} roster
 * @property {Tools | undefined} tools None outside the terminal.
 * @property {ExtensionContext["sessionManager"]} manager
 * @property {{navigating: boolean}} session
 * @property {Listener["safely"]} safely
 * @property {(news?: () => void) => void} expectRest
 * @property {() => void} refresh
 * @property {(job: Job) => void} record The result of the user's command.
 */

export class Jobs {
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #reviewing = false;
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    if (!needs.tools) return;
    needs.tools.innermost = (call) =>
      call.name === "bash" && this.#wanted ? this.#aroundTool(call) : undefined;
  }

  /** How long the oldest command in the foreground has run, if there is one. */
  get foregroundSeconds() {
    const [oldest] = this.#in("foreground");
    return oldest && (performance.now() - oldest.began) / 1000;
  }

  /** The id of the user's running command. An idle event then follows its end. */
  awaitUser() {
    const job = this.#in("foreground").find(({ by }) => by === "user");
    if (job) job.awaited = true;
    return job?.id ?? null;
  }

  /** The session is on screen. */
  open() {
    current = this;
    const begun = () => this.#needs.safely(() => current === this && this.#announce())();
    if (table.size) this.#needs.roster.start().then(begun);
  }

  /** The user may have moved to another branch. */
  moved() {
    if (table.size && current === this) this.#announce();
  }

  /** @returns {ShellJob[]} */
  list() {
    this.awaitUser();
    return [...table.values()].map((job) => ({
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
    const job = table.get(id);
    const text = (job?.reviewed ?? job?.output.tail ?? "").trimEnd().slice(-characters);
    return text.split("\n").slice(-lines).join("\n").toWellFormed();
  }

  /** @param {Detach} effect */
  detach({ id, note, limit }) {
    const job = table.get(id);
    const prepare = (/** @type {Output} */ output) => {
      output.keep();
      return output.problem ? `${note}\n[That file cannot be written: ${output.problem}]` : note;
    };
    if (!job?.detach(() => prepare(job.output))) return;
    job.limit = limit;
    this.#needs.roster.emit("jobs_changed", {});
    this.#needs.refresh();
  }

  /** @param {ChangeJob} effect */
  change({ id, action }) {
    const job = table.get(id);
    if (action === "stop") job?.stop("user");
    else if (job) job.acknowledged.push(placeOf(this.#needs.manager));
  }

  /**
   * Have a command in the foreground for as long as `work` takes.
   * @template T @param {string} command @param {ShellJob["by"]} by @param {boolean} isPrivate
   * @param {(job: Job) => Promise<T>} work
   */
  async follow(command, by, isPrivate, work) {
    const { roster, refresh, manager } = this.#needs;
    const isReply = (/** @type {any} */ { message }) => message?.role === "assistant";
    const call = by === "model" ? newestFirst(manager).find(isReply) : undefined;
    const job = new Job(command, by, isPrivate, call?.id ?? placeOf(manager));
    table.set(job.id, job);
    const timers = roster.peers
      .flatMap(({ view }) => view.rows.flatMap(({ shell_seconds }) => shell_seconds ?? []))
      .map((seconds) => setTimeout(refresh, seconds * 1000 + 10));
    try {
      return await work(job);
    } finally {
      timers.forEach(clearTimeout);
      const { safely, expectRest, refresh } = (current ?? this).#needs;
      if (job.state === "foreground" || !job.started) {
        table.delete(job.id);
        job.output.discard();
        if (job.state !== "foreground") current?.announceSoon();
      }
      if (job.awaited) safely(expectRest)();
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
    const announce = this.#needs.safely(() => this.#announce());
    if (this.#in("background").every(({ ending }) => ending)) announce();
    else this.#timer ??= setTimeout(announce, TOGETHER_MS);
  }

  /** @param {boolean} quitting */
  end(quitting) {
    clearTimeout(this.#timer);
    if (!this.#needs.tools) return;
    current = undefined;
    for (const job of quitting ? table.values() : []) {
      job.stop("user");
      if (job.private) job.output.discard();
    }
  }

  /** Whether an extension could detach a command. */
  get #wanted() {
    return this.#needs.roster.peers.some(({ view }) => view.listen.includes("jobs_changed"));
  }

  /** The jobs of this conversation that are in this state. @param {ShellJob["state"]} state */
  #in(state) {
    const all = this.#needs.tools ? [...table.values()] : [];
    const here = (/** @type {Job} */ job) => state === "foreground" || this.#holds([job.place]);
    return all.filter((job) => this.#stateOf(job) === state && here(job));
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
    return places.some((place) => holds(this.#needs.manager, place));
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
    const { tools, safely } = this.#needs;
    this.#reviewing = true;
    for (const job of jobs) {
      const content = await (job.call && tools?.review(job.call, job.output.tail).catch(String));
      if (current !== this) return; // The extensions of a session that has ended see nothing.
      [job.reviewed, job.call] = [textOf(content), undefined];
    }
    this.#reviewing = false;
    safely(() => this.#announce())();
  }

  /** The idle event that follows lets the extensions' reactions make one request. */
  #announce() {
    const { roster, record, expectRest, manager, session } = this.#needs;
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
        job.announced.push(placeOf(manager));
        if (job.by === "user" && answered) job.acknowledged.push(placeOf(manager));
        if (job.by === "user") record(job);
      }
      const over = [...table.values()].filter(({ announced }) => announced.length);
      for (const job of over.slice(0, -KEPT))
        if (job.acknowledged.length && table.delete(job.id) && job.private) job.output.discard();
      roster.emit("jobs_changed", {});
    };
    if (ended.length) expectRest(tell);
    else tell();
  }
}
