// Registers what pi needs while it loads, from a declaration and without Python.
/** @import { AgentToolResult, AgentToolUpdateCallback, ExtensionAPI, ExtensionCommandContext, ExtensionContext, SessionStartEvent, Theme } from "@earendil-works/pi-coding-agent" */
/** @import { Registration } from "./rpc/process.js" */
/** @import { Declaration } from "./rpc/protocol.js" */
import { dirname, resolve } from "node:path";
import { Bridge } from "./bridge.js";
import { CARD_ENTRY, drawCard } from "./extras/display.js";
import { announceEvents } from "./extras/watching.js";
import { setOff } from "./input/blocks.js";
import { lasting } from "./lasting.js";
import { hasHadTool } from "./pi/branch.js";
import { isTaken } from "./pi/commands.js";
import { provide, tui } from "./pi/modules.js";
import { describeMissing, missingSeams, oldNode } from "./pi/seams.js";
import { findSession } from "./pi/session.js";
import { inert } from "./pi/text.js";
import { drawDetachedCalls } from "./shell/detachable.js";
import { StandIn } from "./standin.js";

/**
 * How an extension's commands and tools run, once it has joined a session.
 * @typedef {object} Joined
 * @property {(name: string, line: string, ctx: ExtensionCommandContext) => Promise<void>} command
 * @property {(name: string, input: Record<string, unknown>, signal?: AbortSignal, update?: AgentToolUpdateCallback<undefined>) => Promise<AgentToolResult<undefined>>} tool
 */

/** @param {ExtensionAPI} pi @param {ExtensionContext} ctx @param {SessionStartEvent["reason"]} reason */
function makeBridge(pi, ctx, reason) {
  const found = findSession(pi);
  const missing = missingSeams(found);
  const vital = missing.filter(({ without }) => without === "stop");
  if (found && !oldNode() && !vital.length)
    return new Bridge(pi, ctx, reason, { lasting, found, missing });
  return new StandIn(pi, ctx, reason, { lasting, cause: oldNode() ?? describeMissing(vital) });
}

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

  /** @type {Joined | undefined} */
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
        handler: async (line, ctx) => joined?.command(name, line, ctx),
      });
    if (!optional) register();
    // pi would number two commands of one name, so this waits until all others are known.
    else pi.on("resources_discover", () => void (isTaken(pi, name) || register()));
  }
  for (const [name, tool] of Object.entries(declaration.tools ?? {})) {
    const register = () =>
      pi.registerTool({
        name,
        label: name,
        description: tool.description,
        parameters: Object(tool.parameters),
        annotations: { readOnlyHint: tool.read_only },
        execute(_id, input, signal, update) {
          if (!joined) throw new Error(`${declaration.name} has not started.`);
          return joined.tool(name, Object(input), signal, update);
        },
      });
    if (!tool.setting) register();
    // Settings cannot be read while pi loads. They count only for a session that has yet to begin,
    // as a change of tools would change all earlier requests. Another's tool of that name is kept.
    else
      pi.on("session_start", (_, ctx) => {
        const off = Object(pi.getSettings())[declaration.name]?.[String(tool.setting)] === false;
        const wanted = hasHadTool(ctx.sessionManager, name) ?? !off;
        if (wanted && !pi.getAllTools().some((one) => one.name === name)) register();
      });
  }
  if (declaration.view.listen.includes("jobs_changed")) drawDetachedCalls(pi);
  const { blocks = {} } = declaration;
  if (Object.keys(blocks).length)
    pi.registerMarkdownTransformer((markdown, { messageType }) =>
      messageType === "assistant" ? setOff(markdown, blocks) : markdown,
    );
  for (const [kind, text] of Object.entries(declaration.lines)) {
    pi.registerEntryRenderer(kind, (_entry, _options, theme) => dimLine(text, theme));
  }
  pi.registerEntryRenderer(CARD_ENTRY, ({ data }, { expanded }, theme) =>
    drawCard(Object(data).card, expanded, theme),
  );
  for (const kind of declaration.nudges) {
    pi.registerMessageRenderer(kind, ({ details }, { expanded }, theme) => {
      const label = Object(details).label ?? kind;
      return label.lines ? drawCard(label, expanded, theme) : dimLine(String(label), theme);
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
    // The first extension of a session makes its bridge, and the others join that.
    let bridge = lasting.bridges.get(ctx.sessionManager);
    if (!bridge || bridge.ending) bridge = makeBridge(pi, ctx, event.reason);
    lasting.bridges.set(ctx.sessionManager, bridge);
    joined = bridge.add(pi, registration, declaration);
  });
}
