// Shell commands, the model's and the user's, that an extension can move to the background. In the
// terminal they outlast a reload and a change of session. Only the conversations that hold a command
// hear of its end.
/** @import { Peer } from "../rpc/peer.js" */
/** @import { ChangeJob, Detach, JobOutput, ReadJob, ShellJob, WatchJob } from "../rpc/protocol.js" */
/** @import { Shell } from "./parts.js" */
import { newestFirst } from "../pi/branch.js";
import { textOf } from "../pi/text.js";
import { event } from "../rpc/peer.js";
import { runCall } from "./detachable.js";
import { Job, JobTable } from "./job.js";

/** While other jobs still run, the news of an end waits this long for theirs. */
const TOGETHER_MS = 300;

/** @param {string} text @param {{lines: number, characters: number}} most */
const endOf = (text, { lines, characters }) =>
  text.trimEnd().slice(-characters).split("\n").slice(-lines).join("\n").toWellFormed();

export class Jobs {
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #reviewing = false;
  /** The functions that end the open waits for jobs. @type {Set<() => void>} */
  #waits = new Set();
  /** An extension has ended the waits, and one that was already on its way must end too. */
  #woken = false;
  #table;
  #parts;

  /** @param {Shell} parts */
  constructor(parts) {
    this.#parts = parts;
    const { interactive, lasting, session, tools, pi, dialogs } = parts;
    this.#table = interactive ? lasting.jobs : new JobTable();
    if (!interactive) pi.on("resources_discover", () => this.open());
    dialogs.sourceOfJob = (id) => this.#table.byId.get(id)?.source();
    session.onNavigated(() => this.#table.byId.size && this.#announce());
    session.subscribe(({ type }) => {
      if (type === "queue_update" && session.steering.length) this.wake();
    });
    tools.innermost = (call) => {
      if (call.name !== "bash" || !this.wanted) return;
      // The job keeps the model's own command, whatever a guard makes of it.
      return (execute, execution) =>
        this.follow(String(call.input.command), "model", false, async (job) => {
          job.call = call;
          job.timeout = Number(execution.input.timeout) || null;
          this.#time(job, 0);
          return runCall(job, lasting.spawns, execute, execution);
        });
    };
  }

  /** Whether an extension could detach a command. */
  get wanted() {
    return this.#parts.roster.peers.some(({ view }) => view.listen.includes("jobs_changed"));
  }

  get sweeper() {
    const { lasting, roster } = this.#parts;
    const peer = roster.peers.find(({ down }) => !down) ?? roster.peers[0];
    return Object.assign(lasting.sweeper, { python: peer.worker.registration.python });
  }

  /** From now on, this session announces the ends of jobs. */
  open() {
    const { safely, roster } = this.#parts;
    this.#table.onEnd = safely(() => {
      const othersRun = this.#unannounced().some(({ ending }) => !ending);
      if (!othersRun || this.#waits.size) return this.#announce();
      this.#timer ??= setTimeout(
        safely(() => this.#announce()),
        TOGETHER_MS,
      );
    });
    if (this.#table.byId.size) roster.start().then(safely(() => this.#announce()));
  }

  /** @returns {ShellJob[]} */
  list() {
    return [...this.#table.byId.values()].map((job) => ({
      ...{ id: job.id, command: job.command, by: job.by, private: job.private },
      ...{ output: job.output.path, printed: job.output.size, saved: job.output.saved },
      number: job.terms?.number ?? 0,
      state: this.#stateOf(job),
      seconds: ((job.ended ?? performance.now()) - job.began) / 1000,
      timeout: job.timeout,
      exit_code: job.ending?.exitCode ?? null,
      problem: job.ending?.problem ?? "",
      stopped_by: job.stopped?.by ?? null,
      here: this.#holds([job.place]),
      acknowledged: this.#covers(job, job.acknowledged),
      repeated: job.announced.length > 1,
    }));
  }

  /** @param {JobOutput} query */
  output(query) {
    const job = this.#table.byId.get(query.id);
    return endOf(job?.reviewed ?? job?.output.tail(query.characters) ?? "", query);
  }

  /** Return the output that the model has not been given in this conversation. @param {ReadJob} errand */
  async read(errand) {
    const { branch, tools } = this.#parts;
    const job = this.#table.byId.get(errand.id);
    if (!job || job.private) return null;
    const from = [...job.given].findLast(([place]) => branch.holds(place))?.[1] ?? 0;
    job.given.set(branch.place, job.output.size);
    const printed = job.output.tail(undefined, from);
    const all = job.call && printed ? textOf(await tools.review(job.call, printed)) : printed;
    const text = endOf(all, errand);
    return { text, cut: text.length < all.trimEnd().length };
  }

  /** Wait for a job, and resolve to whether a message in pi's own queue waits for the model. @param {WatchJob} errand @param {AbortSignal} signal */
  async watch({ id, printed, timeout }, signal) {
    const { session, safely } = this.#parts;
    const job = this.#table.byId.get(id);
    if (job && !this.#woken && !signal.aborted && !session.steering.length) {
      const { promise, resolve } = /** @type {PromiseWithResolvers<void>} */ (
        Promise.withResolvers()
      );
      const end = () => resolve();
      const check = safely(() => {
        if (job.output.size > (printed ?? Infinity) || this.#stateOf(job) !== "background") end();
      });
      const timer = setTimeout(end, timeout * 1000);
      this.#waits.add(end);
      signal.addEventListener("abort", end);
      job.events.on("change", check);
      check();
      await promise;
      clearTimeout(timer);
      this.#waits.delete(end);
      job.events.off("change", check);
    }
    this.#woken = false;
    return session.steering.length > 0;
  }

  wake() {
    this.#woken = true;
    for (const end of this.#waits) end();
  }

  /** @param {Detach} terms */
  detach(terms) {
    const job = this.#table.byId.get(terms.id);
    if (!job?.leave(terms, this.sweeper)) return;
    this.#parts.screen.yieldToAgent();
    this.#parts.foreground.commands.delete(job);
    this.#parts.roster.emit("jobs_changed", {});
    this.#parts.refresh();
  }

  /** @param {ChangeJob} effect */
  change({ id, action, reason }) {
    const job = this.#table.byId.get(id);
    if (action === "stop") return job?.stop("extension", reason);
    job?.acknowledged.push(this.#parts.branch.place);
    this.#table.prune();
  }

  /**
   * Have a command in the foreground for as long as `work` takes.
   * @template T @param {string} command @param {ShellJob["by"]} by @param {boolean} isPrivate
   * @param {(job: Job) => Promise<T>} work
   */
  async follow(command, by, isPrivate, work) {
    const { roster, refresh, branch, foreground, interactive, safely, activity } = this.#parts;
    const isReply = (/** @type {any} */ { message }) => message?.role === "assistant";
    const call = by === "model" ? newestFirst(branch.manager).find(isReply) : undefined;
    const job = new Job(this.#table, command, by, isPrivate, call?.id ?? branch.place);
    if (isPrivate) job.output.onCreate = () => this.sweeper.remove(job.output.path);
    foreground.commands.add(job);
    // Some rows above the editor show only once a command has run for a while.
    const timers = (interactive ? roster.peers : [])
      .flatMap(({ view }) => view.rows.flatMap(({ shell_seconds }) => shell_seconds ?? []))
      .map((seconds) => setTimeout(refresh, seconds * 1000 + 10));
    try {
      return await work(job);
    } finally {
      foreground.commands.delete(job);
      [...timers, job.clock].forEach(clearTimeout);
      if (job.state === "foreground" || !job.started) {
        job.spawned.timer = undefined;
        this.#table.byId.delete(job.id);
        job.output.discard();
        if (job.state !== "foreground") this.#table.onEnd?.();
      }
      if (job.awaited) safely(() => activity.expectRest())();
      if (timers.length) refresh();
    }
  }

  /** End the session. If jobs have to end with it, return a promise that they have gone. @param {boolean} quitting */
  end(quitting) {
    clearTimeout(this.#timer);
    this.#table.onEnd = undefined;
    const jobs = quitting || !this.#parts.interactive ? [...this.#table.byId.values()] : [];
    for (const job of jobs) job.stop("exit");
    for (const job of jobs) if (job.private) job.output.discard();
    return jobs.length ? Promise.all(jobs.map(({ stopped }) => stopped?.done)) : undefined;
  }

  /** Tell the extensions when the model's command reaches the next age that one has asked for. @param {Job} job @param {number} after */
  #time(job, after) {
    const { roster, safely, foreground } = this.#parts;
    const ages = (/** @type {Peer} */ { down, view }) => (down ? [] : (view.ages ?? []));
    const seconds = Math.min(...roster.peers.flatMap(ages).filter((age) => age > after));
    if (seconds === Infinity || !foreground.commands.has(job)) return;
    // The first age comes early if the command's own timeout would get there first.
    const due = after ? seconds : Math.min(seconds, (job.timeout ?? Infinity) / 2);
    const tell = () => {
      const peers = roster.peers.filter((peer) => ages(peer).includes(seconds));
      const told = peers.map((peer) => peer.tell(event("job_aged", { id: job.id, seconds })));
      const next = () => {
        job.spawned.deciding = undefined;
        this.#time(job, seconds);
      };
      job.spawned.deciding = Promise.all(told).then(safely(next));
    };
    job.clock = setTimeout(safely(tell), job.began + due * 1000 - performance.now());
  }

  /** The jobs of this conversation that run in the background, as far as it has heard. */
  #unannounced() {
    const all = [...this.#table.byId.values()];
    return all.filter((job) => this.#stateOf(job) === "background" && this.#holds([job.place]));
  }

  /** An end counts in a conversation once it has been announced there. @param {Job} job @returns {ShellJob["state"]} */
  #stateOf(job) {
    if (!job.ending) return job.state;
    if (this.#holds([job.place]) && !this.#covers(job, job.announced)) return "background";
    return job.stopped?.by === "extension" ? "stopped" : "ended";
  }

  /** The result of the user's own command is recorded only once, so any place will do for it. @param {Job} job @param {string[]} places */
  #covers(job, places) {
    return job.by === "user" ? places.length > 0 : this.#holds(places);
  }

  /** @param {string[]} places */
  #holds(places) {
    return places.some((place) => this.#parts.branch.holds(place));
  }

  /** Pass the output of these jobs through the extensions that filter tool results. @param {Job[]} jobs */
  async #review(jobs) {
    const { tools, safely } = this.#parts;
    this.#reviewing = true;
    for (const job of jobs) {
      const content = await (job.call && tools.review(job.call, job.output.tail()).catch(String));
      if (this.#parts.ending) return; // The filters may have gone, so the next session tries again.
      job.reviewed = textOf(content);
    }
    this.#reviewing = false;
    safely(() => this.#announce())();
  }

  /** Tell the extensions of ended jobs. An idle event follows, so that their reactions make one request. */
  #announce() {
    const { roster, userShell, activity, branch, session, ending } = this.#parts;
    this.#timer = void clearTimeout(this.#timer);
    if (ending || this.#reviewing || session.navigating) return;
    const ended = this.#unannounced().filter(({ ending }) => ending);
    const unseen = ended.filter(({ call, reviewed }) => call && reviewed === undefined);
    if (unseen.length) return void this.#review(unseen);
    const answered = roster.peers.some((peer) => !peer.down && peer.declaration.answers_shell);
    const tell = () => {
      for (const job of ended) {
        job.announced.push(branch.place);
        if (job.by === "user" && answered) job.acknowledged.push(branch.place);
        if (job.by === "user") userShell.record(job);
      }
      this.#table.prune();
      roster.emit("jobs_changed", {});
      for (const job of ended) job.events.emit("change");
    };
    if (ended.length) activity.expectRest(tell);
    else tell();
  }
}
