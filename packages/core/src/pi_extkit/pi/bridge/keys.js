// One ordered channel for keys and editor actions. A bound one goes to Python, and all input
// behind it waits for the verdict.
/** @import { KeyId } from "@earendil-works/pi-tui" */
/** @import { Hub } from "./hub.js" */
/** @import { Binding, Extension, LiveEditor, Message } from "./types.js" */
import { tui } from "./pi.js";
import { focused, isPromptEditor, onFirstRow, repaintNow, replace } from "./seams.js";

/** The entry of the user's key bindings behind each action. @type {Record<string, any>} */
export const ACTIONS = {
  "@submit": "tui.input.submit",
  "@follow-up": "app.message.followUp",
  "@interrupt": "app.interrupt",
  "@dequeue": "app.message.dequeue",
  "@leave-top": "tui.editor.cursorUp",
};
const CHORD = /^(?:.*(?:ctrl|alt|super)\+|f\d)/;
/** A longer draft crosses the bridge only if the handler reads it. */
const SNAPSHOT_CHARS = 4096;

export class Keys {
  /** @type {LiveEditor | undefined} */
  editor;
  /** The editor's own `handleInput`. @type {(data: string) => void} */
  inner = () => {};
  /** @type {(() => void)[]} */
  undo = [];
  /** @type {string[]} */
  waiting = [];
  holds = 0;
  passing = false;
  /** @type {unknown} */
  lastFocused;

  /** @param {Hub} hub */
  constructor(hub) {
    this.hub = hub;
    // An editor can get a key before it is first painted.
    if (hub.ctx.mode === "tui") hub.ctx.ui.onTerminalInput(hub.safely(() => void this.attach()));
  }

  /** Decorate whichever prompt editor has the focus. */
  attach() {
    const { hub } = this;
    const editor = hub.painter.ui && focused(hub.painter.ui);
    if (editor === this.lastFocused) return;
    this.lastFocused = editor;
    if (editor === this.editor || !isPromptEditor(editor, hub.ctx)) return;
    for (const undo of this.undo) undo();
    const handleInput = editor.handleInput.bind(editor);
    const render = editor.render.bind(editor);
    let live = true; // Somebody may wrap us in turn, and then we cannot be taken out.
    this.editor = editor;
    this.inner = handleInput;
    this.undo = [
      () => (live = false),
      replace(editor, "handleInput", (/** @type {string} */ data) => {
        if (!live || this.passing) handleInput(data);
        else if (this.holds) this.waiting.push(data);
        else this.take(data);
      }),
      replace(editor, "render", (/** @type {number} */ width) => {
        const lines = render(width);
        return (live && hub.painter.decorate(lines)) || lines;
      }),
    ];
  }

  detach() {
    for (const undo of this.undo) undo();
    this.holds = 0;
    this.replay();
  }

  /** Make input wait until `promise` settles. @param {Promise<unknown>} promise */
  hold(promise, changesScreen = true) {
    this.holds++;
    const release = this.hub.safely(() => {
      this.holds--;
      if (changesScreen || this.waiting.length) this.replay();
    });
    promise.then(release, release);
  }

  replay() {
    const { ui } = this.hub.painter;
    if (!ui) return;
    // A replayed key may open a dialog, which then gets the rest.
    while (!this.holds && this.waiting.length) focused(ui)?.handleInput?.(this.waiting.shift());
    repaintNow(ui);
  }

  /** @param {string} data */
  take(data) {
    const held = this.hub.safely(() => this.holdBack(data))();
    if (!held) this.pass(data);
  }

  /** Return whether the key has to wait for Python. @param {string} data */
  holdBack(data) {
    const { workers, started } = this.hub;
    const early = !started || workers.some((worker) => worker.patience);
    if (early && CHORD.test(tui.parseKey(data) ?? "")) {
      this.hub.start();
      this.waiting.unshift(data); // The settings may bind it.
      this.hold(Promise.all(workers.map((worker) => worker.patience)));
      return true;
    }
    const verdict = this.offer(({ trigger }) => {
      if (trigger !== "@leave-top")
        return !trigger.match(/^@./) && tui.matchesKey(data, /** @type {KeyId} */ (trigger));
      return (
        tui.getKeybindings().matches(data, ACTIONS[trigger]) &&
        onFirstRow(/** @type {LiveEditor} */ (this.editor))
      );
    });
    if (verdict) this.hold(verdict.then((used) => used || this.pass(data)));
    return !!verdict;
  }

  /** Give the key to the editor, and then act on what the editor made of it. @param {string} data */
  pass(data) {
    const { hub } = this;
    const editor = /** @type {LiveEditor} */ (this.editor);
    const watched = hub.extensions.some(({ view }) =>
      view.bindings.some(({ trigger }) => trigger === "@edited"),
    );
    const previous = watched && !data.includes("\x1b[200~") ? editor.getText() : undefined;
    const raised = this.catchActions(editor, () => this.inner(data));
    for (const [action, text] of raised) {
      const verdict = hub.safely(() => this.offer(({ trigger }) => trigger === action, text))();
      if (verdict) this.hold(verdict.then((used) => used || this.perform(editor, action, text)));
      else this.perform(editor, action, text);
    }
    if (previous === undefined || raised.length || previous === editor.getText()) return;
    const typed = /^\P{Cc}$/u.test(data) ? data : (tui.decodePrintableKey(data) ?? "");
    const edit = { previous: previous.slice(0, SNAPSHOT_CHARS), typed };
    const verdict = hub.safely(() =>
      this.offer(({ trigger }) => trigger === "@edited", undefined, edit),
    )();
    if (verdict) this.hold(verdict);
  }

  /**
   * Run `type` with the editor's actions diverted. pi swaps these callbacks too, so they are
   * ours only for the length of the call.
   * @param {LiveEditor} editor @param {() => void} type
   */
  catchActions(editor, type) {
    /** @type {[string, string?][]} */
    const raised = [];
    const undo = [];
    if (editor.onSubmit)
      undo.push(
        replace(editor, "onSubmit", (/** @type {string} */ text) => raised.push(["@submit", text])),
      );
    if (editor.onEscape) undo.push(replace(editor, "onEscape", () => raised.push(["@interrupt"])));
    for (const action of ["@follow-up", "@dequeue"]) {
      const handler = editor.actionHandlers?.get(ACTIONS[action]);
      if (!handler) continue;
      editor.actionHandlers?.set(ACTIONS[action], () => raised.push([action]));
      undo.push(() => editor.actionHandlers?.set(ACTIONS[action], handler));
    }
    this.passing = true;
    try {
      type();
    } finally {
      this.passing = false;
      for (const restore of undo) restore();
    }
    return raised;
  }

  /** Do what the editor asked for. @param {LiveEditor} editor @param {string} action @param {string} [submitted] */
  perform(editor, action, submitted) {
    const { hub } = this;
    const act = () => {
      if (action === "@submit") return editor.onSubmit?.(submitted ?? "");
      return action === "@interrupt"
        ? editor.onEscape?.()
        : editor.actionHandlers?.get(ACTIONS[action])?.();
    };
    if (action === "@interrupt") hub.activity.noticeEscape();
    const isMessage = action === "@submit" || action === "@follow-up";
    if (isMessage && hub.session && !hub.ending) hub.intake.submit(editor, submitted, act);
    else act();
  }

  /**
   * Ask each extension that has a matching binding, until one uses the key.
   * @param {(binding: Binding) => boolean} matches @param {string} [submitted] @param {Message} [details]
   * @returns {Promise<boolean> | undefined} Nothing if no binding matches.
   */
  offer(matches, submitted, details) {
    const { hub } = this;
    const editor = /** @type {LiveEditor} */ (this.editor);
    const autocomplete = editor.isShowingAutocomplete?.() ?? false;
    /** @type {{extension: Extension, trigger: string}[]} */
    const candidates = [];
    for (const extension of hub.extensions) {
      const binding = extension.view.bindings.find(
        (one) =>
          (one.in_autocomplete || !autocomplete) &&
          (one.busy === null || one.busy === hub.busy) &&
          matches(one) &&
          (one.text?.includes(submitted ?? editor.getText()) ?? true),
      );
      if (binding) candidates.push({ extension, trigger: binding.trigger });
    }
    if (!candidates.length) return;
    if (!hub.started) hub.start();
    return (async () => {
      for (const {
        extension: { worker, name },
        trigger,
      } of candidates) {
        if (worker.patience) await worker.patience;
        if (!worker.hasRun || hub.closed) continue;
        const draft = submitted ?? hub.ctx.ui.getEditorText();
        const { line, col } = editor.getCursor?.() ?? { line: 0, col: 0 };
        const text = draft.length > SNAPSHOT_CHARS ? undefined : draft;
        const is_command = hub.intake.isCommand(draft.trim());
        const snapshot = { text, cursor: [line, col], autocomplete, is_command, ...details };
        if (
          (await worker.call({ type: "key", to: name, trigger, editor: snapshot }, { draft }))?.used
        )
          return true;
      }
      return false;
    })().catch(() => false);
  }
}
