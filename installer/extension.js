// Loads one of the extensions from the clone that `pi install` made. It starts no program, so pi
// never waits for Python here.
/** @import { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent" */
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";

// Node's own loader skips pi's transpiler, but does not know pi's modules.
const native = createRequire(import.meta.url);
/** @type {typeof import("./environment.mjs")} */
const environment = native("./environment.mjs");

const CLAIM = "pi-extkit-suite:command";
const NOT_READY =
  "cc-steer, bang and clutch need their Python environment set up. Run /extkit setup in pi.";

/** @param {ExtensionContext} ctx @param {string} text @param {"info" | "warning" | "error"} level */
const say = (ctx, text, level) => (ctx.hasUI ? ctx.ui.notify(text, level) : console.error(text));

/** @type {Record<string, (ctx: ExtensionCommandContext) => Promise<void>>} */
const actions = {
  async doctor(ctx) {
    if (!environment.isReady()) return say(ctx, NOT_READY, "warning");
    say(ctx, "Checking the installation…", "info");
    const { ok, output } = await environment.run([environment.commandLine, "doctor"], ctx.cwd);
    if (ok) say(ctx, output, "info");
    else say(ctx, `doctor found a problem. /extkit setup repairs Python.\n${output}`, "warning");
  },
  async setup(ctx) {
    try {
      await environment.build((step) => say(ctx, step, "info"));
    } catch (error) {
      return say(ctx, Object(error).message, "error");
    }
    say(ctx, "cc-steer, bang and clutch are ready.", "info");
    await ctx.waitForIdle();
    await ctx.reload();
  },
};

/** Add `/extkit`, unless another of the three has. @param {ExtensionAPI} pi */
function addCommand(pi) {
  const claim = { taken: false };
  pi.events.emit(CLAIM, claim);
  if (claim.taken) return;
  pi.events.on(CLAIM, (other) => void Object.assign(Object(other), { taken: true }));

  const usage =
    "/extkit doctor checks the installation.\n" +
    "/extkit setup builds or repairs its Python environment.\n" +
    `The command for extensions of your own is ${environment.commandLine}`;
  pi.registerCommand("extkit", {
    description: "Check (doctor) or repair (setup) cc-steer, bang and clutch",
    async handler(line, ctx) {
      const word = line.trim();
      if (Object.hasOwn(actions, word)) await actions[word](ctx);
      else if (word) say(ctx, `/extkit does not know "${word}".\n${usage}`, "warning");
      else say(ctx, usage, "info");
    },
  });
  if (!environment.isReady()) pi.on("session_start", (_, ctx) => say(ctx, NOT_READY, "warning"));
}

/** @param {string} name @returns {(pi: ExtensionAPI) => void} */
export const extension = (name) => (pi) => {
  addCommand(pi);
  const registration = environment.registrationOf(name);
  const declaration = environment.readJson(registration.declaration);
  // Without Python, only a guard has a job: the bridge keeps blocking for it.
  if (!existsSync(registration.python) && !declaration.guards.length) return;
  const { load } = native(join(registration.bridge, "index.js"));
  load(pi, { agent, tui }, registration, declaration);
};
