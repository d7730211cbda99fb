// What a worker is told when it sets up its extensions, or restores them.
/** @import { Hub } from "./hub.js" */
/** @import { Extension, Message } from "./types.js" */
/** @import { Worker } from "./worker.js" */
import { createHash, randomUUID } from "node:crypto";
import { join } from "node:path";
import { agent, shellPath } from "./pi.js";

/** Tells this pi's private files from those of others that have the same session open. */
const owner = randomUUID().slice(0, 8);

/** The data of the extension's entries on the active branch, by kind. @param {Hub} hub @param {Extension} extension */
export function storedEntries(hub, { declaration: { entries: kinds } }) {
  /** @type {Map<string, (Message | null)[]>} */
  const found = new Map(kinds.map((kind) => [kind, []]));
  for (const entry of kinds.length ? hub.ctx.sessionManager.getBranch() : []) {
    if (entry.type === "custom") found.get(entry.customType)?.push(entry.data ?? null);
  }
  return Object.fromEntries(found);
}

/** Whether a request must wait until the extension has started. @param {Hub} hub @param {Extension} extension */
export function shapesRequests(hub, extension) {
  if (!extension.declaration.on_demand || extension.flags.length) return true;
  return Object.values(storedEntries(hub, extension)).some((list) => list.length);
}

/** @param {Hub} hub @param {Worker} worker */
export function opening(hub, worker) {
  const { ctx } = hub;
  const settings = /** @type {Message} */ (hub.pi.getSettings());
  const file = ctx.sessionManager.getSessionFile();
  const extensions = worker.extensions.filter((extension) => !extension.down);
  return {
    awaited: worker.hasRun || extensions.some((extension) => shapesRequests(hub, extension)),
    session: {
      cwd: ctx.cwd,
      interactive: ctx.mode === "tui",
      can_ask: ctx.hasUI,
      host_paths: [
        agent.getAgentDir(),
        agent.getPackageDir(),
        ctx.sessionManager.getSessionDir(),
      ].filter(Boolean),
      shell: shellPath({ shellPath: settings.shellPath }),
      shell_prefix: String(settings.shellCommandPrefix ?? ""),
      file,
      key: file && createHash("sha256").update(file).digest("hex").slice(0, 32),
      owner,
      state_folder: join(hub.folder, "state"),
    },
    extensions: extensions.map((extension) => ({
      name: extension.name,
      target: extension.declaration.target,
      flags: extension.flags,
      settings: settings[extension.name],
      entries: storedEntries(hub, extension),
      memory: extension.memory?.state,
    })),
  };
}
