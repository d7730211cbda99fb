// The active branch of the session's tree.
/** @import { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent" */

/** The branch from its end, so that a short look costs little. @param {ExtensionContext["sessionManager"]} manager */
export function* newestFirst(manager) {
  let entry = manager.getLeafEntry();
  for (; entry; entry = entry.parentId ? manager.getEntry(entry.parentId) : undefined) yield entry;
}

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
    let moved = this.#seen !== null;
    for (const entry of newestFirst(this.#manager)) {
      if (entry.id === this.#seen) {
        moved = false;
        break;
      }
      entries.push(entry);
    }
    this.#seen = this.#manager.getLeafId();
    return { entries: entries.reverse(), moved };
  }
}

/**
 * The data of the branch's custom entries, by kind.
 * @param {ExtensionContext["sessionManager"]} manager @param {string[]} kinds
 */
export function storedEntries(manager, kinds) {
  /** @type {Map<string, unknown[]>} */
  const found = new Map(kinds.map((kind) => [kind, []]));
  for (const entry of kinds.length ? newestFirst(manager) : []) {
    if (entry.type === "custom") found.get(entry.customType)?.push(entry.data ?? null);
  }
  for (const list of found.values()) list.reverse();
  return Object.fromEntries(found);
}
