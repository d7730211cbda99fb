// Everything that we use and pi does not promise to extensions. Each seam is detected, and
// its comment says what happens without it.
/** @import { AgentSession, ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { TUI } from "@earendil-works/pi-tui" */
/** @import { LiveEditor } from "./types.js" */
import { agent } from "./pi.js";

/**
 * Set `object[name]`, and return a function that undoes it unless somebody has set it since.
 * @param {any} object @param {string} name @param {unknown} value
 */
export function replace(object, name, value) {
  const own = Object.hasOwn(object, name);
  const original = object[name];
  object[name] = value;
  return () => {
    if (object[name] !== value) return;
    if (own) object[name] = original;
    else delete object[name];
  };
}

/**
 * Return the object on which `probe` calls `holder[name]`.
 * @param {any} holder @param {string} name @param {unknown} result @param {() => void} probe
 */
function receiver(holder, name, result, probe) {
  /** @type {any} */
  let found;
  const undo = replace(
    holder,
    name,
    /** @this {unknown} */ function () {
      found = this;
      return result;
    },
  );
  try {
    probe();
  } finally {
    undo();
  }
  return found;
}

/**
 * The running `AgentSession`. Its API is pi's public SDK, but extensions are not handed one.
 * It says what became of a prompt, and aborts without emptying other extensions' queues.
 * Without it no extension starts, and guards stay closed.
 * @param {ExtensionAPI} pi @returns {AgentSession | undefined}
 */
export function liveSession(pi) {
  const prototype = agent.AgentSession?.prototype;
  const session = prototype && receiver(prototype, "getActiveToolNames", [], pi.getActiveTools);
  const needed = ["prompt", "abort", "subscribe", "getSteeringMessages", "refreshContext"];
  const complete = needed.every((name) => typeof session?.[name] === "function");
  return complete && session.agent?.prepareNextTurnWithContext ? session : undefined;
}

/**
 * Run `act` between two requests of a run: after any compaction, and before pi looks at its
 * steering queue. A `turn_end` handler comes too early for that, and makes pi copy the whole
 * session twice per turn. Returns a function that undoes it.
 * @param {AgentSession} session @param {() => Promise<void>} act
 */
export function beforeNextTurn({ agent: loop }, act) {
  const prepare = loop.prepareNextTurnWithContext;
  return replace(loop, "prepareNextTurnWithContext", async (/** @type {[any, any]} */ ...args) => {
    const prepared = await prepare?.apply(loop, args);
    await act().catch(() => {}); // A throw here would fail the user's run.
    return prepared;
  });
}

/**
 * Whether a prompt is still in other extensions' `input` handlers. Without it: never.
 * @param {AgentSession} session
 */
export function promptStarting(session) {
  return /** @type {any} */ (session)._promptPreflightCount > 0;
}

/** The component that gets the keys. Without it: no keys are bound. @param {TUI} ui */
export function focused(ui) {
  return /** @type {any} */ (ui).getFocusedComponent?.();
}

/**
 * Whether `component` is the prompt editor, rather than a dialog that looks like one.
 * @param {any} component @param {ExtensionContext} ctx @returns {component is LiveEditor}
 */
export function isPromptEditor(component, ctx) {
  if (typeof component?.getText !== "function") return false;
  return component === receiver(component, "getExpandedText", "", () => ctx.ui.getEditorText());
}

/** Without it, a wrapped first line counts as one row. @param {LiveEditor} editor */
export function onFirstRow(editor) {
  return /** @type {any} */ (editor).isOnFirstVisualLine?.() ?? !editor.getCursor?.().line;
}

/** Repaint as pi does after a key. Without it: at the next frame. @param {TUI} ui */
export function repaintNow(ui) {
  const { requestImmediateRender = ui.requestRender } = /** @type {any} */ (ui);
  requestImmediateRender.call(ui);
}

/**
 * Skip pi's frames until the returned function is called, which says whether any was due.
 * Without it, pi draws them.
 * @param {any} ui
 */
export function skipFrames(ui) {
  const { renderFrame } = Object.getPrototypeOf(ui);
  let skipped = false;
  if (renderFrame) ui.renderFrame = () => (skipped = true);
  return () => {
    if (renderFrame) ui.renderFrame = renderFrame;
    return skipped;
  };
}

/**
 * A tool call's card in the transcript, and its parent. Without it, the card stays as pi drew it.
 * @param {any} parent @param {string} id @returns {{parent: any, card: any} | undefined}
 */
export function findCard(parent, id, depth = 3) {
  const children = parent?.children;
  for (let index = (children?.length ?? 0) - 1; index >= 0; index--) {
    const card = children[index];
    if (card.toolCallId === id) return { parent, card };
    const found = depth > 1 ? findCard(card, id, depth - 1) : undefined;
    if (found) return found;
  }
}
