// Takes the bridge's place where that cannot run: on an old Node, or without a seam that it needs.
// No extension starts, and guards stay closed. This file must use only what pi promises.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Joined } from "./index.js" */
/** @import { Lasting } from "./lasting.js" */
/** @import { Declaration } from "./rpc/protocol.js" */
import * as arming from "./guard/arming.js";
import { flagsFor } from "./guard/flags.js";
import { Branch } from "./pi/branch.js";
import { isKey } from "./pi/editor.js";
import { Notices } from "./pi/notices.js";
import { describeCall } from "./pi/tools.js";

export class StandIn {
  ending = false;
  session = undefined;
  /** @type {{name: string, allowed(): string[] | undefined}[]} */
  #stopped = [];
  #parts;

  /** @param {ExtensionAPI} pi @param {ExtensionContext} ctx @param {string} reason @param {{lasting: Lasting, cause: string}} process */
  constructor(pi, ctx, reason, { lasting, cause }) {
    const notices = new Notices(ctx, "");
    this.#parts = { ctx, reason, lasting, cause, notices, branch: new Branch(ctx.sessionManager) };
    pi.on("tool_call", ({ toolCallId, toolName }) => {
      const call = describeCall(pi, toolCallId, toolName);
      for (const { name, allowed } of this.#stopped) {
        const reason = arming.refusalWithout(name, allowed(), call);
        if (reason) return { block: true, reason };
      }
    });
    pi.on("resources_discover", () => {
      if (!lasting.warned) this.#complain();
      lasting.warned = true;
      this.#show();
    });
    pi.on("session_tree", () => this.#show());
    pi.on("session_shutdown", () => void (this.ending = true));
  }

  /** @param {ExtensionAPI} pi The extension's own. @param {unknown} _registration @param {Declaration} declaration @returns {Joined} */
  add(pi, _registration, declaration) {
    const { ctx, reason, lasting, cause, branch } = this.#parts;
    const { name, guards, entries, view } = declaration;
    const isChild = !ctx.hasUI && lasting.family.hasParent;
    const flags = flagsFor(pi, declaration, { ctx, reason, isMain: true, isChild }, lasting.untold);
    const state = { flags, listened: view.listen.includes("tool_call"), ran: false };
    const allowed = () =>
      arming.allowedWithout(declaration, { ...state, stored: branch.stored(entries) });
    this.#stopped.push({ name, allowed });

    const settings = Object(pi.getSettings())[name];
    /** @param {object} call */
    const arm = (call) => {
      for (const entry of arming.entriesArmedBy(declaration, settings, call))
        pi.appendEntry(...entry);
      this.#show();
    };
    const keys = guards.flatMap((guard) => arming.keyOfGuard(guard, settings) ?? []);
    ctx.ui.onTerminalInput((data) => {
      const trigger = keys.find((key) => isKey(data, key));
      if (!trigger || this.ending) return;
      arm({ op: "key", trigger });
      return { consume: true };
    });
    return {
      command: async (name, line) => {
        arm({ op: "command", name, arguments: line });
        this.#complain();
      },
      tool: () => Promise.reject(new Error(`${name} has stopped: ${cause}.`)),
    };
  }

  #complain() {
    const { notices, cause } = this.#parts;
    const blocked = arming.blockedSentence(this.#stopped.map(({ allowed }) => allowed()));
    notices.complain(this.#stopped, `stopped: ${cause}.${blocked}`, "error");
  }

  #show() {
    const lines = this.#stopped.flatMap(({ name, allowed }) => {
      const tools = allowed();
      return tools ? [arming.stoppedLine(name, tools)] : [];
    });
    this.#parts.ctx.ui.setWidget("pi-extkit", lines.length ? lines : undefined);
  }
}
