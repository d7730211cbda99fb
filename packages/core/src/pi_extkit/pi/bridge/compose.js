// Builds the bridge for one session, and hands each capability what it needs.
/** @import { ExtensionAPI, ExtensionCommandContext, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent" */
/** @import { Peer, Scope } from "./rpc/peer.js" */
/** @import { Registration } from "./rpc/process.js" */
/** @import { Declaration, Row, Unsent } from "./rpc/protocol.js" */
import { join } from "node:path";
import { Channel } from "./capabilities/channel.js";
import { runCommand } from "./capabilities/commands.js";
import { complete } from "./capabilities/completion.js";
import { Dialogs } from "./capabilities/dialogs.js";
import { Drafts } from "./capabilities/drafts.js";
import { flagsFor, recoverPrompt } from "./capabilities/flags.js";
import { Guards } from "./capabilities/guard.js";
import { Inheritance } from "./capabilities/inheritance.js";
import { Keys } from "./capabilities/keys.js";
import { Lifecycle } from "./capabilities/lifecycle.js";
import { Notices } from "./capabilities/notices.js";
import { Painter } from "./capabilities/painting.js";
import { Prompts } from "./capabilities/prompts.js";
import { composeConversation } from "./conversation.js";
import { PromptEditor } from "./pi/editor.js";
import { Mode } from "./pi/mode.js";
import { agent } from "./pi/modules.js";
import { Screen } from "./pi/screen.js";
import { findSession, Session } from "./pi/session.js";
import { Tools } from "./pi/tools.js";
import { route } from "./routes.js";
import { Roster } from "./rpc/roster.js";
import { watchDeclared } from "./watching.js";

/** The format of the declarations that this bridge reads. */
const DECLARATION = 1;
/** Python's start competes with pi's first frames, so it follows them unless it is needed sooner. */
const START_DELAY_MS = 50;

/** @param {Partial<Row>} fields @returns {Row} */
const row = (fields) => ({
  ...{ text: "", hints: [], dim: false, shell_seconds: null, draft_label: null },
  ...fields,
});

/** @param {ExtensionAPI} pi @param {ExtensionContext} ctx @param {SessionStartEvent["reason"]} reason */
export function compose(pi, ctx, reason) {
  const { sessionManager: manager, ui } = ctx;
  const folder = join(agent.getAgentDir(), "extkit");
  const log = join(folder, "worker.log");
  const notices = new Notices(ctx, log);
  const { safely, complain } = notices;
  const screen = new Screen(ctx);
  const editor = new PromptEditor(ctx, screen);
  const found = findSession(pi);
  const session = found && new Session(found, pi, ctx, safely);
  const tools = found && new Tools(found);
  const { interactive } = screen;
  const mode = interactive ? Mode.find(ctx) : undefined;
  let ending = false;

  /** @type {Roster} */
  const roster = new Roster(
    {
      log,
      safely,
      tellBusy: () => !!conversation?.activity.tellBusy(),
      opening: (peer) => lifecycle.open(peer),
      apply: (...args) => routes?.apply(...args),
      lookUp: (...args) => routes?.lookUp(...args),
      show: ({ name }, ...args) => dialogs.ask(name, ...args),
      perform: (...args) => routes?.perform(...args),
      lost: (peer, call) => guards.lost(peer, call),
      restarted: (...args) => lifecycle.restarted(...args),
      stopped: stop,
    },
    (peer) => interactive || lifecycle.shapesRequests(peer),
  );
  const drafts = new Drafts({ pi, editor, screen, safely, changed: safely(refresh) });
  const returnText = (/** @type {(string | Unsent)[]} */ ...texts) => drafts.giveBack(texts);
  const handBack = safely((/** @type {string | Unsent} */ text, /** @type {string} */ why) => {
    returnText(text);
    notices.notify(why, "warning");
  });
  const painter = new Painter({ editor, screen, safely });
  const dialogs = new Dialogs({ ui, editor, screen, safely, returnText, changed: safely(refresh) });
  const guards = new Guards({ pi, manager, roster, tools, armed: refresh });
  const inheritance = new Inheritance({
    ...{ manager, roster },
    blocksWhileDown: (peer) => !!guards.allowed(peer),
    refusal: (...args) => guards.refusal(...args),
  });
  const lifecycle = new Lifecycle({
    ...{ pi, ctx, reason, folder, drafts, complain },
    allowedTools: (peer) => guards.allowed(peer),
  });
  /** @type {Channel} */
  const channel = new Channel({
    ...{ editor, screen, safely, drafts },
    shown: painter.shown,
    take: (data) => keys.take(data),
    questionOpen: () => dialogs.hasFocus,
  });
  const holdKeys = channel.hold.bind(channel);
  const prompts = new Prompts({ pi, roster, returnText, ending: () => ending });
  if (session)
    watchDeclared({
      ...{ pi, manager, session, roster, safely, returnText, prompts },
      ending: () => ending,
      warn: safely((text) => notices.notify(text, "warning")),
    });
  const conversation =
    session &&
    composeConversation({
      ...{ pi, manager, session, screen, editor, roster, safely, holdKeys, returnText, handBack },
      ...{ mode, tools, drafts, channel, prompts, refresh: safely(refresh) },
      holdsText: () => lifecycle.holdsText,
      untilPause: (signal) => dialogs.untilPause(signal),
    });
  const routes =
    session &&
    conversation &&
    route({
      ...conversation,
      ...{ pi, ctx, session, drafts, lifecycle, notices, refresh, guardAgainst },
      stats: () => found.getSessionStats(),
    });
  const keys = new Keys({
    ...{ pi, editor, roster, safely, channel, drafts },
    busy: () => !!conversation?.activity.busy,
    offering: () => conversation?.intake.offering,
    inShell: () => conversation?.jobs.foregroundSeconds !== undefined,
    guardKeys: (peer) => guards.keysOf(peer),
    perform(action, text, act) {
      const isMessage = action === "@submit" || action === "@follow-up";
      if (action === "@interrupt") conversation?.activity.noticeEscape();
      if (isMessage && conversation && !ending) conversation.intake.submit(text, act);
      else act();
    },
  });

  /** The extension whose guard keeps a call from running a program that may write. @param {Scope} scope */
  function guardAgainst({ invited, mayWrite }) {
    // A subagent's prompts and commands are a model's.
    const isChild = inheritance.isChild(interactive);
    if (mayWrite || (invited && !isChild)) return;
    return guards.armedBy ?? (isChild ? inheritance.armedBy : undefined);
  }

  /** Follow a change in what the extensions show or guard. */
  function refresh() {
    if (!ending) inheritance.update();
    const live = roster.peers.filter(({ down }) => !down);
    const seconds = conversation?.jobs.foregroundSeconds ?? -1;
    const rows = live
      .flatMap(({ view }) => view.rows)
      .filter(({ shell_seconds: after }) => (after ?? -1) <= seconds)
      .filter(({ draft_label: label }) => !label || drafts.keptLabels.includes(label));
    for (const peer of roster.peers) {
      const allowed = peer.down && guards.allowed(peer);
      const rest = allowed && (allowed.length ? "tools can only read" : "tools are blocked");
      if (rest) rows.push(row({ text: `${peer.name} has stopped; ${rest}` }));
    }
    if (dialogs.waiting)
      rows.push(row({ text: `${dialogs.waiting} has a question. It opens when you pause.` }));
    rows.push(...drafts.rows.map(row));
    painter.show(
      rows,
      live.flatMap(({ view }) => view.badges),
    );
  }

  /** @param {Peer[]} peers @param {string} cause */
  function stop(peers, cause) {
    lifecycle.stop(peers, cause);
    for (const { name } of peers) {
      conversation?.notes.silenceClosing(name);
      routes?.clearDisplay(name);
    }
    refresh();
  }

  // An editor can get a key before it is first painted.
  screen.onInput(
    safely(() => {
      editor.follow();
      drafts.flush();
    }),
  );
  painter.shown.then(
    safely(() => {
      if (ending) return;
      setTimeout(
        safely(() => roster.wake()),
        START_DELAY_MS,
      );
      drafts.open();
      conversation?.jobs.open();
    }),
  );
  // This event follows everyone's `session_start`.
  if (!interactive) pi.on("resources_discover", () => roster.wake());
  pi.on("session_tree", async () => {
    const running = roster.peers.filter(({ down, worker }) => !down && worker.state !== "new");
    for (const peer of running) peer.tell({ op: "branch", entries: lifecycle.entries(peer) });
    roster.start();
    await roster.settled();
  });
  pi.on("session_shutdown", async ({ reason }) => {
    ending = true;
    channel.end(reason === "quit");
    const runner = conversation?.lines.end();
    conversation?.jobs.end(reason === "quit");
    for (const part of [conversation?.delivery, conversation?.activity, drafts, guards, lifecycle])
      part?.end();
    await roster.end(reason !== "reload" && reason !== "quit");
    // pi has already cleared the screen for a reload, and a last task may have drawn since.
    if (reason === "reload") for (const { name } of roster.peers) routes?.clearDisplay(name);
    if (runner) lifecycle.handOver(runner);
    mode?.close();
    editor.release();
    inheritance.end();
    tools?.close();
    session?.close();
    notices.close();
  });

  return {
    get ending() {
      return ending;
    },

    /** @param {ExtensionAPI} own The extension's. @param {Registration} registration @param {Declaration} declaration */
    add(own, registration, declaration) {
      const typed = (/** @type {string} */ flag) => own.getFlag(flag) === true;
      const inherited = inheritance.flagsOf(declaration.name);
      const isNew = () =>
        !inheritance.isChild(interactive) &&
        !manager
          .getEntries()
          .some(
            (entry) =>
              entry.type === "message" ||
              (entry.type === "custom" && declaration.entries.includes(entry.customType)),
          );
      const flags = flagsFor(reason, declaration, {
        given: (flag) => typed(flag) || inherited.includes(flag),
        settings: () => (isNew() ? Object(own.getSettings())[declaration.name] : undefined),
      });
      const peer = roster.add(registration, declaration, flags);
      lifecycle.takeOver(peer);
      if (interactive && declaration.completed?.length) complete({ ui, editor, peer });
      const needs = {
        interactive,
        shown: painter.shown,
        prompt: session?.prompt.bind(session),
        handBack,
      };
      if (reason === "startup") for (const flag of flags.filter(typed)) recoverPrompt(needs, flag);
      if (declaration.protocol !== DECLARATION)
        stop([peer], "it and pi-extkit are of mismatched versions; upgrade both");
      else if (!session) stop([peer], `pi ${agent.VERSION} is not supported; upgrade pi-extkit`);
      return peer;
    },

    /** @param {Peer} peer @param {string} name @param {string} line @param {ExtensionCommandContext} command */
    command(peer, name, line, command) {
      const needs = {
        holdKeys,
        handBack,
        began: (/** @type {Promise<unknown>} */ ended) => conversation?.lines.commandBegan(ended),
        turnEnded: () =>
          Promise.all([conversation?.delivery.finished, conversation?.intake.finished]),
        complain: (/** @type {string} */ text) => complain([peer], text, "error"),
      };
      return runCommand(needs, peer, name, line, command);
    },
  };
}
