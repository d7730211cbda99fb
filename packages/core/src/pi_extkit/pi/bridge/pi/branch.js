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

/** @type {WeakMap<object, {reader: BranchReader, ids: Set<string>, byKind: Map<string, unknown[]>}>} */
const indexes = new WeakMap();

/** All callers share one pass over the branch. @param {ExtensionContext["sessionManager"]} manager */
function indexOf(manager) {
  let index = indexes.get(manager);
  index ??= { reader: new BranchReader(manager), ids: new Set(), byKind: new Map() };
  indexes.set(manager, index);
  const { reader, ids, byKind } = index;
  const { entries, moved } = reader.advance();
  if (moved) for (const known of [ids, byKind]) known.clear();
  for (const entry of entries) {
    ids.add(entry.id);
    if (entry.type !== "custom") continue;
    if (!byKind.has(entry.customType)) byKind.set(entry.customType, []);
    byKind.get(entry.customType)?.push(entry.data ?? null);
  }
  return index;
}

/** The data of the branch's custom entries, by kind. @param {ExtensionContext["sessionManager"]} manager @param {string[]} kinds */
export function storedEntries(manager, kinds) {
  if (!kinds.length) return {};
  const { byKind } = indexOf(manager);
  return Object.fromEntries(kinds.map((kind) => [kind, [...(byKind.get(kind) ?? [])]]));
}

/** A name for the end of the branch, which `holds` recognises. @param {ExtensionContext["sessionManager"]} manager */
export const placeOf = (manager) => manager.getLeafId() ?? manager.getSessionId();

/** Whether the branch passes through a place. A fork keeps the places that it copies. @param {ExtensionContext["sessionManager"]} manager @param {string} place */
export const holds = (manager, place) =>
  place === manager.getSessionId() || indexOf(manager).ids.has(place);
