// Runs a `/command` that is written in Python.
/** @import { ExtensionCommandContext } from "@earendil-works/pi-coding-agent" */
/** @import { Peer, Scope } from "../rpc/peer.js" */
/** @import { Messages } from "./parts.js" */

/** @param {Messages} parts @param {Peer} peer @param {string} name @param {string} line @param {ExtensionCommandContext} ctx */
export async function runCommand(parts, peer, name, line, ctx) {
  const { channel, drafts, lines, delivery, intake, notices } = parts;
  const complain = (/** @type {string} */ text) => notices.complain([peer], text, "error");
  const { mode, hasUI } = ctx;
  /** @type {Promise<unknown> | undefined} */
  let moved;
  /** @type {Scope} */
  const scope = {
    invited: true,
    newSession(prompt, entries) {
      moved ??= answer
        .then((done) =>
          done === undefined ? undefined : moveToNewSession(parts, ctx, prompt, entries),
        )
        .then(
          (move) =>
            move?.cancelled &&
            drafts.refuse(prompt, `An extension kept /${name} from opening a session.`),
        )
        .catch((error) => complain(`/${name} could not open a session (${error}).`));
      channel.hold(moved);
    },
  };
  if (peer.down) complain(`stopped: ${peer.down}.`);
  const answer = peer.ask({ op: "command", name, arguments: line }, scope);
  lines.commandBegan(answer.then(() => moved));
  if (mode === "tui") return; // pi would take no prompt until the command ends.
  await answer;
  await moved;
  // pi does not wait for a turn that a command started, and print mode would exit in it.
  if (!hasUI && !moved) await Promise.all([delivery.finished, intake.finished]);
}

/** @param {Messages} parts @param {ExtensionCommandContext} ctx @param {string} prompt @param {Record<string, unknown>} entries */
function moveToNewSession({ session, lasting }, ctx, prompt, entries) {
  const { model } = session;
  return ctx.newSession({
    parentSession: ctx.sessionManager.getSessionFile(),
    async setup(manager) {
      for (const [kind, data] of Object.entries(entries)) manager.appendCustomEntry(kind, data);
    },
    async withSession(next) {
      const { ui, hasUI } = next;
      const problem =
        model && (await lasting.bridges.get(next.sessionManager)?.session?.setModel(model));
      if (problem) ui.notify(`The model could not be kept: ${problem}.`, "warning");
      const turn = next.sendUserMessage(prompt).catch((error) => {
        ui.setEditorText(prompt);
        ui.notify(error.message, "error");
      });
      if (!hasUI) await turn;
    },
  });
}
