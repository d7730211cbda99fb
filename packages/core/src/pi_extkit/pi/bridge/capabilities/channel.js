// The one ordered channel for the editor's keys. While anything holds it, keys wait in it, also
// from one session to the next.
/** @import { PromptEditor } from "../pi/editor.js" */
/** @import { Screen } from "../pi/screen.js" */
/** @import { Listener } from "../rpc/worker.js" */
import { within } from "../logic/time.js";
import { asPlainInput } from "../pi/editor.js";
import { tui } from "../pi/modules.js";

/** How long keys wait for the next session's bridge. A reload may have removed it. */
const HANDOVER_MS = 5000;
/** Takes the keys that the last session has collected. @type {(() => string[]) | undefined} */
let takeOver;

/**
 * @typedef {object} Needs
 * @property {Pick<PromptEditor, "onKey" | "found" | "hasFocus" | "follow" | "completing">} editor
 * @property {Screen} screen
 * @property {Listener["safely"]} safely
 * @property {Promise<unknown>} shown The session's editor is on screen.
 * @property {{noticeKey(): void, review(): void}} drafts
 * @property {(data: string) => void} take
 * @property {() => boolean} questionOpen
 */

export class Channel {
  /** @type {string[]} */
  #waiting = [];
  #holds = 0;
  #ended = false;
  #stopListening = () => {};
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
    needs.editor.onKey = (data) => {
      if (!this.#holds && !this.#waiting.length && !this.#ended) {
        needs.drafts.noticeKey();
        return this.#take(data);
      }
      this.#waiting.push(data);
      if (!this.#holds) this.#replay();
    };
    if (!takeOver || !needs.screen.interactive) return;
    this.#waiting = takeOver();
    this.hold(within(HANDOVER_MS, needs.shown), false);
  }

  /** Make input wait until `promise` settles. @param {Promise<unknown>} promise */
  hold(promise, changesScreen = true) {
    this.#holds++;
    if (!this.#ended) this.#listen();
    const release = this.#needs.safely(() => {
      if (!--this.#holds) this.#needs.drafts.review();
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
    const { screen } = this.#needs;
    this.#ended = true;
    if (quitting || !screen.interactive) return this.#stopListening();
    this.#listen();
    const take = () => {
      takeOver = undefined;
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
    takeOver = take;
  }

  /** pi drops this kind of listener when `tuiMode` changes, so it is added whenever it is needed. */
  #listen() {
    this.#stopListening = this.#needs.screen.onInputUntilEnded(this.#catchStray);
  }

  /** While pi changes session, the focus is on a box that drops keys, or on another editor. @param {string} data */
  #catchStray = (data) => {
    if (!this.#holds && !this.#ended) return;
    const { focused } = this.#needs.screen;
    if (focused?.handleInput && !(this.#ended && focused.getText)) return;
    if (!tui.isKeyRelease(data)) this.#waiting.push(data);
    return { consume: true };
  };

  /** @param {string} data */
  #take(data) {
    this.#needs.take(data);
    if (!this.#holds) this.#needs.drafts.review();
  }

  #replay() {
    const { editor, screen, questionOpen } = this.#needs;
    while (!this.#holds && !this.#ended && this.#waiting.length) {
      editor.follow();
      // A replayed key may open one of pi's dialogs, which then gets the rest. Ours never do.
      const forEditor = editor.hasFocus || questionOpen();
      const { focused } = screen;
      if (forEditor ? !editor.found : !focused?.handleInput) break;
      const data = /** @type {string} */ (this.#waiting.shift());
      if (forEditor) this.#take(data);
      else focused.handleInput(data);
      // The list follows the text a moment later. An Enter would pick from the old one.
      if (editor.completing && this.#waiting.length) this.hold(new Promise(setImmediate));
    }
    screen.repaintNow();
  }
}
