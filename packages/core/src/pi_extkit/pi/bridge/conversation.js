// Composes the capabilities that need the running session: messages in and out, and the agent's
// activity.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Channel } from "./capabilities/channel.js" */
/** @import { PromptEditor } from "./pi/editor.js" */
/** @import { Screen } from "./pi/screen.js" */
/** @import { Session } from "./pi/session.js" */
/** @import { Roster } from "./rpc/roster.js" */
/** @import { Listener } from "./rpc/worker.js" */
import { ActivityWatch } from "./capabilities/activity.js";
import { Delivery } from "./capabilities/delivery.js";
import { Intake } from "./capabilities/intake.js";
import { Interruption } from "./capabilities/interruption.js";
import { Notes } from "./capabilities/notes.js";
import { watchShell } from "./capabilities/shell.js";
import { textOf } from "./logic/text.js";
import { event } from "./rpc/peer.js";

/**
 * @param {object} parts
 * @param {ExtensionAPI} parts.pi
 * @param {ExtensionContext["sessionManager"]} parts.manager
 * @param {Session} parts.session
 * @param {Screen} parts.screen
 * @param {PromptEditor} parts.editor
 * @param {Roster} parts.roster
 * @param {Listener["safely"]} parts.safely
 * @param {Channel["hold"]} parts.holdKeys
 * @param {(text: string) => void} parts.returnText
 * @param {(text: string, why: string) => void} parts.handBack
 * @param {() => boolean} parts.holdsText
 */
export function composeConversation({ pi, manager, session, screen, editor, roster, ...parts }) {
  const { safely, holdKeys, returnText, handBack, holdsText } = parts;
  const { interactive } = screen;
  const busy = () => activity.busy;
  const notes = new Notes({ pi, manager, session, roster });
  const interruption = new Interruption({ pi, session, screen, safely });
  /** @type {Intake} */
  const intake = new Intake({
    pi,
    session,
    editor,
    roster,
    interactive,
    busy,
    handBack,
    holdsText,
    holdKeys,
  });
  /** @type {Delivery} */
  const delivery = new Delivery({
    ...{ pi, session, editor, safely, returnText },
    activity: () => activity,
    resend: (...args) => intake.resend(...args),
  });
  /** @type {ActivityWatch} */
  const activity = new ActivityWatch({
    ...{ pi, session, roster, safely, interactive, delivery, interruption },
    reportShell: watchShell({ session, roster, check: safely(() => activity.check()) }),
    announce(rest) {
      intake.rested();
      const decided = roster.emit("idle", rest);
      // Keys wait, or a prompt typed in this instant would overtake the waiting ones.
      if (decided) holdKeys(delivery.together(decided), false);
    },
  });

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
  return { activity, delivery, intake, interruption, notes };
}
