// What an extension is told as it starts, what is kept for its restart, and what the user is told
// when it fails.
/** @import { Bridge } from "./bridge.js" */
/** @import { Peer } from "./rpc/peer.js" */
/** @import { Remember, Start } from "./rpc/protocol.js" */
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { blockedSentence } from "./guard/arming.js";
import { agent, shellOf } from "./pi/modules.js";

/** @param {string} file */
function removePrivate(file) {
  try {
    for (const path of [file, file.replace(/json$/, "draft")]) rmSync(path, { force: true });
  } catch {} // The text then comes back a second time, which is better than not at all.
}

export class Lifecycle {
  #bridge;

  /** @param {Bridge} bridge */
  constructor(bridge) {
    this.#bridge = bridge;
  }

  /** The labels of the messages that extensions hold and are going to send. */
  get labels() {
    return this.#bridge.roster.peers.flatMap(({ memory }) => [...(memory?.labels ?? [])]);
  }

  /** @param {Peer} peer */
  entries({ declaration }) {
    return this.#bridge.branch.stored(declaration.entries);
  }

  /** Whether a request must wait until the extension has started. @param {Peer} peer */
  shapesRequests(peer, entries = this.entries(peer)) {
    const hasState = peer.flags.length > 0 || Object.values(entries).some((list) => list.length);
    return hasState || !peer.declaration.on_demand;
  }

  /** @param {Peer} peer @returns {Start} */
  open(peer) {
    const { pi, ctx, reason } = this.#bridge;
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
      declaration: peer.declaration.target.endsWith(".py") ? peer.declarationFile : null,
      session: {
        cwd: ctx.cwd,
        interactive: ctx.mode === "tui",
        can_ask: ctx.hasUI,
        flags: peer.flags,
        host_paths: folders.filter(Boolean),
        shell: shellOf(settings),
        shell_prefix: String(settings.shellCommandPrefix ?? ""),
        data_folder: join(this.#bridge.folder, "data", peer.name),
      },
      settings: Object(settings)[peer.name],
      entries,
      memory: peer.memory?.state,
      session_file: ctx.sessionManager.getSessionFile() ?? null,
      private_file: this.#privateFile(peer),
    };
  }

  /** @param {Peer} peer */
  handOver(peer) {
    const memory = peer.memory;
    if (memory)
      this.#bridge.lasting.handedOver.set(peer.name, {
        ...memory,
        oldFile: this.#privateFile(peer),
      });
  }

  /** @param {Peer} peer */
  takeOver(peer) {
    const memory =
      this.#bridge.ctx.mode === "tui" && this.#bridge.lasting.handedOver.get(peer.name);
    if (memory && this.#bridge.lasting.handedOver.delete(peer.name)) peer.memory = memory;
  }

  /** @param {Peer} peer @param {Remember} effect */
  remember(peer, { state, field, unsent, labels }) {
    const { oldFile } = peer.memory ?? {};
    if (oldFile && oldFile !== this.#privateFile(peer)) removePrivate(oldFile);
    const memory = (field && peer.memory) || { state, unsent: [], labels: new Set() };
    if (field) memory.state[field].push(state);
    for (const piece of unsent) memory.unsent.push(piece);
    for (const label of labels) memory.labels.add(label);
    peer.memory = memory;
  }

  /** @param {Peer[]} peers @param {string} cause @param {string[]} cut */
  restarted(peers, cause, cut) {
    const lost = cut.length ? ` Cut short, and not repeated: ${cut.join(", ")}.` : "";
    if (peers.length)
      this.#bridge.notices.complain(peers, `${cause}, and was restarted.${lost}`, "warning");
  }

  /** Stop these extensions. pi then works as it does without them, but their armed guards stay closed. @param {Peer[]} peers @param {string} cause */
  stop(peers, cause) {
    const { guards, notices, stamps, display, refresh, ending } = this.#bridge;
    const stopping = peers.filter(({ down }) => !down);
    for (const peer of stopping) {
      peer.down = cause;
      this.#giveBack(peer);
      stamps.silenceClosing(peer.name);
      display.clear(peer.name);
    }
    refresh();
    if (!stopping.length || ending) return;
    const blocked = blockedSentence(stopping.map((peer) => guards.allowed(peer)));
    const [{ name, folder, declaration, worker }] = stopping;
    const program = declaration.target.endsWith(".py") ? "pi-extkit" : name;
    const advice =
      worker.registration.advice ??
      `Run \`${program} doctor\`, then /reload; or drop it with \`pi remove "${folder}"\`.`;
    notices.complain(stopping, `stopped: ${cause}.${blocked} ${advice}`, "error");
  }

  /** @param {Peer} peer */
  #giveBack(peer) {
    const unsent = peer.memory?.unsent ?? [];
    const [file, oldFile] = [this.#privateFile(peer), peer.memory?.oldFile];
    peer.memory = undefined;
    // If the session is ending and has a private file, the text is safer there than in the editor.
    if (!unsent.length || (this.#bridge.ending && file)) return;
    this.#bridge.drafts.giveBack(unsent);
    for (const path of [file, oldFile]) if (path) removePrivate(path);
  }

  /** @param {Peer} peer */
  #privateFile({ name }) {
    const session = this.#bridge.ctx.sessionManager.getSessionFile();
    if (!session) return null;
    const key = createHash("sha256").update(session).digest("hex").slice(0, 32);
    return join(this.#bridge.folder, "state", name, `${key}-${this.#bridge.lasting.owner}.json`);
  }
}
