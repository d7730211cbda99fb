// Which part deals with each of Python's operations. `tsc` keeps the tables whole.
/** @import { Bridge } from "./bridge.js" */
/** @import { Peer, Scope } from "./rpc/peer.js" */
/** @import { Change, ChangeAnswers, Effect, Query, QueryAnswers } from "./rpc/protocol.js" */
/** @import { Listener } from "./rpc/worker.js" */
import { askModel } from "./extras/consulting.js";
import { CARD_ENTRY } from "./extras/display.js";
import * as facts from "./extras/facts.js";
import { plainKindOf } from "./pi/commands.js";
import { inert } from "./pi/text.js";
import { execute, notRun } from "./shell/programs.js";

/**
 * @typedef {{[E in Effect as E["op"]]: (effect: E, peer: Peer, scope: Scope) => void}} Effects
 * @typedef {{[Q in Query as Q["op"]]: (query: Q, scope: Scope) => QueryAnswers[Q["op"]] | Promise<QueryAnswers[Q["op"]]>}} Queries
 * @typedef {{[C in Change as C["op"]]: (change: C, scope: Scope) => ChangeAnswers[C["op"]] | Promise<ChangeAnswers[C["op"]]>}} Changes
 */

/** Return the bridge's side of its workers. @param {Bridge} bridge @returns {Listener} */
export function route(bridge) {
  const { pi, ctx, session, notices, refresh, safely, log, lasting } = bridge;
  /** @type {Effects} */
  const effects = {
    send: (message, peer) => bridge.delivery.send(peer, message),
    submit: ({ text }) => bridge.intake.enter(text),
    nudge: (nudge) => bridge.delivery.nudge(nudge),
    tell: (tell) => bridge.delivery.tell(tell),
    run: (run, peer) => bridge.delivery.afterSends(() => bridge.lines.run(peer, run)),
    share_shell: ({ at_once }, { name }) => bridge.userShell.setShared(name, at_once),
    detach: (detach) => bridge.jobs.detach(detach),
    job: (change) => bridge.jobs.change(change),
    wake_job_waits: () => bridge.jobs.wake(),
    remove_at_exit: ({ path }) => bridge.jobs.sweeper.remove(path),
    expect_idle: () => bridge.activity.expectRest(),
    keys: ({ hints }, { name }) => bridge.legend.describe(name, hints),
    interrupt: ({ marker }) => bridge.interruption.begin(marker),
    context: (context, { name }) => bridge.stamps.addContext(name, context),
    pins: ({ pins }, { name }) => bridge.stamps.set(name, { pins }),
    note: (note, { name }) => bridge.stamps.set(name, { note }),
    labels: ({ labels }, { name }) => bridge.drafts.setLabels(name, labels),
    new_session: ({ prompt, entries }, _, scope) => scope.newSession?.(prompt, entries),
    progress: ({ text }, _, scope) => scope.progress?.(text),
    notify: ({ text, level }) => notices.notify(text, level),
    return_text: ({ texts }) => bridge.drafts.giveBack(texts),
    draft(change, _, { draft = "", redrafted }) {
      bridge.drafts.change(change, draft);
      if (change.text !== null) redrafted?.(change.text);
    },
    entry: ({ kind, data }) => pi.appendEntry(kind, data),
    remember: (memory, peer) => bridge.lifecycle.remember(peer, memory),
    show: (show, { name }) => bridge.display.show(name, show),
    card: ({ card }) => pi.appendEntry(CARD_ENTRY, { version: 1, card }),
    title: (title) => bridge.display.setTitle(title),
    working: (working, { name }) => bridge.display.setWorking(name, working),
    thinking_label: (label) => bridge.display.setThinkingLabel(label),
    alert: (alert) => bridge.display.alert(alert),
    set_name: ({ name }) => pi.setSessionName(inert(name)),
    compact: (compact) => bridge.compactor.request(compact),
    publish: ({ channel, data }) => pi.events.emit(channel, data),
    quit: () => ctx.shutdown(),
    view(view, peer) {
      peer.view = view;
      peer.ready = true;
      refresh();
    },
  };
  /** @type {Queries} */
  const queries = {
    busy: () => bridge.activity.busy,
    delivered: (query) => bridge.history.delivered(query),
    waiting_labels: () => [
      ...bridge.lifecycle.labels,
      ...bridge.delivery.labels,
      ...bridge.intake.waitingLabels,
    ],
    input: (_, { input }) => input ?? null,
    draft: (_, { draft }) => draft ?? null,
    replies: (query) => bridge.history.replies(query),
    kind: ({ text }) => plainKindOf(pi, text),
    expand: ({ text }) => session.expand(text),
    jobs: () => bridge.jobs.list(),
    job_output: (query) => bridge.jobs.output(query),
    output: (_, { output }) => output ?? null,
    transcript: (_, { messages }) => facts.transcript(messages ?? session.context),
    usage: () => facts.usage(session.stats),
    system_prompt: () => ctx.getSystemPrompt(),
    tools: () => pi.getActiveTools(),
    commands: () => facts.commands(pi),
    name: () => pi.getSessionName() ?? null,
    bookmarks: () => facts.bookmarks(ctx.sessionManager),
    model: () => session.model,
  };
  /** @type {Changes} */
  const changes = {
    set_bookmark({ id, label }) {
      const known = !!ctx.sessionManager.getEntry(id);
      if (known) pi.setLabel(id, label ? inert(label) : undefined);
      return known;
    },
    theme: (theme) => bridge.display.setTheme(theme),
    set_model: ({ model }) => session.setModel(model),
  };
  const answered = { ...queries, ...changes };
  return {
    ...{ safely, log, lasting },
    apply: (peer, effect, scope) => effects[effect.op](/** @type {never} */ (effect), peer, scope),
    lookUp: (query, scope) => answered[query.op](/** @type {never} */ (query), scope),
    show: ({ name }, ...args) => bridge.dialogs.ask(name, ...args),
    perform(peer, errand, signal, scope) {
      if (errand.op === "ask_model") return askModel(bridge, peer.name, errand, signal);
      if (errand.op === "watch_job") return bridge.jobs.watch(errand, signal);
      if (errand.op === "read_job") return bridge.jobs.read(errand);
      const guard = !errand.read_only && bridge.guards.against(scope);
      if (!guard) return execute(errand, signal);
      const problem = `${guard} allows only programs that read`;
      notices.complain([peer], `${errand.command[0]} was not run: ${problem}.`, "warning");
      return notRun(problem);
    },
    tellBusy: () => bridge.activity.tellBusy(),
    opening: (peer) => bridge.lifecycle.open(peer),
    lost: (peer, call) => bridge.guards.lost(peer, call),
    restarted: (...args) => bridge.lifecycle.restarted(...args),
    stopped: (...args) => bridge.lifecycle.stop(...args),
  };
}
