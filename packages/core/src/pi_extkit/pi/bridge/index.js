// Registers what pi needs while it loads, from a declaration and without Python.
/** @import { ExtensionAPI, Theme } from "@earendil-works/pi-coding-agent" */
/** @import { Peer } from "./rpc/peer.js" */
/** @import { Registration } from "./rpc/process.js" */
/** @import { Declaration } from "./rpc/protocol.js" */
import { dirname, resolve } from "node:path";
import { runTool } from "./capabilities/tools.js";
import { compose } from "./compose.js";
import { setOff } from "./logic/blocks.js";
import { inert } from "./logic/text.js";
import { provide, tui } from "./pi/modules.js";
import { rare } from "./rare.js";
import { CARD_ENTRY } from "./routes.js";
import { PROTOCOL } from "./rpc/process.js";
import { announceEvents } from "./watching.js";

/** @typedef {ReturnType<typeof compose>} Bridge */

// One bridge serves a session, also when its packages come from several environments.
/** @type {Record<symbol, WeakMap<object, Bridge>>} */
const shared = Object(globalThis);
const bridges = (shared[Symbol.for(`pi-extkit.${PROTOCOL}`)] ??= new WeakMap());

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

  /** @type {{bridge: Bridge, peer: Peer} | undefined} */
  let joined;
  for (const [name, description] of Object.entries(declaration.flags)) {
    pi.registerFlag(name, { description, type: "boolean" });
  }
  for (const [name, { description, choices, optional }] of Object.entries(declaration.commands)) {
    const register = () =>
      pi.registerCommand(name, {
        description,
        getArgumentCompletions(prefix) {
          // A finished word gets no list, so that Enter submits it.
          const open = choices.filter((choice) => choice.startsWith(prefix) && choice !== prefix);
          return open.length ? open.map((value) => ({ value, label: value })) : null;
        },
        handler: async (line, ctx) => joined?.bridge.command(joined.peer, name, line, ctx),
      });
    if (!optional) register();
    // Once everyone has had their `session_start`. pi would number two commands of one name.
    else
      pi.on(
        "resources_discover",
        () =>
          void (
            pi.getCommands().some((one) => one.name.replace(/:\d+$/, "") === name) || register()
          ),
      );
  }
  for (const [name, tool] of Object.entries(declaration.tools ?? {})) {
    pi.registerTool({
      name,
      label: name,
      description: tool.description,
      parameters: Object(tool.parameters),
      annotations: { readOnlyHint: tool.read_only },
      execute(_id, input, signal, update) {
        if (!joined) throw new Error(`${declaration.name} has not started.`);
        return runTool(joined.peer, name, Object(input), signal, update);
      },
    });
  }
  const { blocks = {} } = declaration;
  if (Object.keys(blocks).length)
    pi.registerMarkdownTransformer((markdown, { messageType }) =>
      messageType === "assistant" ? setOff(markdown, blocks) : markdown,
    );
  for (const [kind, text] of Object.entries(declaration.lines)) {
    pi.registerEntryRenderer(kind, (_entry, _options, theme) => dimLine(text, theme));
  }
  pi.registerEntryRenderer(CARD_ENTRY, ({ data }, { expanded }, theme) =>
    rare("display").drawCard(Object(data).card, expanded, theme),
  );
  for (const kind of declaration.nudges) {
    pi.registerMessageRenderer(kind, ({ details }, { expanded }, theme) => {
      const label = Object(details).label ?? kind;
      return label.lines
        ? rare("display").drawCard(label, expanded, theme)
        : dimLine(String(label), theme);
    });
  }
  const { target, resources = {} } = declaration;
  if (Object.keys(resources).length) {
    const folder = dirname(target.endsWith(".py") ? target : registration.declaration);
    const paths = (/** @type {string} */ kind) =>
      resources[kind]?.map((path) => resolve(folder, path));
    pi.on("resources_discover", () => ({
      skillPaths: paths("skills"),
      promptPaths: paths("templates"),
      themePaths: paths("themes"),
    }));
  }
  announceEvents(pi, declaration);

  pi.on("session_start", (event, ctx) => {
    let bridge = bridges.get(ctx.sessionManager);
    if (!bridge || bridge.ending)
      bridges.set(ctx.sessionManager, (bridge = compose(pi, ctx, event.reason)));
    joined = { bridge, peer: bridge.add(pi, registration, declaration) };
  });
}
