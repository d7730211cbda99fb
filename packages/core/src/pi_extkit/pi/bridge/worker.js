// Calls to the extensions of one Python environment: deadlines, restarts, and giving up.
/** @import { Hub } from "./hub.js" */
/** @import { Extension, Message, Registration, Scope } from "./types.js" */
import { opening } from "./opening.js";
import { ask, lookUp } from "./questions.js";
import { within } from "./pi.js";
import { PROTOCOL, Transport } from "./transport.js";

// Deadlines count ticks, not time, so a suspended laptop or a blocked pi costs one tick.
const TICK_MS = 250;
const CALL_TICKS = 12;
const START_TICKS = 40;
// Failures in a row before we give up. A crash counts one and a hang two.
const STRIKES = 4;
const FORGIVE_MS = 60_000;

/** Processes between two sessions, by interpreter. @type {Map<string, Transport>} */
const parked = new Map();
let lastId = 0;

/** @typedef {{message: Message, scope: Scope, resolve(answer?: any): void, dialog?: AbortController}} Call */

export class Worker {
  /** @type {Extension[]} */
  extensions = [];
  /** @type {Map<number, Call>} */
  calls = new Map();
  /** @type {"new" | "starting" | "up" | "down"} */
  state = "new";
  /** Until Python has first started, but never for long. @type {Promise<unknown> | undefined} */
  patience;
  /** @type {Transport | undefined} */
  transport;
  /** @type {NodeJS.Timeout | undefined} */
  timer;
  hasRun = false;
  /** The cause of a restart that has yet to prove itself. */
  unreported = "";
  strikes = 0;
  failedAt = 0;

  /** @param {Hub} hub @param {Registration} registration */
  constructor(hub, registration) {
    this.hub = hub;
    this.registration = registration;
  }

  /** Whether an answer is due that may change which events the extensions want. */
  get unsettled() {
    for (const { message, dialog } of this.calls.values()) {
      if (message.type === "start" ? message.awaited : !dialog) return true;
    }
    return false;
  }

  start() {
    if (this.state !== "new") return;
    const started = this.connect(this.hub.reason);
    this.patience = within(CALL_TICKS * TICK_MS, started).then(() => (this.patience = undefined));
  }

  /** Resolves to undefined if Python cannot answer. @param {Message} message @param {Scope} scope */
  call(message, scope = {}) {
    this.start();
    if (this.state === "down") return Promise.resolve(undefined);
    /** @type {PromiseWithResolvers<any>} */
    const { promise, resolve } = Promise.withResolvers();
    const call = { message: { busy: this.hub.busy, ...message, id: ++lastId }, scope, resolve };
    this.calls.set(lastId, call);
    this.transport?.write(call.message);
    if (!this.timer) this.watch();
    if (this.state === "up") this.hub.painter.pauseFor(promise);
    return promise;
  }

  /** End the session. The process serves the next one, unless it should load new code. @param {boolean} reuse */
  async end(reuse) {
    for (const call of this.calls.values()) this.closeDialog(call, undefined);
    if (this.state !== "new" && (this.hasRun || reuse)) {
      await within(CALL_TICKS * TICK_MS, this.call({ type: "end" }));
      if (this.calls.size) this.giveUp("Python did not answer");
    }
    const { transport, registration } = this;
    if (reuse && transport?.alive && !this.calls.size && !parked.has(registration.python)) {
      transport.onLine = transport.onExit = () => {};
      parked.set(registration.python, transport);
      this.transport = undefined;
    }
    this.stop();
  }

  /** @param {string} reason */
  async connect(reason) {
    const { hub, registration } = this;
    const repeated = [...this.calls].filter(([, call]) => call.message.type !== "start");
    const earlier = [...this.calls.values()].find((call) => call.message.type === "start");
    this.calls.clear();
    this.state = "starting";
    const spare = parked.get(registration.python);
    parked.delete(registration.python);
    try {
      this.transport = spare?.alive ? spare : new Transport(registration, hub.log);
    } catch (error) {
      this.calls = new Map(repeated);
      return this.giveUp(String(error));
    }
    this.transport.onLine = hub.safely((line) => this.receive(JSON.parse(line)));
    this.transport.onExit = hub.safely((cause) => this.fail(cause, 1));
    const started = this.call({ type: "start", protocol: PROTOCOL, reason, ...opening(hub, this) });
    for (const [id, call] of repeated) {
      this.calls.set(id, call);
      this.transport.write(call.message);
    }
    await started;
    earlier?.resolve();
  }

  /** @param {Message} message */
  receive({ id, query, dialog, effects, answer }) {
    const call = this.calls.get(id);
    if (!call) return;
    if (query)
      return this.transport?.write({ fetched: id, value: lookUp(this.hub, query, call.scope) });
    if (dialog) call.dialog = new AbortController();
    else this.calls.delete(id);
    this.watch();
    if (call.message.type === "start" && !dialog) {
      this.state = "up";
      this.hasRun = true;
      this.hub.opened(this, answer);
    } else if (this.state === "up") this.strikes = 0;
    this.hub.apply(effects, call.scope);
    if (this.unreported && !this.timer) {
      const running = this.extensions.filter(({ down }) => !down);
      if (running.length)
        this.hub.complain(running, `${this.unreported}, and was restarted.`, "warning");
      this.unreported = "";
    }
    if (!call.dialog) return call.resolve(answer);
    const { signal } = call.dialog;
    const either = call.scope.signal ? AbortSignal.any([signal, call.scope.signal]) : signal;
    ask(this.hub, dialog, either).then(
      this.hub.safely((choice) => {
        if (!signal.aborted) this.closeDialog(call, choice);
        else if (typeof choice === "string") this.hub.returnText(choice); // Nobody else will take it.
      }),
    );
  }

  /** @param {Call} call @param {unknown} choice */
  closeDialog(call, choice) {
    if (!call.dialog) return;
    call.dialog.abort();
    call.dialog = undefined;
    this.transport?.write({ closed: call.message.id, value: { choice, busy: this.hub.busy } });
    this.watch();
  }

  /** Start the deadline anew, if Python owes an answer. */
  watch() {
    clearInterval(this.timer);
    this.timer = undefined;
    if (![...this.calls.values()].some((call) => !call.dialog)) return;
    const limit = this.state === "starting" ? START_TICKS : CALL_TICKS;
    let ticks = 0;
    this.timer = setInterval(
      this.hub.safely(() => {
        if (++ticks < limit) return;
        const cause = `Python did not answer within ${(limit * TICK_MS) / 1000} s`;
        this.fail(cause, this.state === "starting" ? STRIKES : 2);
      }),
      TICK_MS,
    );
  }

  /** @param {string} cause @param {number} strikes */
  fail(cause, strikes) {
    this.transport?.stop();
    clearInterval(this.timer);
    this.timer = undefined;
    if (Date.now() - this.failedAt > FORGIVE_MS) this.strikes = 0;
    this.failedAt = Date.now();
    this.strikes += strikes;
    if (this.strikes >= STRIKES || this.hub.ending) return this.giveUp(cause);
    for (const [id, call] of this.calls) {
      // Part of such a call has taken effect, so it cannot be repeated.
      if (call.dialog || (call.scope.command && strikes > 1)) this.drop(id, call);
    }
    this.unreported = cause;
    this.connect(this.hasRun ? "restart" : this.hub.reason);
  }

  /** @param {string} cause */
  giveUp(cause) {
    this.stop();
    this.hub.disable(this.extensions, cause);
  }

  stop() {
    this.state = "down";
    this.transport?.stop();
    for (const [id, call] of this.calls) this.drop(id, call);
    this.watch();
  }

  /** @param {number} id @param {Call} call */
  drop(id, call) {
    this.calls.delete(id);
    call.dialog?.abort();
    call.resolve();
  }
}
