// The file that pi loads, copied into each registration. It only finds the bridge, so that
// the code and the declaration that run are always those of the installed release.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, parse } from "node:path";
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";

const folder = import.meta.dirname;

/** @param {string} path */
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** @returns {import("./rpc/process.js").Registration} */
const readRegistration = () => ({ ...readJson(join(folder, "registration.json")), folder });

/**
 * An environment that is rebuilt on another Python keeps its interpreter's path, but not its
 * packages'. That interpreter knows where they are now. If it fails, nothing has changed.
 * @param {import("./rpc/process.js").Registration} registration
 */
function renew({ python, userBase }) {
  spawnSync(python, ["-E", "-P", "-m", "pi_extkit.pi.registration", folder], {
    cwd: parse(python).root,
    env: { ...process.env, PYTHONUSERBASE: userBase ?? undefined },
    stdio: "ignore",
    timeout: 10_000,
    windowsHide: true,
  });
  return readRegistration();
}

/** @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi */
export default function (pi) {
  let registration = readRegistration();
  if (!existsSync(registration.bridge)) registration = renew(registration);
  const { bridge, declaration } = registration;
  // If its folder is gone but the one around it is not, the package was uninstalled.
  if (!existsSync(declaration) && existsSync(dirname(dirname(declaration)))) return;

  /** @type {string | undefined} */
  let fault;
  /**
   * With the environment deleted or half upgraded, the spare copies keep guards closed.
   * @param {string} path @param {(path: string) => any} read
   */
  function liveOrSpare(path, read) {
    try {
      return read(path);
    } catch (error) {
      fault ??= `${path} cannot be loaded (${String(error).split("\n")[0]})`;
      return read(join(folder, "spare", basename(path)));
    }
  }
  // Node's own loader skips pi's transpiler, but does not know pi's modules.
  const { load } = liveOrSpare(join(bridge, "index.js"), createRequire(import.meta.url));
  load(pi, { agent, tui }, registration, liveOrSpare(declaration, readJson));

  // If Python has gone too, the bridge says so when it fails to start it.
  if (!fault || !existsSync(registration.python)) return;
  const notice =
    `${basename(folder)} uses a spare copy that may be out of date, because ${fault}. ` +
    "Install it and pi-extkit again from their repository or wheels, then restart pi.";
  pi.on("session_start", (_event, ctx) =>
    ctx.hasUI ? ctx.ui.notify(notice, "warning") : console.error(notice),
  );
}
