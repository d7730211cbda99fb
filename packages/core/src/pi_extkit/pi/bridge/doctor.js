// An extension for `doctor`: starts one worker as the bridge would, with pi's merged settings,
// writes down what happened, and ends pi.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  pi.on("session_start", async (_event, ctx) => {
    const file = String(process.env.PI_EXTKIT_EXAMINATION);
    const { registration, name, target } = JSON.parse(readFileSync(file, "utf8"));
    // The modules below need not even parse on an older Node.
    const { node, bun } = process.versions;
    if (!bun && parseInt(node) < 26) {
      writeFileSync(file, JSON.stringify({ oldNode: node }));
      process.exit(0);
    }
    const load = createRequire(import.meta.url);
    /** @type {typeof import("./pi/modules.js")} */
    const { provide, shellOf } = load("./pi/modules.js");
    /** @type {typeof import("./pi/session.js")} */
    const { findSession } = load("./pi/session.js");
    /** @type {typeof import("./pi/seams.js")} */
    const { SEAMS, missingSeams } = load("./pi/seams.js");
    /** @type {typeof import("./rpc/process.js")} */
    const { PythonProcess } = load("./rpc/process.js");
    provide({ agent, tui });
    const python = new PythonProcess(registration, "");
    const settings = pi.getSettings();
    /** @type {string[]} */
    const notices = [];
    const cause = await new Promise((resolve) => {
      setTimeout(resolve, 10_000, "Python did not answer within 10 s");
      python.onExit = resolve;
      python.onMessage = (message) => {
        if (message.type === "question") python.write({ type: "answer", id: message.id });
        for (const effect of "effects" in message ? message.effects : [])
          if (effect.op === "notify" && effect.level !== "info") notices.push(effect.text);
        if (message.type === "result") resolve(message.answer);
      };
      python.write({
        ...{ type: "call", id: 1, to: name, busy: false },
        call: {
          ...{ op: "start", event: { reason: "startup" }, target, entries: {} },
          session: { cwd: ctx.cwd, interactive: false, can_ask: false },
          settings: Object(settings)[name],
          ...{ session_file: null, private_file: null },
        },
      });
    });
    python.stop();
    const missing = missingSeams(findSession(pi));
    const seams = SEAMS.map((one) => ({
      ...one,
      checked: !!one.detect,
      missing: missing.includes(one),
    }));
    const report = { cause, notices, seams, shell: shellOf(settings) };
    writeFileSync(file, JSON.stringify(report));
    process.exit(0);
  });
}
