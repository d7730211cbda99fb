// The one home of the state that outlives a session.
/** @import { Bridge } from "./bridge.js" */
/** @import { Memory } from "./rpc/peer.js" */
/** @import { PythonProcess } from "./rpc/process.js" */
/** @import { StandIn } from "./standin.js" */
import { randomUUID } from "node:crypto";
import { Family } from "./guard/inheritance.js";
import { Draft } from "./input/drafts.js";
import { Spawns } from "./pi/spawns.js";
import { PROTOCOL } from "./rpc/process.js";
import { JobTable } from "./shell/job.js";
import { Sweeper } from "./shell/sweeper.js";

export class Lasting {
  /** The bridge of each session, by pi's session manager. @type {WeakMap<object, Bridge | StandIn>} */
  bridges = new WeakMap();
  /** Tells this pi's private files from those of others that have the same session open. */
  owner = randomUUID().slice(0, 8);
  /** Whether the user has been told of what this pi lacks. */
  warned = false;
  /** Python processes that wait for the next session, by interpreter. @type {Map<string, PythonProcess>} */
  parked = new Map();
  /** The id of the last call into Python. */
  lastCall = 0;
  /** The flags that each extension has not been told of. @type {Map<string, string[]>} */
  untold = new Map();
  /** What an extension remembered as a line that it ran led to another session. @type {Map<string, Memory>} */
  handedOver = new Map();
  /** Returns the keys that were typed while the last session ended. @type {(() => string[]) | undefined} */
  takeKeys;
  draft = new Draft();
  jobs = new JobTable();
  spawns = new Spawns();
  sweeper = new Sweeper();
  family = new Family();
}

/** Copies of the bridge from several environments share it, if they speak one protocol. @type {Lasting} */
export const lasting = (Object(globalThis)[Symbol.for(`pi-extkit.${PROTOCOL}`)] ??= new Lasting());
