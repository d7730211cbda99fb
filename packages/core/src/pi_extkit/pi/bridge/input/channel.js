// The one ordered channel for the editor's keys. While anything holds it, keys wait in it, also
// from one session to the next.
/** @import { Input } from "./parts.js" */
import { asPlainInput } from "../pi/editor.js";
import { tui } from "../pi/modules.js";
import { within } from "../rpc/time.js";

/** How long keys wait for the next session's bridge. A reload may have removed it. */
const HANDOVER_MS = 5000;

export class Channel {
  /** How many keys have arrived in this session. */
  arrived = 0;
  /** @type {string[]} */
  #waiting = [];
  #holds = 0;
  #ended = false;
  #stopListening = () => {};
  #parts;

  /** @param {Input} parts */
  constructor(parts) {
    this.#parts = parts;
    parts.editor.onKey = (data) => {
      this.arrived++;
      if (!this.#holds && !this.#waiting.length && !this.#ended) return this.#take(data);
      this.#waiting.push(data);
      if (!this.#holds) this.#replay();
    };
    if (!parts.lasting.takeKeys || !parts.interactive) return;
    this.#waiting = parts.lasting.takeKeys();
    this.hold(within(HANDOVER_MS, parts.painter.shown), false);
  }

  /** How many of the keys that have arrived wait no longer. */
  get taken() {
    return this.arrived - this.#waiting.length;
  }

  /** Make input wait until `promise` settles. @param {Promise<unknown>} promise */
  hold(promise, changesScreen = true) {
    this.#holds++;
    if (!this.#ended) this.#listen();
    const release = this.#parts.safely(() => {
      if (!--this.#holds) this.#parts.drafts.review();
      if (changesScreen || this.#waiting.length) this.#replay();
    });
    promise.then(release, release);
  }

  /** Take this key again once `promise` has settled. @param {string} data @param {Promise<unknown>} promise */
  retry(data, promise) {
    this.#waiting.unshift(data);
    this.hold(promise);
  }

  /** Remove the keys that wait, and return them as a terminal in its usual mode sends them. */
  takeTypedAhead() {
    return this.#waiting.splice(0).map(asPlainInput).join("");
  }

  /** The session is ending. Collect all typing for the next one, if there will be one. @param {boolean} quitting */
  end(quitting) {
    const { screen, lasting } = this.#parts;
    this.#ended = true;
    if (quitting || !screen.interactive) return this.#stopListening();
    this.#listen();
    const take = () => {
      lasting.takeKeys = undefined;
      this.#stopListening();
      clearTimeout(timer);
      return this.#waiting.splice(0);
    };
    const timer = setTimeout(() => {
      try {
        for (const data of take()) screen.focused?.handleInput?.(data);
        screen.repaintNow();
      } catch {} // A throw here would end pi.
    }, HANDOVER_MS).unref();
    lasting.takeKeys = take;
  }

  /** pi drops this kind of listener when `tuiMode` changes, so it is added whenever it is needed. */
  #listen() {
    this.#stopListening = this.#parts.screen.onInputUntilEnded(this.#catchStray);
  }

  /** While pi changes session, the focus is on a box that drops keys, or on another editor. @param {string} data */
  #catchStray = (data) => {
    if (!this.#holds && !this.#ended) return;
    const { focused } = this.#parts.screen;
    if (focused?.handleInput && !(this.#ended && focused.getText)) return;
    if (!tui.isKeyRelease(data)) {
      this.arrived++;
      this.#waiting.push(data);
    }
    return { consume: true };
  };

  /** @param {string} data */
  #take(data) {
    this.#parts.keys.take(data);
    if (!this.#holds) this.#parts.drafts.review();
  }

  #replay() {
    const { editor, screen, dialogs } = this.#parts;
    while (!this.#holds && !this.#ended && this.#waiting.length) {
      editor.follow();
      // A replayed key may open one of pi's dialogs, which then gets the rest. Ours never do.
      const forEditor = editor.hasFocus || dialogs.hasFocus;
      const { focused } = screen;
      if (forEditor ? !editor.found : !focused?.handleInput) break;
      const data = /** @type {string} */ (this.#waiting.shift());
      if (forEditor) this.#take(data);
      else focused.handleInput(data);
      // The completion list follows the text a moment later, and an Enter would pick from the old one.
      if (editor.completing && this.#waiting.length) this.hold(new Promise(setImmediate));
    }
    screen.repaintNow();
  }
}
