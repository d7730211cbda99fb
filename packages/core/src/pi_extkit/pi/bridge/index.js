// Registers what pi needs while it loads, from a declaration and without Python.
/** @import { ExtensionAPI, Theme } from "@earendil-works/pi-coding-agent" */
/** @import { Declaration, Registration } from "./types.js" */
import { flagsFor } from "./flags.js";
import { Hub } from "./hub.js";
import { inert, provide, tui } from "./pi.js";
import { PROTOCOL } from "./transport.js";

// One hub serves a session, also when its packages come from several environments.
/** @type {Record<symbol, WeakMap<object, Hub>>} */
const shared = Object(globalThis);
const hubs = (shared[Symbol.for(`pi-extkit.${PROTOCOL}`)] ??= new WeakMap());

/** @param {string} text @param {Theme} theme */
const dimLine = (text, theme) => new tui.TruncatedText(theme.fg("dim", inert(text)), 1, 0);

/**
 * @param {ExtensionAPI} pi @param {Parameters<typeof provide>[0]} modules
 * @param {Registration} registration @param {Declaration} declaration
 */
export function load(pi, modules, registration, declaration) {
  provide(modules);
  // A package that is registered both globally and for the project loads once.
  const claim = { taken: false };
  pi.events.emit(`pi-extkit:${declaration.name}`, claim);
  if (claim.taken) return;
  pi.events.on(
    `pi-extkit:${declaration.name}`,
    (other) => void Object.assign(Object(other), { taken: true }),
  );

  for (const [name, description] of Object.entries(declaration.flags)) {
    pi.registerFlag(name, { description, type: "boolean" });
  }
  for (const [name, { description, choices }] of Object.entries(declaration.commands)) {
    pi.registerCommand(name, {
      description,
      getArgumentCompletions(prefix) {
        // A finished word gets no list, so that Enter submits it.
        const open = choices.filter((choice) => choice.startsWith(prefix) && choice !== prefix);
        return open.length ? open.map((value) => ({ value, label: value })) : null;
      },
      handler: async (args, ctx) =>
        hubs.get(ctx.sessionManager)?.command(declaration.name, name, args, ctx),
    });
  }
  for (const [kind, text] of Object.entries(declaration.lines)) {
    pi.registerEntryRenderer(kind, (_entry, _options, theme) => dimLine(text, theme));
  }
  for (const kind of declaration.nudges) {
    pi.registerMessageRenderer(kind, ({ details }, _options, theme) =>
      dimLine(String(Object(details).label ?? kind), theme),
    );
  }

  pi.on("session_start", (event, ctx) => {
    let hub = hubs.get(ctx.sessionManager);
    if (!hub || hub.ending) hubs.set(ctx.sessionManager, (hub = new Hub(pi, ctx, event.reason)));
    hub.add(registration, declaration, flagsFor(pi, hub, declaration));
  });
}
