// Runs a `/command` that is written in Python.
/** @import { ExtensionCommandContext } from "@earendil-works/pi-coding-agent" */
/** @import { Peer, Scope } from "../rpc/peer.js" */
import { Session } from "../pi/session.js";

/**
 * @typedef {object} Needs
 * @property {(promise: Promise<unknown>) => void} holdKeys
 * @property {() => Promise<unknown>} turnEnded That of the last turn that we started.
 * @property {(text: string) => void} complain
 * @property {(text: string, why: string) => void} handBack
 * @property {(ended: Promise<unknown>) => void} began
 */

/** @param {Needs} needs @param {Peer} peer @param {string} name @param {string} line @param {ExtensionCommandContext} ctx */
export async function runCommand(needs, peer, name, line, ctx) {
  const { holdKeys, turnEnded, complain, handBack, began } = needs;
  const { mode, hasUI } = ctx;
  /** @type {Promise<unknown> | undefined} */
  let moved;
  /** @type {Scope} */
  const scope = {
    invited: true,
    newSession(prompt, entries) {
      moved ??= answer
        .then((done) => (done === undefined ? undefined : moveToNewSession(ctx, prompt, entries)))
        .then(
          (move) =>
            move?.cancelled &&
            handBack(prompt, `An extension kept /${name} from opening a session.`),
        )
        .catch((error) => complain(`/${name} could not open a session (${error}).`));
      holdKeys(moved);
    },
  };
  if (peer.down) complain(`stopped: ${peer.down}.`);
  const answer = peer.ask({ op: "command", name, arguments: line }, scope);
  began(answer.then(() => moved));
  if (mode === "tui") return; // pi would take no prompt until the command ends.
  await answer;
  await moved;
  // pi does not wait for a turn that a command started, and print mode would exit in it.
  if (!hasUI && !moved) await turnEnded();
}

/** @param {ExtensionCommandContext} ctx @param {string} prompt @param {Record<string, unknown>} entries */
function moveToNewSession(ctx, prompt, entries) {
  const model = Session.of(ctx.sessionManager)?.model;
  return ctx.newSession({
    parentSession: ctx.sessionManager.getSessionFile(),
    async setup(manager) {
      for (const [kind, data] of Object.entries(entries)) manager.appendCustomEntry(kind, data);
    },
    async withSession(next) {
      const { ui, hasUI } = next;
      const problem = model && (await Session.of(next.sessionManager)?.setModel(model));
      if (problem) ui.notify(`The model could not be kept: ${problem}.`, "warning");
      const turn = next.sendUserMessage(prompt).catch((error) => {
        ui.setEditorText(prompt);
        ui.notify(error.message, "error");
      });
      if (!hasUI) await turn;
    },
  });
}
