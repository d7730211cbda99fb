// What extensions add to the system prompt. Each is asked once, before a session's first request.
// From then on its stored answer holds, whatever it would say now and even if it has stopped.
/** @import { Base } from "../pi/parts.js" */
import { BranchReader } from "../pi/branch.js";
import { CALL_TICKS } from "../rpc/calls.js";
import { event } from "../rpc/peer.js";

const ENTRY = "extkit-instructions";

/** Name an extension's section of the system prompt, in the characters that pi allows. @param {string} name */
const sectionOf = (name) => `extension-${name.toLowerCase().replace(/[^a-z0-9_-]/g, "-")}`;

/** @param {Base} parts */
export function watch(parts) {
  const { pi, branch, roster, notices } = parts;
  const reader = new BranchReader(branch.manager);
  /** The stored instructions, by the name of their extension. @type {Map<string, string>} */
  const stored = new Map();
  let begun = false;

  function catchUp() {
    const { entries, moved } = reader.advance();
    if (moved) stored.clear();
    begun &&= !moved;
    for (const entry of entries) {
      const { from, text } =
        entry.type === "custom" && entry.customType === ENTRY ? Object(entry.data) : {};
      if (typeof text === "string") stored.set(from, text);
      // A `!` command or a told message can come before any request.
      begun ||=
        entry.type === "message" && ["system", "user", "assistant"].includes(entry.message.role);
    }
  }

  pi.on("before_agent_start", async ({ systemPromptOptions: { sections } }) => {
    catchUp();
    for (const peer of begun ? [] : await roster.subscribers("first_request")) {
      if (stored.has(peer.name)) continue;
      const scope = { mayWait: true, patience: CALL_TICKS };
      const verdict = await peer.ask(event("first_request", {}), scope);
      if (parts.ending) return;
      if (!verdict)
        notices.notify(
          `${peer.name} did not answer, so this session lacks its instructions.`,
          "warning",
        );
      if (verdict?.answer?.op !== "instructions") continue;
      pi.appendEntry(ENTRY, { version: 1, from: peer.name, text: verdict.answer.text });
      catchUp();
    }
    for (const { name } of roster.peers) {
      const text = stored.get(name);
      if (text) sections[sectionOf(name)] = text;
    }
  });
}
