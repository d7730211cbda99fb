// The labels of typed messages that pi holds. pi gives a message no identity, and templates and
// other extensions change its text. So one that cannot be recognised gets every label in doubt.

/** How many messages are remembered that have not arrived, in case they still do. */
const STALE_LIMIT = 20;

/** @typedef {{text: string, labels: readonly string[], queued: boolean, seen: boolean}} Typed */

export class TypedMessages {
  /** @type {Typed[]} */
  #live = [];
  /** @type {Typed[]} */
  #stale = [];

  /** @param {string} text @param {readonly string[]} labels @param {boolean} queued The agent was busy. */
  add(text, labels, queued, seen = false) {
    this.#live.push({ text, labels, queued, seen });
  }

  /** The labels of all messages that wait. */
  get waiting() {
    return [...new Set(this.#live.flatMap(({ labels }) => labels))];
  }

  /** Forget the message that is passing pi's `input` handlers, and return its labels if it was typed. @param {string} text */
  takeInput(text) {
    const typed =
      this.#live.some(({ seen }) => !seen) || this.#stale.some((one) => one.text === text);
    return typed
      ? this.#take(
          text,
          this.#live.findLastIndex(({ seen }) => !seen),
        )
      : undefined;
  }

  /** Forget the message that is entering the conversation, and return its labels. @param {string} text */
  takeArrival(text) {
    return this.#take(
      text,
      this.#live.findIndex(({ queued }) => !queued),
    );
  }

  /** pi rests with empty queues, so the messages that have not arrived no longer count as waiting. */
  expire() {
    this.#stale = [...this.#live.splice(0).reverse(), ...this.#stale].slice(0, STALE_LIMIT);
  }

  /** @param {string} text @param {number} likeliest */
  #take(text, likeliest) {
    for (const list of [this.#live, this.#stale]) {
      const index = list.findIndex((typed) => typed.text === text);
      if (index >= 0) return [...list.splice(index, 1)[0].labels];
    }
    const labels = this.waiting;
    if (likeliest >= 0) this.#live.splice(likeliest, 1);
    return labels;
  }
}
