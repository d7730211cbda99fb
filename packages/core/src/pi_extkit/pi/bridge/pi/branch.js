// The active branch of the session's tree.
/** @import { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent" */

/** Reads each entry once, so that following a branch costs nothing at any session length. */
export class BranchReader {
  /** @type {string | null} */
  #seen = null;
  #manager;

  /** @param {ExtensionContext["sessionManager"]} manager */
  constructor(manager) {
    this.#manager = manager;
  }

  /** The entries since the last call. If the user has `moved` in the tree, the whole branch. */
  advance() {
    /** @type {SessionEntry[]} */
    const entries = [];
    let id = this.#manager.getLeafId();
    while (id && id !== this.#seen) {
      const entry = this.#manager.getEntry(id);
      if (entry) entries.push(entry);
      id = entry?.parentId ?? null;
    }
    const moved = id !== this.#seen;
    this.#seen = this.#manager.getLeafId();
    return { entries: entries.reverse(), moved };
  }
}
