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

/** @type {WeakMap<object, {reader: BranchReader, byKind: Map<string, unknown[]>}>} */
const indexes = new WeakMap();

/**
 * The data of the branch's custom entries, by kind. All callers share one pass over the branch.
 * @param {ExtensionContext["sessionManager"]} manager @param {string[]} kinds
 */
export function storedEntries(manager, kinds) {
  if (!kinds.length) return {};
  const index = indexes.get(manager) ?? { reader: new BranchReader(manager), byKind: new Map() };
  indexes.set(manager, index);
  const { reader, byKind } = index;
  const { entries, moved } = reader.advance();
  if (moved) byKind.clear();
  for (const entry of entries) {
    if (entry.type !== "custom") continue;
    if (!byKind.has(entry.customType)) byKind.set(entry.customType, []);
    byKind.get(entry.customType)?.push(entry.data ?? null);
  }
  return Object.fromEntries(kinds.map((kind) => [kind, [...(byKind.get(kind) ?? [])]]));
}
