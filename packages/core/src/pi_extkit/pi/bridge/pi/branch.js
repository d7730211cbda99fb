// The active branch of the session's tree.
/** @import { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent" */

/** Yield the branch's entries from its end, so that a short look costs little. @param {ExtensionContext["sessionManager"]} manager */
export function* newestFirst(manager) {
  let entry = manager.getLeafEntry();
  for (; entry; entry = entry.parentId ? manager.getEntry(entry.parentId) : undefined) yield entry;
}

/** Whether the session's model has been given this tool. It is undefined before the first request. @param {ExtensionContext["sessionManager"]} manager @param {string} name */
export function hasHadTool(manager, name) {
  const tools = manager.getEntries().flatMap((entry) => Object(entry).message?.toolsAdded ?? []);
  return tools.length ? tools.some((tool) => tool.name === name) : undefined;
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

  /** Return the entries since the last call, or the whole branch if the user has `moved` in the tree. */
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

/** Answers questions about the branch from an index, which it brings up to date as it is asked. */
export class Branch {
  /** @type {Set<string>} */
  #ids = new Set();
  /** The data of the custom entries, by kind. @type {Map<string, unknown[]>} */
  #byKind = new Map();
  #reader;

  /** @param {ExtensionContext["sessionManager"]} manager */
  constructor(manager) {
    this.manager = manager;
    this.#reader = new BranchReader(manager);
  }

  /** A name for the end of the branch, which `holds` recognises. */
  get place() {
    return this.manager.getLeafId() ?? this.manager.getSessionId();
  }

  /** Whether the branch passes through a place. A fork keeps the places that it copies. @param {string} place */
  holds(place) {
    this.#catchUp();
    return place === this.manager.getSessionId() || this.#ids.has(place);
  }

  /** The data of the custom entries of these kinds, oldest first. @param {string[]} kinds */
  stored(kinds) {
    if (kinds.length) this.#catchUp();
    return Object.fromEntries(kinds.map((kind) => [kind, [...(this.#byKind.get(kind) ?? [])]]));
  }

  #catchUp() {
    const { entries, moved } = this.#reader.advance();
    if (moved) [this.#ids, this.#byKind] = [new Set(), new Map()];
    for (const entry of entries) {
      this.#ids.add(entry.id);
      if (entry.type !== "custom") continue;
      if (!this.#byKind.has(entry.customType)) this.#byKind.set(entry.customType, []);
      this.#byKind.get(entry.customType)?.push(entry.data ?? null);
    }
  }
}
