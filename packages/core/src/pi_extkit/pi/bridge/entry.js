// The file that pi loads, copied into each registration. It only finds the bridge, so that
// the code and the declaration that run are always those of the installed release.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";

const folder = import.meta.dirname;

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  /** @type {import("./types.js").Registration} */
  const registration = { ...readJson(join(folder, "registration.json")), folder };
  let { bridge, declaration } = registration;
  if (!existsSync(declaration)) {
    if (existsSync(dirname(dirname(declaration)))) return; // The package was uninstalled.
    // The whole environment has gone. The spare copies keep guards closed and say what happened.
    declaration = join(folder, "spare", "declaration.json");
  }
  if (!existsSync(join(bridge, "index.js"))) bridge = join(folder, "spare");
  // Node's own loader skips pi's transpiler, but does not know pi's modules.
  const { load } = createRequire(import.meta.url)(join(bridge, "index.js"));
  load(pi, { agent, tui }, registration, readJson(declaration));
}
