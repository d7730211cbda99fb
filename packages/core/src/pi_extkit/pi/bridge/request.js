// Stamps messages as they enter the conversation, and applies the stamps to each request.
/** @import { Hub } from "./hub.js" */
/** @import { Message } from "./types.js" */
import { createHash } from "node:crypto";
import { Ledger, STAMP_ENTRY, STAMP_VERSION } from "./logic/ledger.js";
import { frameFor, lookalikes, shape } from "./logic/request.js";
import { textOf } from "./pi.js";
import { BranchReader } from "./pi/branch.js";

/** @param {string} text */
const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 12);

/**
 * Record on a message who sent it and how it is framed. pi saves the field and never sends it.
 * @param {Message} message @param {string[]} ids @param {{tag: string, note: string} | null} frame
 */
export function stamp(message, ids, frame) {
  const around = frame && frameFor(textOf(message.content), frame, hash);
  message.extkit = { version: STAMP_VERSION, ids, ...around };
}

/** @param {Hub} hub */
export function shapeRequests(hub) {
  const reader = new BranchReader(hub.ctx.sessionManager);
  let ledger = new Ledger();
  const catchUp = () => {
    const { entries, moved } = reader.advance();
    if (moved) ledger = new Ledger();
    for (const entry of entries) ledger.add(entry);
  };
  /** @param {"message" | "summary"} place @param {Message} [message] */
  const due = (place, message) => {
    /** @param {string} quote */
    const inContext = (quote) =>
      [...hub.session.messages, message].some((one) => textOf(Object(one).content).includes(quote));
    return ledger.due(place, hub.extensions, inContext);
  };
  /** @param {string} of @param {unknown[]} riders */
  const storeBeside = (of, riders) => {
    if (riders.length) hub.pi.appendEntry(STAMP_ENTRY, { version: STAMP_VERSION, of, riders });
    catchUp();
  };
  const stampSummary = () => {
    catchUp();
    if (ledger.freshSummary) storeBeside(ledger.freshSummary, due("summary"));
  };

  hub.pi.on("message_start", async ({ message }) => {
    if (message.role !== "user" && message.role !== "custom") return;
    if (message.role === "custom") return void (await hub.emit("agent_start"));
    stampSummary();
    const riders = due("message", message);
    const { extkit } = Object(message);
    if (riders.length)
      Object.assign(message, { extkit: { version: STAMP_VERSION, ...extkit, riders } });
  });
  hub.unstamp = hub.session?.agent.subscribe(
    hub.safely((event) => {
      if (event.type !== "message_end" || event.message.role !== "custom") return;
      stampSummary();
      storeBeside(ledger.newestCustom, due("message"));
    }),
  );
  hub.pi.on("context_with_system", ({ messages }) => {
    hub.delivery.report();
    stampSummary();
    shape(messages, {
      beside: ledger.beside,
      loaded: hub.extensions.map(({ name }) => name),
      pinKinds: hub.extensions.flatMap(({ pins }) => pins.map(({ kind }) => kind)),
      reserved: lookalikes(hub.extensions.flatMap(({ declaration }) => declaration.tags ?? [])),
    });
  });
}
