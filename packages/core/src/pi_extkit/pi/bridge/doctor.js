// An extension for `doctor`: starts one worker as the bridge would, with pi's merged settings,
// writes down what happened, and ends pi.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import * as agent from "@earendil-works/pi-coding-agent";

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  pi.on("session_start", async (_event, ctx) => {
    const file = String(process.env.PI_EXTKIT_EXAMINATION);
    const { registration, name, target } = JSON.parse(readFileSync(file, "utf8"));
    const load = createRequire(import.meta.url);
    load("./pi.js").provide({ agent });
    const { Transport, PROTOCOL } = load("./transport.js");
    const transport = new Transport(registration, "");
    const settings = /** @type {Record<string, any>} */ (pi.getSettings());
    const result = await new Promise((resolve) => {
      setTimeout(resolve, 10_000, { cause: "Python did not answer within 10 s" });
      transport.onExit = (/** @type {string} */ cause) => resolve({ cause });
      transport.onLine = (/** @type {string} */ line) => {
        const { answer, effects } = JSON.parse(line);
        resolve({ cause: answer?.[name], effects });
      };
      const session = { cwd: ctx.cwd, interactive: false, can_ask: false };
      const extensions = [{ name, target, flags: [], settings: settings[name], entries: {} }];
      transport.write({
        id: 1,
        type: "start",
        protocol: PROTOCOL,
        reason: "startup",
        busy: false,
        session,
        extensions,
      });
    });
    transport.stop();
    const supported = !!load("./seams.js").liveSession(pi);
    writeFileSync(
      file,
      JSON.stringify({ ...result, supported, shell: load("./pi.js").shellPath(settings) }),
    );
    process.exit(0);
  });
}
