// What each of the host's effects does in pi. `adapter.py` produces them.
/** @import { Hub } from "./hub.js" */
/** @import { Extension, Message, Scope, View } from "./types.js" */
import { CONTEXT_ENTRY } from "./logic/ledger.js";

/** @param {Hub} hub @param {Extension} extension @param {Message} effect @param {Scope} scope */
export function applyEffect(hub, extension, effect, scope) {
  switch (effect.op) {
    case "view":
      extension.view = /** @type {View} */ (effect);
      return hub.painter.update();
    case "remember":
      extension.memory = { state: effect.state, unsent: effect.unsent, file: effect.file };
      return;
    case "pins":
      extension.pins = effect.pins;
      return;
    case "note":
      extension.note = { text: effect.text, closing: effect.closing };
      return;
    case "entry":
      return hub.pi.appendEntry(effect.kind, effect.data);
    case "context":
      return hub.pi.appendEntry(CONTEXT_ENTRY, {
        version: 1,
        from: extension.name,
        kind: effect.kind,
        text: effect.text,
      });
    case "send":
      return hub.delivery.send(extension, effect);
    case "nudge":
      return hub.delivery.nudge(effect);
    case "interrupt":
      return hub.interruption.begin(effect.marker);
    case "notify":
      return hub.notify(effect.text, effect.level);
    case "return_text":
      return hub.returnText(effect.text);
    case "draft":
      return replaceDraft(hub, effect, scope);
    case "new_session":
      return moveToNewSession(effect, scope);
  }
}

/** @param {Hub} hub @param {Message} effect @param {Scope} scope */
function replaceDraft(hub, { text, history }, { draft = "" }) {
  for (const line of history) hub.keys.editor?.addToHistory?.(line);
  if (text === null) return;
  // Keys were held while the handler ran, but text can reach the editor in other ways.
  const arrived = hub.ctx.ui.getEditorText().replace(draft, "").trim();
  hub.ctx.ui.setEditorText(text);
  hub.returnText(arrived);
}

/** @param {Message} effect @param {Scope} scope */
function moveToNewSession({ prompt, entries }, scope) {
  const { command } = scope;
  if (!command) throw new Error("new_session works only in a command");
  scope.after = () =>
    command.newSession({
      parentSession: command.sessionManager.getSessionFile(),
      async setup(manager) {
        for (const [kind, data] of Object.entries(entries)) manager.appendCustomEntry(kind, data);
      },
      async withSession(next) {
        const { ui, hasUI } = next;
        const turn = next.sendUserMessage(prompt).catch((error) => {
          ui.setEditorText(prompt);
          ui.notify(error.message, "error");
        });
        if (!hasUI) await turn;
      },
    });
}
