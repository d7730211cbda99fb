// Calls to the extensions of one Python environment: deadlines, restarts, and giving up.
/** @import { CallState } from "./calls.js" */
/** @import { Peer, Scope } from "./peer.js" */
/** @import { Registration } from "./process.js" */
/** @import { AskModel, Call, Change, Edit, Effect, Execute, Query, Question, Read, ReadJob, Request, Result, Select, Start, ToBridge, WatchJob } from "./protocol.js" */
import * as rules from "./calls.js";
import { PythonProcess } from "./process.js";
import { Strikes } from "./restarts.js";
import { within } from "./time.js";

/**
 * The bridge's side of a worker.
 * @typedef {object} Listener
 * @property {string} log
 * @property {{parked: Map<string, PythonProcess>, lastCall: number}} lasting
 * @property {<A extends any[], R>(callback: (...args: A) => R) => (...args: A) => R | undefined} safely
 * @property {() => boolean} tellBusy Whether the agent is busy. If so, an idle event is then owed.
 * @property {(peer: Peer) => Start} opening
 * @property {(peer: Peer, effect: Effect, scope: Scope) => void} apply
 * @property {(query: Query | Change, scope: Scope) => unknown} lookUp
 * @property {(peer: Peer, dialog: Select | Edit | Read, signal: AbortSignal, invited: boolean) => Promise<unknown>} show
 * @property {(peer: Peer, errand: Execute | AskModel | ReadJob | WatchJob, signal: AbortSignal, scope: Scope) => unknown} perform
 * @property {(peer: Peer, call: Call) => void} lost The call will get no answer.
 * @property {(peers: Peer[], cause: string, cut: string[]) => void} restarted
 * @property {(peers: Peer[], cause: string) => void} stopped
 *
 * @typedef {CallState & {
 *   peer: Peer, request: Request, scope: Scope, repeated: boolean, waits?: number, errands?: AbortController,
 *   resolve(answer?: any): void, letGo(): void,
 * }} Open
 */

const DEADLINE_MS = rules.CALL_TICKS * rules.TICK_MS;

export class Worker {
  /** @type {Peer[]} */
  peers = [];
  /** @type {"new" | "up" | "ending" | "down"} */
  state = "new";
  /** This is set until its extensions are first ready, or until they have had a few seconds. @type {Promise<unknown> | undefined} */
  patience;
  /** @type {Map<number, Open>} */
  #calls = new Map();
  /** @type {Set<{done(): boolean, resolve(value?: unknown): void}>} */
  #waiters = new Set();
  /** @type {PythonProcess | undefined} */
  #process;
  /** Closes the dialogs of the current process. */
  #dialogs = new AbortController();
  /** Stops its programs and its questions to models. Unlike dialogs, those may finish while the session ends. */
  #errands = new AbortController();
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #strikes = new Strikes();
  /** A restart of which the user is told only once it has worked. @type {{cause: string, cut: string[]} | undefined} */
  #unreported;
  #listener;

  /** @param {Registration} registration @param {Listener} listener */
  constructor(registration, listener) {
    this.registration = registration;
    this.#listener = listener;
  }

  /** Whether a prompt has to wait for what the user did before it. */
  get holdsPrompts() {
    return this.#some((open) => counts(open) && rules.holdsPrompts(open));
  }

  /** @param {Peer} peer */
  hasOpen(peer) {
    return this.#some((open) => open.peer === peer && counts(open));
  }

  settled() {
    return this.#until(() => !this.holdsPrompts);
  }

  start() {
    if (this.state !== "new") return;
    this.state = "up";
    this.#connect();
    const ready = this.#until(() => this.peers.every((peer) => peer.ready || peer.down));
    this.patience = within(DEADLINE_MS, ready).then(() => (this.patience = undefined));
  }

  /** @param {Peer} peer @param {Call} call @param {Scope} scope */
  call(peer, call, scope) {
    if (!peer.down) this.start();
    /** @type {PromiseWithResolvers<any>} */
    const answer = Promise.withResolvers();
    /** @type {PromiseWithResolvers<void>} */
    const letGo = Promise.withResolvers();
    const { name: to } = peer;
    /** @type {Open} */
    const open = {
      ...{ to, op: call.op, stage: "sent", ticks: 0, task: false, acted: false },
      ...{ peer, scope, patience: scope.patience, repeated: false },
      request: {
        type: "call",
        id: ++this.#listener.lasting.lastCall,
        to,
        busy: this.#listener.tellBusy(),
        call,
      },
      resolve: answer.resolve,
      letGo: letGo.resolve,
    };
    if (peer.down || this.state === "down") this.#drop(open);
    else {
      this.#send(open);
      if (call.op === "tool") {
        const cancel = () => this.#cancel(open);
        scope.signal?.addEventListener("abort", cancel);
        answer.promise.then(() => scope.signal?.removeEventListener("abort", cancel));
      }
      this.#review();
    }
    return { answer: answer.promise, letGo: letGo.promise };
  }

  /** End the session. The process serves the next one, unless it should load new code. @param {boolean} reuse */
  async end(reuse) {
    if (this.state === "up" && (reuse || this.#process?.heard)) {
      this.state = "ending";
      this.#dialogs.abort();
      await within(
        DEADLINE_MS,
        this.#until(() => !this.#some(rules.holdsEnd)),
      );
      for (const open of this.#calls.values()) {
        if (open.task) this.#cancel(open);
        else open.errands?.abort();
      }
      for (const peer of this.#live()) peer.tell({ op: "end" });
      await within(
        DEADLINE_MS,
        this.#until(() => !this.#calls.size),
      );
      if (this.#calls.size) this.#giveUp("Python did not answer");
    }
    const { python } = this.registration;
    const { parked } = this.#listener.lasting;
    if (reuse && this.#process?.alive && !this.#calls.size && !parked.has(python)) {
      this.#process.onMessage = this.#process.onExit = () => {};
      parked.set(python, this.#process);
      this.#process = undefined;
    }
    this.#stop();
  }

  #live() {
    return this.peers.filter(({ down }) => !down);
  }

  /** @param {(open: Open) => boolean} test */
  #some(test) {
    for (const open of this.#calls.values()) if (test(open)) return true;
    return false;
  }

  /** @param {() => boolean} done */
  #until(done) {
    return new Promise((resolve) =>
      done() ? resolve(true) : this.#waiters.add({ done, resolve }),
    );
  }

  /** @param {Open[]} repeated */
  #connect(repeated = []) {
    const { python } = this.registration;
    const { safely, log, opening } = this.#listener;
    const { parked } = this.#listener.lasting;
    const spare = parked.get(python);
    parked.delete(python);
    try {
      const process = spare?.alive ? spare : new PythonProcess(this.registration, log);
      process.onMessage = safely((message) => this.#receive(message));
      process.onExit = safely((cause) => this.#fail(cause, "crash"));
      this.#process = process;
      for (const peer of this.#live()) peer.ask(opening(peer));
    } catch (error) {
      for (const open of repeated) this.#drop(open);
      return this.#giveUp(String(error));
    }
    for (const open of repeated) {
      rules.enter(open, "sent", false);
      this.#send(Object.assign(open, { repeated: true }));
    }
  }

  /** @param {Open} open */
  #send(open) {
    this.#calls.set(open.request.id, open);
    this.#process?.write(open.request);
  }

  /** @param {ToBridge} message */
  #receive(message) {
    if (message.type === "question") this.#answer(message);
    else if (message.type === "result") this.#finish(message);
    else if (message.type === "effects") {
      const scope = this.#calls.get(message.call ?? 0)?.scope;
      this.#apply(this.#peer(message.extension), message.effects, scope);
    } else {
      const open = this.#calls.get(message.id);
      if (open && open.stage !== "asking") rules.enter(open, message.stage, message.task);
    }
    this.#review();
  }

  /** @param {string} name */
  #peer(name) {
    return this.#live().find((peer) => peer.name === name);
  }

  /** @param {Peer | undefined} peer @param {Effect[]} effects @param {Scope} scope */
  #apply(peer, effects, scope = {}) {
    const { safely, apply } = this.#listener;
    if (peer && !peer.down) for (const effect of effects) safely(apply)(peer, effect, scope);
  }

  /** @param {Result} result */
  #finish({ id, outcome, answer, effects }) {
    const open = this.#calls.get(id);
    if (!open) return;
    const { peer, op } = open;
    this.#calls.delete(id);
    if (op !== "start" && !this.#some(({ repeated }) => repeated)) this.#strikes.forgive();
    if (outcome === "failed") this.#listener.stopped([peer], String(answer));
    if (outcome !== "done") return this.#drop(open);
    if (op === "start") {
      peer.started = true;
      peer.flags.length = 0;
    }
    this.#apply(peer, effects, open.scope);
    open.resolve(answer);
    open.letGo();
  }

  /** @param {Question} message */
  #answer({ id, extension, call, question }) {
    const { safely, lookUp, show, perform } = this.#listener;
    const process = this.#process;
    const [peer, open] = [this.#peer(extension), this.#calls.get(call ?? 0)];
    /** @param {unknown} value */
    const reply = (value) => process?.write({ type: "answer", id, value });
    const { op } = question;
    const errand =
      op === "execute" || op === "ask_model" || op === "read_job" || op === "watch_job";
    if (op !== "select" && op !== "edit" && op !== "read" && !errand)
      return void Promise.resolve(safely(lookUp)(question, open?.scope ?? {})).then(reply, () =>
        reply(null),
      );
    if (!peer || (call && !open)) return reply(null);
    if (open) rules.enter(Object.assign(open, { errand, waits: (open.waits ?? 0) + 1 }), "asking");
    const ends = errand
      ? [this.#errands, open && (open.errands ??= new AbortController())]
      : [this.#dialogs];
    const signal = AbortSignal.any([...ends, open?.scope].flatMap((one) => one?.signal ?? []));
    const closed = (/** @type {unknown} */ choice) => {
      // A coroutine can wait for several at once.
      if (open?.waits && !--open.waits && open.stage === "asking") rules.enter(open, "began");
      reply(choice);
      this.#review();
    };
    // The user can neither cancel this decision nor type during it, so its wait is kept short.
    if (
      errand &&
      op !== "read_job" &&
      open &&
      !open.task &&
      !open.scope.signal &&
      !open.scope.mayWait
    )
      question.timeout = Math.min(question.timeout, DEADLINE_MS / 1000);
    const answer = errand
      ? safely(perform)(peer, question, signal, open?.scope ?? {})
      : show(peer, question, signal, !!open?.scope.invited);
    Promise.resolve(answer).then(closed, () => closed(null));
  }

  /** Act on what has changed, and keep the clock running while it matters. */
  #review() {
    for (const open of this.#calls.values()) if (rules.isLetGo(open)) open.letGo();
    const proving = (/** @type {Open} */ open) =>
      (open.op === "start" || open.repeated) && rules.holdsPrompts(open);
    if (this.#unreported && !this.#some(proving)) {
      this.#listener.restarted(this.#live(), this.#unreported.cause, this.#unreported.cut);
      this.#unreported = undefined;
    }
    for (const waiter of this.#waiters) {
      if (waiter.done() && this.#waiters.delete(waiter)) waiter.resolve();
    }
    this.#process?.keepAlive(this.#calls.size > 0);
    if (this.#some(rules.isTimed))
      this.#timer ??= setInterval(
        this.#listener.safely(() => this.#tick()),
        rules.TICK_MS,
      );
    else this.#timer = void clearInterval(this.#timer);
  }

  #tick() {
    const { overrun, skip } = rules.tick([...this.#calls.values()], !!this.#process?.heard);
    const cause = `Python did not answer within ${(overrun * rules.TICK_MS) / 1000} s`;
    if (overrun) return this.#fail(cause, overrun === rules.START_TICKS ? "no start" : "hang");
    for (const open of skip) {
      // The call may have begun just now, so only Python can say whether it was skipped.
      rules.enter(open, "sent");
      this.#process?.write({ type: "cancel", id: open.request.id });
    }
    this.#review();
  }

  /** @param {string} cause @param {"crash" | "hang" | "no start"} fault */
  #fail(cause, fault) {
    if (!this.#strikes.add(fault, Date.now()) || this.state === "ending")
      return this.#giveUp(cause);
    this.#process?.stop();
    this.#dialogs.abort();
    this.#errands.abort();
    [this.#dialogs, this.#errands] = [new AbortController(), new AbortController()];
    const calls = [...this.#calls.values()];
    const lost = calls.filter((open) => !rules.isRepeatable(open));
    for (const open of lost) this.#drop(open);
    this.#calls.clear();
    const cut = [...(this.#unreported?.cut ?? []), ...lost.flatMap(title)];
    this.#unreported = undefined;
    this.#connect(calls.filter(rules.isRepeatable));
    if (this.state === "up") this.#unreported = { cause, cut };
    this.#review();
  }

  /** @param {string} cause */
  #giveUp(cause) {
    this.#unreported = undefined;
    this.#listener.stopped(this.peers, cause);
    this.#stop();
  }

  #stop() {
    this.state = "down";
    this.#process?.stop();
    this.#dialogs.abort();
    this.#errands.abort();
    for (const open of this.#calls.values()) this.#drop(open);
    this.#review();
  }

  /** Stop a task without waiting for it. @param {Open} open */
  #cancel(open) {
    if (!this.#calls.has(open.request.id)) return;
    this.#process?.write({ type: "cancel", id: open.request.id });
    this.#drop(open);
    this.#review();
  }

  /** @param {Open} open */
  #drop(open) {
    this.#calls.delete(open.request.id);
    open.errands?.abort();
    this.#listener.safely(this.#listener.lost)(open.peer, open.request.call);
    open.resolve();
    open.letGo();
  }
}

/** Whether this call can make a prompt wait. A start that nothing depends on cannot. @param {Open} open */
const counts = ({ op, peer }) => op !== "start" || peer.awaited;

/** Name a call for the user. @param {Open} open @returns {string[]} */
function title({ to, request: { call } }) {
  if (call.op === "command") return [`/${call.name} ${call.arguments}`.trim().slice(0, 200)];
  if (call.op === "tool") return [`the tool ${call.name}`];
  return call.op === "start"
    ? []
    : [`${to}'s ${call.op === "event" ? call.name : call.op} handler`];
}
