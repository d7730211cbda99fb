// Whichever prompt editor is live, pi's or another extension's. We decorate it and install none.
/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Screen } from "./screen.js" */
import { tui } from "./modules.js";
import { canWrap, receiver, wrap } from "./patch.js";

/** The entry of the user's key bindings behind each action. @type {Record<string, any>} */
const BINDINGS = {
  "@submit": "tui.input.submit",
  "@follow-up": "app.message.followUp",
  "@interrupt": "app.interrupt",
  "@dequeue": "app.message.dequeue",
  "@leave-top": "tui.editor.cursorUp",
};
/** The actions that an editor raises through a property. The others are in `actionHandlers`. @type {Record<string, string>} */
const CALLBACKS = { "@submit": "onSubmit", "@interrupt": "onEscape" };
/** How often we wrap one editor. Otherwise we and an extension like us could take turns for ever. */
const WRAP_LIMIT = 8;

/** Matches the name of a key that is not needed for typing. */
export const CHORD = /^(?:.*(?:ctrl|alt|super)\+|f\d)/;

/** The keys that are bound to a trigger. @param {string} trigger @returns {string[]} */
export const keysOf = (trigger) =>
  BINDINGS[trigger] ? tui.getKeybindings().getKeys(BINDINGS[trigger]) : [trigger];

/** @type {Record<string, string>} */
const KEY_NAMES = { up: "↑", escape: "esc" };

/** Name the keys that the user has really bound to these triggers. @param {string[]} triggers */
export function nameKeys(triggers) {
  const keys = triggers.flatMap((trigger) => keysOf(trigger).slice(0, 1));
  return keys.map((key) => KEY_NAMES[key] ?? key).join("/");
}

/** Whether `data` is the key, or is bound to the action. @param {string} data @param {string} trigger */
export function isKey(data, trigger) {
  if (BINDINGS[trigger]) return tui.getKeybindings().matches(data, BINDINGS[trigger]);
  return !/^@./.test(trigger) && tui.matchesKey(data, /** @type {any} */ (trigger));
}

/** Whether a key that only types a character could be this trigger. @param {string} trigger */
export const takesText = (trigger) =>
  keysOf(trigger).some((key) => /^(shift\+)?(.|space)$/i.test(key));

/** @param {string} data */
export const isCharacter = (data) => data.length === 1 && data >= " " && data !== "\x7f";

/** The character that a key stands for, if any. @param {string} data */
export const printed = (data) =>
  /^\P{Cc}+$/u.test(data) ? data : (tui.decodePrintableKey(data) ?? "");

/** @param {string} data */
export const isPaste = (data) => data.includes("\x1b[200~");

/** What a key or a paste sends to a program that reads lines. Other keys send nothing. @param {string} data */
export function asPlainInput(data) {
  if (isPaste(data)) return data.replace(/\x1b\[20[01]~/g, "");
  if (tui.isKeyRelease(data)) return "";
  if (tui.matchesKey(data, "enter") || data === "\n") return "\n";
  return tui.matchesKey(data, "backspace") ? "\x7f" : printed(data);
}

export class PromptEditor {
  /** Gets each key in the editor's place, and may call `type`. @type {(data: string) => void} */
  onKey = (data) => this.#inner(data);
  /** @type {(lines: string[]) => string[] | undefined} */
  decorate = () => undefined;
  /** @type {any} */
  #editor;
  /** @type {unknown} */
  #lastFocused;
  /** @type {unknown[]} */
  #wrapped = [];
  #wraps = 0;
  /** @type {(data: string) => void} */
  #inner = () => {};
  #typing = false;
  /** @type {(() => void)[]} */
  #undo = [];
  #ui;
  #screen;

  /** @param {ExtensionContext} ctx @param {Screen} screen */
  constructor(ctx, screen) {
    this.#ui = ctx.ui;
    this.#screen = screen;
  }

  get found() {
    return !!this.#editor;
  }

  get hasFocus() {
    return this.found && this.#screen.focused === this.#editor;
  }

  /** The draft, with collapsed pastes expanded. */
  get text() {
    return this.#ui.getEditorText();
  }

  set text(text) {
    this.#ui.setEditorText(text);
  }

  /** The draft as it is shown, with a marker for each collapsed paste. @returns {string} */
  get shown() {
    return this.#editor?.getText() ?? "";
  }

  /** @returns {[number, number]} */
  get cursor() {
    const { line = 0, col = 0 } = this.#editor?.getCursor?.() ?? {};
    return [line, col];
  }

  get completing() {
    return !!this.#editor?.isShowingAutocomplete?.();
  }

  /** Whether the cursor is on the top row. Without that seam, a wrapped line counts as one row. */
  get onFirstRow() {
    return this.#editor?.isOnFirstVisualLine?.() ?? !this.cursor[0];
  }

  /** @param {string} text */
  addToHistory(text) {
    this.#editor?.addToHistory?.(text);
  }

  /**
   * Follow what is put in the editor until the code that runs now has ended.
   * @param {(text: string) => void} listener
   */
  watchBriefly(listener) {
    if (!this.#editor) return;
    queueMicrotask(wrap(this.#editor, "setText", (set, text) => (set(text), listener(text))));
  }

  /** Decorate the editor that has the focus, also anew if somebody has replaced its methods. */
  follow() {
    const { focused } = this.#screen;
    if (focused !== this.#lastFocused && focused !== this.#editor && this.#isPrompt(focused)) {
      this.#editor = focused;
      this.#wrapped = [];
      this.#wraps = 0;
    }
    this.#lastFocused = focused;
    const editor = this.#editor;
    if (!editor || this.#typing || this.#wraps >= WRAP_LIMIT) return;
    if (editor.handleInput === this.#wrapped[0] && editor.render === this.#wrapped[1]) return;
    this.release();
    this.#inner = editor.handleInput.bind(editor);
    this.#undo = [
      wrap(editor, "handleInput", (handle, data) =>
        this.#typing ? handle(data) : this.onKey(data),
      ),
      wrap(editor, "render", (render, ...args) => {
        const lines = render(...args);
        return this.decorate(lines) ?? lines;
      }),
    ];
    this.#wrapped = [editor.handleInput, editor.render];
    this.#wraps++;
  }

  release() {
    for (const undo of this.#undo.splice(0)) undo();
  }

  /** Whether `type` can catch this action. If not, the action is recognised by its key. @param {string} action */
  raises(action) {
    if (action === "@leave-top") return false;
    const name = CALLBACKS[action];
    return !name || !this.#editor[name] || canWrap(this.#editor, name);
  }

  /**
   * Give the editor a key, and return the actions that it raised, without doing them. pi swaps these callbacks
   * too, so they are ours only for the length of the call.
   * @param {string} data
   */
  type(data) {
    const editor = this.#editor;
    /** @type {{action: string, text?: string}[]} */
    const raised = [];
    const undo = Object.entries(CALLBACKS).map(([action, name]) =>
      wrap(editor, name, (_, text) => void raised.push({ action, text })),
    );
    for (const action of ["@follow-up", "@dequeue"]) {
      const [handlers, name] = [editor.actionHandlers, BINDINGS[action]];
      if (!handlers?.get?.(name)) continue;
      const slot = { handler: handlers.get(name) };
      const restore = wrap(slot, "handler", () => void raised.push({ action }));
      const ours = slot.handler;
      handlers.set(name, ours);
      undo.push(restore, () => handlers.get(name) === ours && handlers.set(name, slot.handler));
    }
    this.#typing = true;
    try {
      this.#inner(data);
    } finally {
      this.#typing = false;
      for (const restore of undo) restore();
    }
    return raised;
  }

  /** Do what the editor asked for. @param {string} action @param {string} [text] @returns {unknown} */
  perform(action, text) {
    const editor = this.#editor;
    if (action === "@submit") return editor.onSubmit?.(text ?? "");
    return action === "@interrupt"
      ? editor.onEscape?.()
      : editor.actionHandlers?.get(BINDINGS[action])?.();
  }

  /** A dialog can look like an editor. pi reads the draft from the real one. @param {any} component */
  #isPrompt(component) {
    if (typeof component?.getText !== "function" || !component.handleInput) return false;
    const reader = component.getExpandedText ? "getExpandedText" : "getText";
    return component === receiver(component, reader, "", () => this.text);
  }
}
