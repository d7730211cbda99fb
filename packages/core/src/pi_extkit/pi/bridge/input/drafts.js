// The draft, and text that goes back to it.
//
// Returned text waits until the editor can keep it, because pi overwrites the draft when the
// external editor or some dialogs close, and while it changes session. It brings its labels along.
// A command or a shell line is never joined to other text: one of the two is set aside instead.
/** @import { ChangeDraft, Row, Unsent } from "../rpc/protocol.js" */
/** @import { Input } from "./parts.js" */
import { standsAlone } from "../pi/commands.js";

/** @typedef {Unsent & {hidden?: boolean}} Piece A hidden piece may be a password. */

export class Draft {
  /** What waits for the editor to be free. @type {Piece[]} */
  returning = [];
  /** What waits for the user to fetch it. @type {Piece[]} */
  aside = [];
  /** The labels that returned text has brought along. @type {string[]} */
  labels = [];
}

export class Drafts {
  /** The labels that each extension gives to what is typed now. @type {Map<string, string[]>} */
  #current = new Map();
  #draft;
  /** How many keys had arrived when the draft got its labels. */
  #keysBefore = -Infinity;
  #open;
  #watching = false;
  #parts;

  /** @param {Input} parts */
  constructor(parts) {
    this.#parts = parts;
    this.#open = !parts.screen.interactive;
    this.#draft = parts.interactive ? parts.lasting.draft : new Draft();
  }

  /** The labels of text that is typed now. */
  get currentLabels() {
    return [...this.#current.values()].flat();
  }

  /** The labels that returned text has brought to the draft. */
  get keptLabels() {
    return this.#draft.labels;
  }

  /** The labels that the draft gets if it is submitted. */
  get labels() {
    return [...new Set([...this.currentLabels, ...this.keptLabels])];
  }

  /** The rows that show what has been set aside. @returns {Partial<Row>[]} */
  get rows() {
    const [first, ...more] = this.#draft.aside;
    if (!first) return [];
    const text = first.hidden ? "what you typed ahead" : first.text.slice(0, 200);
    const hints = [{ triggers: ["@leave-top"], label: "in an empty editor brings it back" }];
    return [
      { text: `Set aside${more.length ? ` (1 of ${more.length + 1})` : ""}: ${text}` },
      { hints, dim: true },
    ];
  }

  /** @param {string} name @param {string[]} labels */
  setLabels(name, labels) {
    this.#current.set(name, labels);
  }

  /** The session's editor is on screen. */
  open() {
    this.#open = true;
    this.flush();
  }

  end() {
    this.#open = false;
  }

  /** Put text in the editor, ahead of the draft. @param {(string | Piece)[]} texts */
  giveBack(texts) {
    const labels = this.currentLabels;
    const pieces = texts.map((text) => (typeof text === "string" ? { text, labels } : text));
    this.#draft.returning = [...pieces.filter(({ text }) => text), ...this.#draft.returning];
    this.flush();
  }

  /** Put text back in the editor, and tell the user why. @param {string | Unsent} text @param {string} why */
  refuse(text, why) {
    const { safely, notices } = this.#parts;
    safely(() => {
      this.giveBack([text]);
      notices.notify(why, "warning");
    })();
  }

  /** Keep text that may be a password out of the editor and off the screen. @param {string} text */
  hide(text) {
    if (!text.trim()) return;
    this.#draft.aside.push({ text: text.trim(), labels: this.currentLabels, hidden: true });
    this.#parts.refresh();
  }

  /** Move the first piece that was set aside into an empty editor. Return whether that happened. */
  fetchAside() {
    const { editor } = this.#parts;
    const piece = editor.shown.trim() ? undefined : this.#draft.aside.shift();
    if (piece) this.#put(piece.text, piece.labels);
    return !!piece;
  }

  /** @param {ChangeDraft} change @param {string} draft As the key's handler was given it. */
  change({ text, history, labels }, draft) {
    const { editor, channel } = this.#parts;
    for (const line of history) editor.addToHistory(line);
    if (text === null) {
      // A key that was pressed before the text came back says nothing about that text.
      if (labels && channel.taken > this.#keysBefore) this.#keep(labels);
      return;
    }
    // Keys were held while the handler ran, but text can reach the editor in other ways.
    const arrived = { text: editor.text.replace(draft, "").trim(), labels: this.keptLabels };
    this.#put(text, labels ?? this.keptLabels);
    this.giveBack([arrived]);
  }

  /**
   * pi is emptying its queues, and may be about to put their text ahead of the draft.
   * @param {string[]} labels Those of the messages in them.
   */
  expectQueued(labels) {
    const { editor, safely } = this.#parts;
    const draft = editor.found ? editor.text : "";
    let done = false;
    const redo = (/** @type {string} */ text) => {
      if (done || !text.endsWith(draft.trim() && draft)) return;
      done = true;
      if (!this.#standsAlone(draft)) return this.#keep([...this.keptLabels, ...labels]);
      editor.text = draft;
      this.giveBack([{ text: text.slice(0, -draft.length).trim(), labels }]);
    };
    editor.watchBriefly(safely(redo));
  }

  /** A draft that has been emptied or submitted loses its labels. */
  review() {
    if (this.keptLabels.length && !this.#parts.editor.shown) this.#keep([]);
  }

  flush() {
    const { editor, screen, safely } = this.#parts;
    if (!this.#draft.returning.length || !this.#open) return;
    if (!screen.suspended && (editor.hasFocus || !editor.found)) this.#join();
    else if (!this.#watching) {
      this.#watching = true;
      screen.onceChanged(
        safely(() => {
          this.#watching = false;
          this.flush();
        }),
      );
    }
  }

  #join() {
    const { editor, refresh } = this.#parts;
    const [draft, pieces] = [editor.text, this.#draft.returning.splice(0)];
    const messages = pieces.filter(({ text }) => !this.#standsAlone(text));
    const alone = draft.trim() ? [] : pieces.slice(0, 1);
    const joining = new Set(this.#standsAlone(draft) ? [] : messages.length ? messages : alone);
    this.#draft.aside = [...pieces.filter((one) => !joining.has(one)), ...this.#draft.aside];
    if (!joining.size) return refresh();
    const texts = [...joining].map(({ text }) => text);
    const labels = [...joining].flatMap((piece) => piece.labels);
    this.#put([...texts, draft].filter(Boolean).join("\n"), [...this.keptLabels, ...labels]);
  }

  /** @param {string} text */
  #standsAlone(text) {
    return standsAlone(this.#parts.pi, text);
  }

  /** @param {string} text @param {string[]} labels */
  #put(text, labels) {
    this.#parts.editor.text = text;
    this.#keep(labels);
  }

  /** @param {string[]} labels */
  #keep(labels) {
    if (labels.length) this.#keysBefore = this.#parts.channel.arrived;
    this.#draft.labels = [...new Set(labels)];
    this.#parts.refresh();
  }
}
