// Puts tool calls to the extensions, and decides by their declarations when they cannot answer.
/** @import { Hub } from "./hub.js" */
/** @import { Extension, Guard, Message } from "./types.js" */
import { storedEntries } from "./opening.js";

/** The extension's armed guards. An unreadable entry can arm one, never disarm it. @param {Hub} hub @param {Extension} extension */
function armedGuards(hub, extension) {
  const stored = storedEntries(hub, extension);
  return extension.declaration.guards.filter(({ kind, version, field, armed_when, flag }) => {
    if (flag && extension.flags.includes(flag)) return true;
    const decisive = stored[kind]?.findLast(
      (data) =>
        data?.[field] === armed_when || (data?.version === version && data[field] === !armed_when),
    );
    return decisive?.[field] === armed_when;
  });
}

/** @param {Hub} hub @param {Extension} extension */
export function isArmed(hub, extension) {
  return armedGuards(hub, extension).length > 0;
}

/** @param {Hub} hub */
export function guardTools(hub) {
  /** @type {Map<string, {original: Message, notes: string[]}>} */
  const rewritten = new Map();

  hub.pi.on("tool_call", async (event, ctx) => {
    const stopped = hub.extensions.filter(({ down }) => down);
    const asked = hub.extensions.filter(
      (one) => !one.down && hub.wants(one.worker, "tool_call", [one]),
    );
    if (!asked.length && !stopped.length) return;
    const { toolCallId: id, toolName: name } = event;
    const input = /** @type {Message} */ (event.input);
    const tool = hub.pi.getAllTools().find((one) => one.name === name);
    const builtin = tool?.sourceInfo.source === "builtin";
    const data = { id, name, builtin, read_only_hint: tool?.annotations?.readOnlyHint === true };
    // One at a time, so that each sees the arguments as the one before it left them.
    for (const extension of asked) {
      const call = { type: "event", event: "tool_call", to: extension.name, data };
      const answer = await extension.worker.call(call, { input, signal: ctx.signal });
      if (answer === undefined) stopped.push(extension);
      if (answer?.block !== undefined) return { block: true, reason: answer.block };
      if (!answer?.arguments) continue;
      const change = rewritten.get(id) ?? {
        original: { ...input },
        notes: /** @type {string[]} */ ([]),
      };
      if (answer.failure_note) change.notes.push(answer.failure_note);
      rewritten.set(id, change);
      Object.assign(input, answer.arguments);
    }
    if (hub.closed) return { block: true, reason: "The session has ended." };
    /** @param {Guard} guard */
    const exempts = (guard) => builtin && guard.read_only.includes(name);
    const blocker = hub.extensions.find(
      (one) => (one.down || stopped.includes(one)) && !armedGuards(hub, one).every(exempts),
    );
    if (blocker)
      return {
        block: true,
        reason: `${blocker.name} is on but cannot check this call, so only tools that read can run.`,
      };
  });

  hub.pi.on("tool_result", ({ toolCallId, input, isError, content, structuredContent }) => {
    const change = rewritten.get(toolCallId);
    if (!change) return;
    rewritten.delete(toolCallId);
    Object.assign(input, change.original);
    if (!isError || !change.notes.length || hub.ctx.signal?.aborted) return;
    return {
      content: [...content, { type: "text", text: change.notes.join("\n") }],
      structuredContent,
    };
  });
  hub.pi.on("agent_end", () => rewritten.clear()); // Calls that another extension blocked.
}
