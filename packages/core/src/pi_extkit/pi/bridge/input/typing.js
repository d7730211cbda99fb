// When a question may open, and which keys it must leave to the editor.

export const PAUSE_MS = 1000;
/** Sooner than this, nobody has read the question. */
const GLANCE_MS = 500;

/** @typedef {"text" | "confirm" | "other"} KeyKind */

export class Typing {
  #last = -Infinity;
  #inText = false;
  #unreadUntil = 0;

  /** A key went to the editor. @param {KeyKind} kind @param {number} now */
  typed(kind, now) {
    this.#last = now;
    this.#inText = kind === "text";
  }

  /**
   * How much longer a question has to wait.
   * @param {boolean} invited By the user's own command or key. @param {number} now
   */
  wait(invited, now) {
    return invited && !this.#inText ? 0 : Math.max(0, this.#last + PAUSE_MS - now);
  }

  /** @param {boolean} surprise It opened over a draft, and the user did not ask for it. @param {number} now */
  opened(surprise, now) {
    this.#unreadUntil = surprise ? now + GLANCE_MS : 0;
  }

  /** Whether a key that reaches an open list was meant for the editor. @param {KeyKind} kind @param {number} now */
  isForEditor(kind, now) {
    const unread = now < this.#unreadUntil;
    this.#unreadUntil = 0;
    return kind === "text" || (kind === "confirm" && unread);
  }
}
