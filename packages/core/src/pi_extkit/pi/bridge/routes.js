// Which capability deals with each of Python's effects and queries. `tsc` keeps both tables whole.
/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Drafts } from "./capabilities/drafts.js" */
/** @import { Lifecycle } from "./capabilities/lifecycle.js" */
/** @import { Notices } from "./capabilities/notices.js" */
/** @import { composeConversation } from "./conversation.js" */
/** @import { Session } from "./pi/session.js" */
/** @import { Peer, Scope } from "./rpc/peer.js" */
/** @import { Effect, Query, QueryAnswers } from "./rpc/protocol.js" */
import { setTimeout } from "node:timers/promises";
import { plainKindOf } from "./pi/commands.js";

/** A decision that switches the model must still end in time. */
const MODEL_MS = 2000;

/**
 * @typedef {{[E in Effect as E["op"]]: (effect: E, peer: Peer, scope: Scope) => void}} Effects
 * @typedef {{[Q in Query as Q["op"]]: (query: Q, scope: Scope) => QueryAnswers[Q["op"]] | Promise<QueryAnswers[Q["op"]]>}} Queries
 */

/**
 * @param {ReturnType<typeof composeConversation> & {
 *   pi: ExtensionAPI, session: Session,
 *   drafts: Drafts, lifecycle: Lifecycle, notices: Notices, refresh(): void,
 * }} parts
 */
export function route({ pi, session, drafts, lifecycle, notices, refresh, ...conversation }) {
  const { activity, delivery, history, intake, interruption, jobs, lines, notes, shell } =
    conversation;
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
    labels: ({ labels }, { name }) => intake.setLabels(name, labels),
    new_session: ({ prompt, entries }, _, scope) => scope.newSession?.(prompt, entries),
    progress: ({ text }, _, scope) => scope.progress?.(text),
    notify: ({ text, level }) => notices.notify(text, level),
    return_text: ({ text }) => drafts.giveBack(text),
    draft(change, _, { draft = "", redrafted }) {
      drafts.change(change, draft);
      if (change.text !== null) redrafted?.(change.text);
    },
    entry: ({ kind, data }) => pi.appendEntry(kind, data),
    remember: (memory, peer) => lifecycle.remember(peer, memory),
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
    expand: async ({ text }) => (await session.expand(text)) ?? text,
    jobs: () => jobs.list(),
    job_output: (query) => jobs.output(query),
    model: () => session.model,
    set_model: ({ model }) =>
      Promise.race([
        session.setModel(model),
        setTimeout(MODEL_MS, "pi is slow to switch", { ref: false }),
      ]),
  };
  return {
    /** @param {Peer} peer @param {Effect} effect @param {Scope} scope */
    apply: (peer, effect, scope) => effects[effect.op](/** @type {never} */ (effect), peer, scope),
    /** @param {Query} query @param {Scope} scope */
    lookUp: (query, scope) => queries[query.op](/** @type {never} */ (query), scope),
  };
}
