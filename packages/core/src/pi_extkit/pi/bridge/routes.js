// Which capability deals with each of Python's effects, queries and errands. `tsc` keeps the tables
// whole.
/** @import { ExtensionAPI, ExtensionContext, SessionStats } from "@earendil-works/pi-coding-agent" */
/** @import { Compactor } from "./capabilities/compaction.js" */
/** @import { Display } from "./capabilities/display.js" */
/** @import { Drafts } from "./capabilities/drafts.js" */
/** @import { Lifecycle } from "./capabilities/lifecycle.js" */
/** @import { Notices } from "./capabilities/notices.js" */
/** @import { composeConversation } from "./conversation.js" */
/** @import { Session } from "./pi/session.js" */
/** @import { Peer, Scope } from "./rpc/peer.js" */
/** @import { AskModel, Effect, Execute, Query, QueryAnswers } from "./rpc/protocol.js" */
import { inert } from "./logic/text.js";
import { plainKindOf } from "./pi/commands.js";
import { rare } from "./rare.js";

export const CARD_ENTRY = "extkit-card";

/**
 * @typedef {{[E in Effect as E["op"]]: (effect: E, peer: Peer, scope: Scope) => void}} Effects
 * @typedef {{[Q in Query as Q["op"]]: (query: Q, scope: Scope) => QueryAnswers[Q["op"]] | Promise<QueryAnswers[Q["op"]]>}} Queries
 */

/**
 * @param {ReturnType<typeof composeConversation> & {
 *   pi: ExtensionAPI, ctx: ExtensionContext, session: Session, stats(): SessionStats,
 *   drafts: Drafts, lifecycle: Lifecycle, notices: Notices, refresh(): void,
 *   guardAgainst(scope: Scope): string | undefined,
 * }} parts
 */
export function route({ pi, ctx, session, drafts, lifecycle, notices, ...parts }) {
  const { stats, refresh, guardAgainst, ...conversation } = parts;
  const { activity, delivery, history, intake, interruption, jobs, lines, notes, shell } =
    conversation;
  /** @type {{display?: Display, compactor?: Compactor}} */
  const made = {};
  const display = () => (made.display ??= new (rare("display").Display)(ctx));
  const compactor = () =>
    (made.compactor ??= new (rare("compaction").Compactor)({
      ...{ ctx, session, safely: notices.safely },
      working: () => activity.working,
      afterSends: (act) => delivery.afterSends(act),
    }));
  /** @type {Effects} */
  const effects = {
    send: (message, peer) => delivery.send(peer, message),
    submit: ({ text }) => intake.enter(text),
    nudge: (nudge) => delivery.nudge(nudge),
    tell: (tell) => delivery.tell(tell),
    run: (run, peer) => delivery.afterSends(() => lines.run(peer, run)),
    share_shell: ({ at_once }, { name }) => shell.setShared(name, at_once),
    detach: (detach) => jobs.detach(detach),
    job: (change) => jobs.change(change),
    interrupt: ({ marker }) => interruption.begin(marker),
    context: (context, { name }) => notes.addContext(name, context),
    pins: ({ pins }, { name }) => notes.set(name, { pins }),
    note: (note, { name }) => notes.set(name, { note }),
    labels: ({ labels }, { name }) => drafts.setLabels(name, labels),
    new_session: ({ prompt, entries }, _, scope) => scope.newSession?.(prompt, entries),
    progress: ({ text }, _, scope) => scope.progress?.(text),
    notify: ({ text, level }) => notices.notify(text, level),
    return_text: ({ texts }) => drafts.giveBack(texts),
    draft(change, _, { draft = "", redrafted }) {
      drafts.change(change, draft);
      if (change.text !== null) redrafted?.(change.text);
    },
    entry: ({ kind, data }) => pi.appendEntry(kind, data),
    remember: (memory, peer) => lifecycle.remember(peer, memory),
    show: (show, { name }) => display().show(name, show),
    card: ({ card }) => pi.appendEntry(CARD_ENTRY, { version: 1, card }),
    title: (title) => display().setTitle(title),
    working: (working, { name }) => display().setWorking(name, working),
    thinking_label: (label) => display().setThinkingLabel(label),
    alert: (alert) => display().alert(alert),
    set_name: ({ name }) => pi.setSessionName(inert(name)),
    compact: (compact) => compactor().request(compact),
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
    busy: () => activity.tellBusy(),
    delivered: (query) => history.delivered(query),
    waiting_labels: () => [...lifecycle.labels, ...delivery.labels, ...intake.waitingLabels],
    input: (_, { input }) => input ?? null,
    draft: (_, { draft }) => draft ?? null,
    replies: (query) => history.replies(query),
    kind: ({ text }) => plainKindOf(pi, text),
    expand: ({ text }) => session.expand(text),
    jobs: () => jobs.list(),
    job_output: (query) => jobs.output(query),
    output: (_, { output }) => output ?? null,
    transcript: (_, { messages }) => rare("facts").transcript(messages ?? session.context),
    usage: () => rare("facts").usage(stats()),
    system_prompt: () => ctx.getSystemPrompt(),
    tools: () => pi.getActiveTools(),
    commands: () => rare("facts").commands(pi),
    name: () => pi.getSessionName() ?? null,
    bookmarks: () => rare("facts").bookmarks(ctx.sessionManager),
    set_bookmark({ id, label }) {
      const known = !!ctx.sessionManager.getEntry(id);
      if (known) pi.setLabel(id, label ? inert(label) : undefined);
      return known;
    },
    theme: (theme) => display().setTheme(theme),
    model: () => session.model,
    set_model: ({ model }) => session.setModel(model),
  };
  return {
    /** @param {Peer} peer @param {Effect} effect @param {Scope} scope */
    apply: (peer, effect, scope) => effects[effect.op](/** @type {never} */ (effect), peer, scope),
    /** @param {Query} query @param {Scope} scope */
    lookUp: (query, scope) => queries[query.op](/** @type {never} */ (query), scope),
    /** @param {Peer} peer @param {Execute | AskModel} errand @param {AbortSignal} signal @param {Scope} scope */
    perform({ name }, errand, signal, scope) {
      if (errand.op === "ask_model")
        return rare("consulting").askModel({ pi, ctx }, name, errand, signal);
      const { execute, notRun } = rare("programs");
      const guard = !errand.read_only && guardAgainst(scope);
      if (!guard) return execute(errand, signal);
      const problem = `${guard} allows only programs that read`;
      notices.complain([{ name }], `${errand.command[0]} was not run: ${problem}.`, "warning");
      return notRun(problem);
    },
    /** @param {string} name An extension that has ended. */
    clearDisplay: (name) => made.display?.clear(name),
  };
}
