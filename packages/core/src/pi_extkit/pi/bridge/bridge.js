// The bridge of one session: all of its parts, their order, and their end.
/** @import { AgentSession, ExtensionAPI, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Joined } from "./index.js" */
/** @import { Lasting } from "./lasting.js" */
/** @import { Seam } from "./pi/seams.js" */
/** @import { Registration } from "./rpc/process.js" */
/** @import { Declaration, Row } from "./rpc/protocol.js" */
import { join } from "node:path";
import { Compactor } from "./extras/compaction.js";
import { Display } from "./extras/display.js";
import { watchDeclared } from "./extras/watching.js";
import { keyOfGuard, stoppedLine } from "./guard/arming.js";
import { flagsFor } from "./guard/flags.js";
import { Inheritance } from "./guard/inheritance.js";
import { Guards } from "./guard/verdicts.js";
import { Channel } from "./input/channel.js";
import { complete } from "./input/completion.js";
import { Dialogs } from "./input/dialogs.js";
import { Drafts } from "./input/drafts.js";
import { Keys } from "./input/keys.js";
import { Legend } from "./input/legend.js";
import { Painter } from "./input/painting.js";
import { Lifecycle } from "./lifecycle.js";
import { Activity } from "./messages/activity.js";
import { runCommand } from "./messages/commands.js";
import { Delivery } from "./messages/delivery.js";
import { History } from "./messages/history.js";
import { Intake } from "./messages/intake.js";
import { Interruption } from "./messages/interruption.js";
import { Lines } from "./messages/lines.js";
import { recoverPrompt } from "./messages/recovery.js";
import { Stamps } from "./messages/stamps.js";
import { Branch } from "./pi/branch.js";
import { PromptEditor } from "./pi/editor.js";
import { Foreground } from "./pi/foreground.js";
import { Mode } from "./pi/mode.js";
import { agent } from "./pi/modules.js";
import { Notices } from "./pi/notices.js";
import { Screen } from "./pi/screen.js";
import { describeMissing } from "./pi/seams.js";
import { Session } from "./pi/session.js";
import { Tools } from "./pi/tools.js";
import { route } from "./routes.js";
import { Roster } from "./rpc/roster.js";
import { Jobs } from "./shell/jobs.js";
import { UserShell } from "./shell/user.js";
import { runTool } from "./tools.js";

/** The format of the declarations that this bridge reads. */
const DECLARATION = 1;
/** Python's start competes with pi's first repaints, so it follows them unless it is needed sooner. */
const START_DELAY_MS = 50;

export class Bridge {
  ending = false;
  cleanup = new DisposableStack();
  folder = join(agent.getAgentDir(), "extkit");
  log = join(this.folder, "worker.log");

  /**
   * Each part gets this object, and sees of it what its folder's `parts.d.ts` names.
   * @param {ExtensionAPI} pi @param {ExtensionContext} ctx @param {SessionStartEvent["reason"]} reason
   * @param {{lasting: Lasting, found: AgentSession, missing: Seam[]}} process
   */
  constructor(pi, ctx, reason, { lasting, found, missing }) {
    this.pi = pi;
    this.ctx = ctx;
    this.reason = reason;
    this.lasting = lasting;
    this.missing = missing;
    this.interactive = ctx.mode === "tui";
    this.notices = new Notices(ctx, this.log);
    this.safely = this.notices.safely;
    /** @type {() => void} */
    this.refresh = this.safely(() => this.#refresh());
    this.branch = new Branch(ctx.sessionManager);
    this.screen = new Screen(ctx);
    this.editor = new PromptEditor(ctx, this.screen);
    this.session = new Session(found, this);
    this.mode = Mode.find(this);
    this.tools = new Tools(found);
    this.foreground = new Foreground();
    /** @type {Roster} */
    this.roster = new Roster(
      route(this),
      (peer) => this.interactive || this.lifecycle.shapesRequests(peer),
    );

    this.drafts = new Drafts(this);
    this.painter = new Painter(this);
    this.dialogs = new Dialogs(this);
    this.channel = new Channel(this);
    this.keys = new Keys(this);
    this.legend = new Legend(this);

    const prompts = watchDeclared(this);
    this.stamps = new Stamps(this);
    this.interruption = new Interruption(this);
    this.history = new History(this);
    this.lines = new Lines(this);
    this.intake = new Intake(this);
    this.intake.filter = prompts;
    this.delivery = new Delivery(this);
    this.activity = new Activity(this);

    this.jobs = new Jobs(this);
    this.userShell = new UserShell(this);
    this.guards = new Guards(this);
    this.inheritance = new Inheritance(this);
    this.display = new Display(ctx);
    this.compactor = new Compactor(this);
    this.lifecycle = new Lifecycle(this);
    this.#listen();
  }

  /**
   * Let an extension join the session.
   * @param {ExtensionAPI} pi The extension's own. @param {Registration} registration @param {Declaration} declaration
   * @returns {Joined}
   */
  add(pi, registration, declaration) {
    const { ctx, reason, inheritance, lasting, lifecycle } = this;
    const { isMain, isChild } = inheritance;
    const flags = flagsFor(pi, declaration, { ctx, reason, isMain, isChild }, lasting.untold);
    const peer = this.roster.add(registration, declaration, flags);
    const settings = Object(pi.getSettings())[peer.name];
    peer.guardKeys = declaration.guards.flatMap((guard) => keyOfGuard(guard, settings) ?? []);
    lifecycle.takeOver(peer);
    if (this.interactive && declaration.completed?.length) complete(this, peer);
    for (const flag of reason === "startup" ? flags : [])
      if (pi.getFlag(flag) === true) recoverPrompt(this, flag);
    if (declaration.protocol !== DECLARATION)
      lifecycle.stop([peer], "it and pi-extkit are of mismatched versions; upgrade both");
    return {
      command: (...args) => runCommand(this, peer, ...args),
      tool: (...args) => runTool(peer, ...args),
    };
  }

  #listen() {
    const { pi, screen, editor, drafts, roster, safely, lasting, missing } = this;
    // An editor can get a key before it is first painted.
    screen.onInput(safely(() => (editor.follow(), drafts.flush())));
    this.painter.shown.then(safely(() => this.ending || this.#open()));
    // pi raises this event after every extension's `session_start`.
    pi.on("resources_discover", () => {
      if (!this.interactive) roster.wake();
      if (missing.length && !lasting.warned) {
        const closed = missing.some(({ without }) => without === "close");
        const guards = closed ? " Until then, an armed guard lets only tools that read run." : "";
        this.notices.notify(`${describeMissing(missing)}.${guards}`, "warning");
      }
      lasting.warned = true;
    });
    pi.on("session_tree", async () => {
      const running = roster.peers.filter(({ down, worker }) => !down && worker.state !== "new");
      for (const peer of running)
        peer.tell({ op: "branch", entries: this.lifecycle.entries(peer) });
      roster.start();
      await roster.settled();
    });
    pi.on("session_shutdown", ({ reason }) => this.#end(reason));
  }

  /** The session's editor has been drawn. */
  #open() {
    const introduce = this.safely(() => this.legend.introduce());
    const start = this.safely(() => this.roster.start().then(introduce));
    setTimeout(start, START_DELAY_MS);
    this.drafts.open();
    this.jobs.open();
    this.refresh();
  }

  /** @param {string} reason */
  async #end(reason) {
    const quitting = reason === "quit";
    this.ending = true;
    this.channel.end(quitting);
    const runner = this.lines.end();
    const stopping = this.jobs.end(quitting);
    this.delivery.end();
    this.drafts.end();
    this.notices.screenGone = quitting && this.interactive;
    if (stopping) await stopping;
    await this.roster.end(reason !== "reload" && !quitting);
    // pi has already cleared the screen for a reload, and a last task may have drawn since.
    if (reason === "reload") for (const { name } of this.roster.peers) this.display.clear(name);
    if (runner) this.lifecycle.handOver(runner);
    this.editor.release();
    this.inheritance.end();
    this.tools.close();
    this.cleanup.dispose();
    this.notices.close();
  }

  #refresh() {
    const { roster, drafts, dialogs, guards } = this;
    if (!this.ending) this.inheritance.update();
    const views = roster.peers.flatMap(({ down, view }) => (down ? [] : [view]));
    const seconds = this.foreground.seconds ?? -1;
    /** @type {Partial<Row>[]} */
    const rows = views
      .flatMap((view) => view.rows)
      .filter(({ shell_seconds: after }) => (after ?? -1) <= seconds)
      .filter(({ draft_label: label }) => !label || drafts.keptLabels.includes(label));
    for (const peer of roster.peers) {
      const allowed = peer.down && guards.allowed(peer);
      if (allowed) rows.push({ text: stoppedLine(peer.name, allowed) });
    }
    if (dialogs.waiting)
      rows.push({ text: `${dialogs.waiting} has a question. It opens when you pause.` });
    const badges = views.flatMap((view) => view.badges);
    this.painter.show([...rows, ...drafts.rows], badges);
  }
}
