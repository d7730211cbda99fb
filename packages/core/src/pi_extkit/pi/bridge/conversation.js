// Composes the capabilities that need the running session: messages in and out, and the agent's
// activity.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Channel } from "./capabilities/channel.js" */
/** @import { PromptEditor } from "./pi/editor.js" */
/** @import { Job } from "./capabilities/jobs.js" */
/** @import { Mode } from "./pi/mode.js" */
/** @import { Screen } from "./pi/screen.js" */
/** @import { Session } from "./pi/session.js" */
/** @import { Tools } from "./pi/tools.js" */
/** @import { Unsent } from "./rpc/protocol.js" */
/** @import { Roster } from "./rpc/roster.js" */
/** @import { Listener } from "./rpc/worker.js" */
import { ActivityWatch } from "./capabilities/activity.js";
import { Delivery } from "./capabilities/delivery.js";
import { History } from "./capabilities/history.js";
import { Intake } from "./capabilities/intake.js";
import { Interruption } from "./capabilities/interruption.js";
import { Jobs } from "./capabilities/jobs.js";
import { Lines } from "./capabilities/lines.js";
import { Notes } from "./capabilities/notes.js";
import { UserShell } from "./capabilities/shell.js";
import { onTerminal } from "./capabilities/terminal.js";
import { textOf } from "./logic/text.js";
import { event } from "./rpc/peer.js";

/**
 * @param {object} parts
 * @param {ExtensionAPI} parts.pi
 * @param {ExtensionContext["sessionManager"]} parts.manager
 * @param {Session} parts.session
 * @param {Mode | undefined} parts.mode
 * @param {Tools | undefined} parts.tools
 * @param {Screen} parts.screen
 * @param {PromptEditor} parts.editor
 * @param {Roster} parts.roster
 * @param {Listener["safely"]} parts.safely
 * @param {Channel["hold"]} parts.holdKeys
 * @param {Channel} parts.channel
 * @param {import("./capabilities/drafts.js").Drafts} parts.drafts
 * @param {import("./capabilities/prompts.js").Prompts} parts.prompts
 * @param {(text: string | Unsent) => void} parts.returnText
 * @param {(text: string | Unsent, why: string) => void} parts.handBack
 * @param {() => boolean} parts.holdsText
 * @param {(signal: AbortSignal) => Promise<void>} parts.untilPause
 * @param {() => void} parts.refresh
 */
export function composeConversation({ pi, manager, session, screen, editor, roster, ...parts }) {
  const { mode, tools, safely, holdKeys, returnText, handBack, holdsText, untilPause, refresh } =
    parts;
  const { drafts, channel, prompts } = parts;
  const { interactive } = screen;
  const busy = () => activity.busy;
  const notes = new Notes({ pi, manager, session, roster });
  const interruption = new Interruption({ pi, session, screen, safely });
  const history = new History({ manager, session });
  /** @type {(news?: () => void) => void} */
  const expectRest = (news) => activity.expectRest(news);
  /** @type {Jobs} */
  const jobs = new Jobs({
    ...{ roster, safely, expectRest, refresh },
    tools: interactive ? tools : undefined,
    ...{ manager, session },
    record: (...args) => shell.record(...args),
  });
  /** @type {UserShell<Job>} */
  const shell = new UserShell({
    ...{ session, mode, roster, jobs, holdKeys, safely, channel, drafts },
    onTerminal: (...args) => onTerminal({ screen, untilPause, drafts }, ...args),
    check: safely(() => activity.check()),
  });
  const userShell = () => jobs.awaitUser();
  const lines = new Lines({
    ...{ pi, session, mode, editor, screen, expectRest, untilPause, userShell },
    working: () => activity.working,
    shellFailure: () => shell.failure,
  });
  /** @type {Intake} */
  const intake = new Intake({
    ...{ pi, session, editor, roster, interactive, busy, handBack, holdsText, holdKeys, userShell },
    ...{ drafts, prompts },
    lines: mode && lines,
  });
  /** @type {Delivery} */
  const delivery = new Delivery({
    ...{ pi, session, editor, safely, returnText, prompts },
    activity: () => activity,
    queuedLabels: () => intake.waitingLabels,
    resend: (...args) => intake.resend(...args),
  });
  /** @type {ActivityWatch} */
  const activity = new ActivityWatch({
    ...{ pi, session, roster, safely, interactive, delivery, interruption, shell },
    announce(rest) {
      intake.rested();
      const decided = roster.emit("idle", rest);
      // Keys wait, or a prompt typed in this instant would overtake the waiting ones.
      const goesOn = rest.outcome === "completed" || rest.outcome === "interrupted";
      if (decided || delivery.hasTold) holdKeys(delivery.together(decided, goesOn), false);
    },
  });

  session.onNavigated(() => jobs.moved());
  session.onQueueCleared(() => drafts.expectQueued([...delivery.labels, ...intake.waitingLabels]));
  pi.on("message_start", async ({ message }) => {
    if (message.role === "custom") await roster.settled(); // Its note may be about to change.
    if (message.role !== "user") return;
    const sent = delivery.claim(message);
    const labels = sent?.labels ?? intake.arrived(textOf(message.content));
    intake.forgetRewrites();
    roster.wake();
    // One that has stopped is called too: a call that is lost can arm its guard.
    const wanting = roster.peers.filter((peer) => peer.down || peer.wants("labelled_message"));
    const call = event("labelled_message", { labels });
    if (labels.length) await Promise.all(wanting.map((peer) => peer.tell(call)));
    await roster.emit("user_message", { labels });
    await roster.settled();
    notes.stamp(message, sent);
  });
  pi.on("context_with_system", ({ messages }) => {
    delivery.report();
    notes.shape(messages);
  });
  return { activity, delivery, history, intake, interruption, jobs, lines, notes, shell };
}
