// What an extension is told as it starts, what is kept for its restart, and what the user is told
// when it fails.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Remember, SessionStart, Start, Unsent } from "../rpc/protocol.js" */
import { createHash, randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { storedEntries } from "../pi/branch.js";
import { agent, shellOf } from "../pi/modules.js";

/** Tells this pi's private files from those of others that have the same session open. */
const owner = randomUUID().slice(0, 8);

/** What an extension remembered as a line that it ran led to another session. @type {Map<string, Memory>} */
const handedOver = new Map();

/**
 * @typedef {{state: any, unsent: Unsent[], labels: Set<string>, oldFile?: string | null}} Memory
 *
 * @typedef {object} Needs
 * @property {Pick<ExtensionAPI, "getSettings">} pi
 * @property {ExtensionContext} ctx
 * @property {SessionStart["reason"]} reason
 * @property {string} folder Ours, in pi's.
 * @property {{giveBack(texts: Unsent[]): void}} drafts
 * @property {(peer: Peer) => string[] | undefined} allowedTools
 * @property {(peers: Peer[], text: string, level: "warning" | "error") => void} complain
 */

/** @param {string} file */
function removePrivate(file) {
  try {
    for (const path of [file, file.replace(/json$/, "draft")]) rmSync(path, { force: true });
  } catch {} // The text then comes back a second time, which is better than not at all.
}

export class Lifecycle {
  /** @type {Map<Peer, Memory>} */
  #memories = new Map();
  #ended = false;
  #needs;

  /** @param {Needs} needs */
  constructor(needs) {
    this.#needs = needs;
  }

  /** Whether an extension has text that it has not sent. */
  get holdsText() {
    return [...this.#memories.values()].some(({ unsent }) => unsent.length);
  }

  /** Those of the messages that extensions hold and are going to send. */
  get labels() {
    return [...this.#memories.values()].flatMap(({ labels }) => [...labels]);
  }

  /** @param {Peer} peer */
  entries({ declaration }) {
    return storedEntries(this.#needs.ctx.sessionManager, declaration.entries);
  }

  /** Whether a request must wait until the extension has started. @param {Peer} peer */
  shapesRequests(peer, entries = this.entries(peer)) {
    const hasState = peer.flags.length > 0 || Object.values(entries).some((list) => list.length);
    return hasState || !peer.declaration.on_demand;
  }

  /** @param {Peer} peer @returns {Start} */
  open(peer) {
    const { pi, ctx, reason } = this.#needs;
    const settings = pi.getSettings();
    const entries = this.entries(peer);
    peer.awaited = peer.ready || this.shapesRequests(peer, entries);
    const folders = [
      agent.getAgentDir(),
      agent.getPackageDir(),
      ctx.sessionManager.getSessionDir(),
    ];
    return {
      op: "start",
      event: { reason: peer.started ? "restart" : reason },
      target: peer.declaration.target,
      session: {
        cwd: ctx.cwd,
        interactive: ctx.mode === "tui",
        can_ask: ctx.hasUI,
        flags: peer.flags,
        host_paths: folders.filter(Boolean),
        shell: shellOf(settings),
        shell_prefix: String(settings.shellCommandPrefix ?? ""),
        data_folder: join(this.#needs.folder, "data", peer.name),
      },
      settings: Object(settings)[peer.name],
      entries,
      memory: this.#memories.get(peer)?.state,
      session_file: ctx.sessionManager.getSessionFile() ?? null,
      private_file: this.#privateFile(peer),
    };
  }

  /** @param {Peer} peer */
  handOver(peer) {
    const memory = this.#memories.get(peer);
    if (memory) handedOver.set(peer.name, { ...memory, oldFile: this.#privateFile(peer) });
  }

  /** @param {Peer} peer */
  takeOver(peer) {
    const memory = this.#needs.ctx.mode === "tui" && handedOver.get(peer.name);
    if (memory && handedOver.delete(peer.name)) this.#memories.set(peer, memory);
  }

  /** @param {Peer} peer @param {Remember} effect */
  remember(peer, { state, field, unsent, labels }) {
    const { oldFile } = this.#memories.get(peer) ?? {};
    if (oldFile && oldFile !== this.#privateFile(peer)) removePrivate(oldFile);
    const memory = (field && this.#memories.get(peer)) || { state, unsent: [], labels: new Set() };
    if (field) memory.state[field].push(state);
    for (const piece of unsent) memory.unsent.push(piece);
    for (const label of labels) memory.labels.add(label);
    this.#memories.set(peer, memory);
  }

  /** @param {Peer[]} peers @param {string} cause @param {string[]} cut */
  restarted(peers, cause, cut) {
    const lost = cut.length ? ` Cut short, and not repeated: ${cut.join(", ")}.` : "";
    if (peers.length) this.#needs.complain(peers, `${cause}, and was restarted.${lost}`, "warning");
  }

  /** Leave the field to plain pi, apart from armed guards. @param {Peer[]} peers @param {string} cause */
  stop(peers, cause) {
    const { allowedTools, complain } = this.#needs;
    const stopping = peers.filter(({ down }) => !down);
    for (const peer of stopping) {
      peer.down = cause;
      this.#giveBack(peer);
    }
    if (!stopping.length || this.#ended) return;
    const allowed = stopping.map(allowedTools).filter((tools) => !!tools);
    const which = allowed.every((tools) => tools.length) ? "Tools that can write" : "All tools";
    const blocked = allowed.length ? ` ${which} stay blocked.` : "";
    const [{ name, folder, declaration }] = stopping;
    const program = declaration.target.endsWith(".py") ? "pi-extkit" : name;
    const advice = `Run \`${program} doctor\`, then /reload; or drop it with \`pi remove "${folder}"\`.`;
    complain(stopping, `stopped: ${cause}.${blocked} ${advice}`, "error");
  }

  end() {
    this.#ended = true;
  }

  /** @param {Peer} peer */
  #giveBack(peer) {
    const unsent = this.#memories.get(peer)?.unsent ?? [];
    const [file, oldFile] = [this.#privateFile(peer), this.#memories.get(peer)?.oldFile];
    this.#memories.delete(peer);
    // As the session ends, its file is the safer place, if it has one.
    if (!unsent.length || (this.#ended && file)) return;
    this.#needs.drafts.giveBack(unsent);
    for (const path of [file, oldFile]) if (path) removePrivate(path);
  }

  /** @param {Peer} peer */
  #privateFile({ name }) {
    const session = this.#needs.ctx.sessionManager.getSessionFile();
    if (!session) return null;
    const key = createHash("sha256").update(session).digest("hex").slice(0, 32);
    return join(this.#needs.folder, "state", name, `${key}-${owner}.json`);
  }
}
