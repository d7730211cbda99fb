// A parcel is a message of an extension's, from its hand-over to pi until it has one receipt.

/**
 * @template Contents
 * @typedef {object} Parcel
 * @property {Contents} contents
 * @property {"offered" | "queued" | "started"} state pi has yet to accept it, holds it for a
 *   boundary, or starts a run with it.
 * @property {number} since
 * @property {string} [queuedText] What other extensions made of the text.
 */

/** @template Contents */
export class Parcels {
  /** @type {Set<Parcel<Contents>>} */
  #open = new Set();

  /** @param {Contents} contents @param {number} now */
  offer(contents, now) {
    /** @type {Parcel<Contents>} */
    const parcel = { contents, state: "offered", since: now };
    this.#open.add(parcel);
    return parcel;
  }

  /** @param {Parcel<Contents>["state"][]} states */
  in(...states) {
    return [...this.#open].filter(({ state }) => states.includes(state));
  }

  /** Return whether it was open, and so is owed its receipt. @param {Parcel<Contents>} parcel */
  close(parcel) {
    return this.#open.delete(parcel);
  }

  /** Close and return the parcel that this user message is. @param {string} text @param {number} time */
  claim(text, time) {
    const parcel = [...this.#open].find(
      ({ state, since, queuedText }) =>
        state === "started" ||
        // pi may add notes about images to the text.
        (state === "queued" &&
          time >= since &&
          (text === queuedText || text.startsWith(`${queuedText}\n\n[Image`))),
    );
    if (parcel) this.close(parcel);
    return parcel;
  }
}
