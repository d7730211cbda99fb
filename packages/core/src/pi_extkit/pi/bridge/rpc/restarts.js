// When a worker that keeps failing is given up.

const WEIGHTS = { crash: 1, hang: 2, "no start": 4 };
const LIMIT = 4;
const FORGIVE_MS = 60_000;

export class Strikes {
  #count = 0;
  #last = 0;

  /** Return whether to try again. @param {keyof typeof WEIGHTS} fault @param {number} now */
  add(fault, now) {
    if (now - this.#last > FORGIVE_MS) this.forgive();
    this.#last = now;
    this.#count += WEIGHTS[fault];
    return this.#count < LIMIT;
  }

  forgive() {
    this.#count = 0;
  }
}
