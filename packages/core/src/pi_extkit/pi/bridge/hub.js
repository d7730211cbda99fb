// One session: its extensions, their workers, and the events and effects between them and pi.
/** @import { AgentSession, ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Declaration, Extension, Message, Registration, Scope } from "./types.js" */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Activity } from "./activity.js";
import { Delivery } from "./delivery.js";
import { applyEffect } from "./effects.js";
import { guardTools, isArmed } from "./guard.js";
import { Intake } from "./intake.js";
import { Interruption } from "./interruption.js";
import { Keys } from "./keys.js";
import { shapesRequests, storedEntries } from "./opening.js";
import { Painter } from "./painter.js";
import { agent, inert } from "./pi.js";
import { shapeRequests } from "./request.js";
import { liveSession } from "./seams.js";
import { ShellWatch } from "./shell.js";
import { PROTOCOL } from "./transport.js";
import { Worker } from "./worker.js";

/** Python's start competes with pi's first frames, so it follows them unless it is needed sooner. */
const START_DELAY_MS = 50;
/** Text handed back while a session ended. pi may still overwrite the editor then. @type {string[]} */
const carried = [];

export class Hub {
  /** @type {Extension[]} */
  extensions = [];
  /** @type {Worker[]} */
  workers = [];
  /** To run once the editor is on screen. @type {(() => void)[]} */
  whenPainted = [];
  /** @type {(() => void) | undefined} */
  unstamp;
  started = false;
  ending = false;
  closed = false;

  /** @param {ExtensionAPI} pi @param {ExtensionContext} ctx @param {string} reason */
  constructor(pi, ctx, reason) {
    this.pi = pi;
    this.ctx = ctx;
    this.reason = reason;
    this.folder = join(agent.getAgentDir(), "extkit");
    this.log = join(this.folder, "worker.log");
    this.session = /** @type {AgentSession} */ (liveSession(pi));
    this.activity = new Activity(this);
    this.intake = new Intake(this);
    this.delivery = new Delivery(this);
    this.interruption = new Interruption(this);
    this.shell = new ShellWatch(this);
    this.keys = new Keys(this);
    this.painter = new Painter(this);
    guardTools(this);
    shapeRequests(this);
    this.unsubscribe = this.session?.subscribe(
      this.safely((event) => {
        this.interruption.observe(event);
        this.delivery.observe(event);
        this.activity.observe(event);
      }),
    );
    const start = this.safely(() => this.start());
    this.whenPainted.push(
      () => this.returnText(carried.splice(0).join("\n")),
      () => setTimeout(start, START_DELAY_MS),
    );
    // This event follows everyone's `session_start`.
    if (ctx.mode !== "tui") pi.on("resources_discover", start);
    pi.on("session_tree", () => this.changeBranch());
    pi.on("session_shutdown", (event) => this.end(event.reason));
  }

  get busy() {
    return this.activity.busy;
  }

  /**
   * Wrap a callback that runs outside pi's handlers, where a throw would end pi.
   * @template {any[]} A @template R @param {(...args: A) => R} callback
   */
  safely(callback) {
    return (/** @type {A} */ ...args) => {
      try {
        return this.closed ? undefined : callback(...args);
      } catch (error) {
        if (!this.faulted) this.complain(this.extensions, `the bridge failed (${error}).`, "error");
        this.faulted = true;
      }
    };
  }

  /** @param {Registration} registration @param {Declaration} declaration @param {string[]} flags */
  add(registration, declaration, flags) {
    let worker = this.workers.find(
      (w) => w.registration.python === registration.python && w.state === "new",
    );
    if (!worker) this.workers.push((worker = new Worker(this, registration)));
    const { name, view, protocol } = declaration;
    /** @type {Extension} */
    const extension = {
      name,
      declaration,
      worker,
      flags,
      view,
      pins: [],
      note: { text: null, closing: null },
      folder: registration.folder,
    };
    this.extensions.push(extension);
    if (protocol !== PROTOCOL)
      this.disable([extension], "it and pi-extkit are of mismatched versions; upgrade both");
    else if (this.session) worker.extensions.push(extension);
    else this.disable([extension], `pi ${agent.VERSION} is not supported; upgrade pi-extkit`);
  }

  /** Start the workers that are needed, in the background. */
  start() {
    for (const worker of this.ending ? [] : this.workers) {
      if (worker.state !== "new" || !worker.extensions.length) continue;
      if (this.ctx.mode === "tui" || worker.extensions.some((one) => shapesRequests(this, one)))
        worker.start();
    }
    this.started = true;
  }

  /** @param {Worker} worker @param {Record<string, string>} failures */
  opened(worker, failures) {
    for (const cause of new Set(Object.values(failures))) {
      this.disable(
        worker.extensions.filter(({ name }) => failures[name] === cause),
        cause,
      );
    }
    for (const extension of worker.extensions) if (!extension.down) extension.flags.length = 0;
  }

  /** Leave the field to plain pi, apart from armed guards. @param {Extension[]} extensions @param {string} cause */
  disable(extensions, cause) {
    const stopping = extensions.filter((extension) => !extension.down);
    for (const extension of stopping) {
      extension.down = cause;
      extension.view = { listen: [], bindings: [], rows: [], badges: [] };
      const { unsent, file } = extension.memory ?? {};
      // As the session ends, its file is the safer place, if it has one.
      if (!unsent || (this.ending && file)) continue;
      this.returnText(unsent);
      try {
        if (file) rmSync(file, { force: true });
      } catch {} // The text then comes back a second time, which is better than not at all.
    }
    if (!stopping.length || this.ending) return;
    const blocked = stopping.some((extension) => isArmed(this, extension))
      ? " Tools that can write stay blocked."
      : "";
    const [{ name, folder, declaration }] = stopping;
    const program = declaration.target.endsWith(".py") ? "pi-extkit" : name;
    const advice = `Run \`${program} doctor\`, then /reload; or drop it with \`pi remove "${folder}"\`.`;
    this.complain(stopping, `stopped: ${cause}.${blocked} ${advice}`, "error");
    this.painter.update();
  }

  /** @param {Worker} worker @param {string} event */
  wants(worker, event, extensions = worker.extensions) {
    if (!this.started) this.start();
    if (worker.state === "new" || worker.state === "down") return false;
    return worker.unsettled || extensions.some(({ view }) => view.listen.includes(event));
  }

  /** Tell every worker that wants it. Returns nothing if none does. @param {string} event @param {Message} data */
  emit(event, data = {}) {
    const listeners = this.workers.filter((worker) => this.wants(worker, event));
    if (listeners.length)
      return Promise.all(listeners.map((worker) => worker.call({ type: "event", event, data })));
  }

  /** @param {Message[]} effects @param {Scope} scope */
  apply(effects, scope) {
    for (const effect of effects) {
      const extension = this.extensions.find(({ name }) => name === effect.from);
      if (extension && !extension.down) this.safely(applyEffect)(this, extension, effect, scope);
    }
  }

  /** @param {string} to @param {string} name @param {string} args @param {ExtensionCommandContext} command */
  async command(to, name, args, command) {
    const extension = this.extensions.find((one) => one.name === to);
    if (extension?.down) return this.complain([extension], `stopped: ${extension.down}.`, "error");
    /** @type {Scope} */
    const scope = { command };
    await extension?.worker.call({ type: "command", to, name, arguments: args }, scope);
    await scope.after?.();
    // pi does not wait for a turn that a command started, and print mode would exit in it.
    if (!this.closed && !this.ctx.hasUI) await this.delivery.finished;
  }

  async changeBranch() {
    this.shell.skip();
    this.start();
    await Promise.all(
      this.workers
        .filter(({ state }) => state !== "new")
        .map((worker) => {
          const entries = Object.fromEntries(
            worker.extensions.map((one) => [one.name, storedEntries(this, one)]),
          );
          return worker.call({ type: "branch", entries });
        }),
    );
    this.activity.check();
  }

  /** @param {string} reason */
  async end(reason) {
    this.delivery.report();
    this.ending = true;
    await Promise.all(
      this.workers.map((worker) => worker.end(reason !== "reload" && reason !== "quit")),
    );
    this.keys.detach();
    this.unsubscribe?.();
    this.unstamp?.();
    this.activity.undo?.();
    this.closed = true;
  }

  /** Put text in the editor, ahead of the draft. @param {string} text */
  returnText(text) {
    if (!text) return;
    if (this.ending) return void carried.push(text);
    const draft = this.ctx.ui.getEditorText();
    this.ctx.ui.setEditorText(draft ? `${text}\n${draft}` : text);
  }

  /** @param {string} text @param {"info" | "warning" | "error"} level */
  notify(text, level) {
    const safe = text.split("\n").map(inert).join("\n");
    if (this.ctx.hasUI) this.ctx.ui.notify(safe, level);
    else process.stderr.write(`${safe}\n`);
  }

  /** @param {Extension[]} extensions @param {string} text @param {"warning" | "error"} level */
  complain(extensions, text, level) {
    try {
      this.notify(`${extensions.map(({ name }) => name).join(", ")}: ${text}`, level);
    } catch {} // The session has gone, and its screen with it.
  }
}
