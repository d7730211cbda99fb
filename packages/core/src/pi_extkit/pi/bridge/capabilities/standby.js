// Starts the program behind a rewritten shell command ahead of the call, while the model answers.
/** @import { ChildProcess } from "node:child_process" */
/** @import { Writable } from "node:stream" */
/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Session } from "../pi/session.js" */
/** @import { ShellStart } from "../pi/spawning.js" */
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Standby } from "../rpc/protocol.js" */
/** @import { Listener } from "../rpc/worker.js" */
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { onShellStart, startLikeShell } from "../pi/spawning.js";

/** As many wait as one reply has needed, up to this. */
const MOST = 4;
/** A start holds pi up for some milliseconds, so the request leaves first. */
const DELAY_MS = 15;

/** @typedef {{pi: ExtensionAPI, session: Session, safely: Listener["safely"]}} Needs */

export class Standbys {
  /** Those of the calls that are running, by command. @type {Map<unknown, Standby>} */
  #offers = new Map();
  /** @type {{peer: Peer, program: string[]} | undefined} */
  #latest;
  /** Oldest first. @type {Set<ChildProcess>} */
  #waiting = new Set();
  #inReply = 0;
  #wanted = 1;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #undo;
  #safely;

  /** @param {Needs} needs */
  constructor({ pi, session, safely }) {
    this.#safely = safely;
    this.#undo = onShellStart(safely((start) => this.#take(start)));
    pi.on("before_provider_request", () => {
      this.#inReply = 0;
      if (session.streaming) this.#replenish(); // No call follows a request outside a run.
    });
    session.subscribe(({ type }) => type === "agent_settled" && this.#dismiss());
  }

  /** It stands until the returned function is called. @param {Peer} peer @param {unknown} command @param {Standby} standby */
  offer(peer, command, standby) {
    if (!isDeepStrictEqual(this.#latest?.program, standby.program)) this.#dismiss();
    this.#latest = { peer, program: standby.program };
    this.#offers.set(command, standby);
    return () => void this.#offers.delete(command);
  }

  end() {
    this.#latest = undefined;
    this.#dismiss();
    this.#undo();
  }

  /** @param {ShellStart} start */
  #take({ shell, script, cwd, env }) {
    const standby = this.#offers.get(script);
    if (standby?.shell !== shell || !isDeepStrictEqual(this.#latest?.program, standby.program))
      return;
    this.#wanted = Math.max(this.#wanted, Math.min(++this.#inReply, MOST));
    const variables = Object.entries(env).filter(([, value]) => value !== undefined);
    const words = [resolve(cwd), variables.length, ...variables.map((pair) => pair.join("="))];
    words.push(...standby.arguments);
    const [child] = this.#waiting;
    if (!child || words.some((word) => `${word}`.includes("\0"))) return;
    this.#waiting.delete(child);
    /** @type {Writable} */ (child.stdio[3]).end(`${words.join("\0")}\0`);
    return child;
  }

  #replenish() {
    clearTimeout(this.#timer);
    const { peer, program = [] } = this.#latest ?? {};
    if (!peer?.wants("tool_call")) return this.#dismiss();
    if (this.#waiting.size >= this.#wanted) return;
    this.#timer = setTimeout(
      this.#safely(() => this.#start(program) && this.#replenish()),
      DELAY_MS,
    );
  }

  /** If it cannot start, the command does without it. @param {string[]} program */
  #start(program) {
    try {
      const child = startLikeShell(program).on("error", () => {});
      if (!child.pid) return false;
      child.once("exit", () => this.#waiting.delete(child));
      child.stdio[3]?.on("error", () => {}); // The exit says more.
      this.#waiting.add(child);
      return true;
    } catch {
      return false;
    }
  }

  #dismiss() {
    clearTimeout(this.#timer);
    for (const child of this.#waiting) child.kill("SIGKILL");
    this.#waiting.clear();
  }
}
