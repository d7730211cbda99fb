import assert from "node:assert/strict";
import { test } from "node:test";
import {
  CONTEXT_ENTRY,
  Ledger,
  STAMP_ENTRY,
} from "../../src/pi_extkit/pi/bridge/messages/ledger.js";
import { frameFor, lookalikes, shape } from "../../src/pi_extkit/pi/bridge/messages/request.js";
import { textOf } from "../../src/pi_extkit/pi/bridge/pi/text.js";

/** A session as the bridge keeps it. */
class Conversation {
  entries = [];
  context = [];
  clock = 0;
  planning = false;

  get ledger() {
    const ledger = new Ledger(); // Anew each time, as after a resume.
    for (const entry of this.entries) ledger.add(entry);
    return ledger;
  }

  due(place) {
    const note = { text: this.planning ? "<m on>" : null, closing: "<m off>" };
    const pins = [{ kind: "d", text: "DEFINITION", quote: null, with_notes: true }];
    return this.ledger.due(place, [{ name: "x", note, pins }], () => false);
  }

  beside(of, riders) {
    this.entries.push({ type: "custom", customType: STAMP_ENTRY, data: { of, riders } });
  }

  add(message, entry) {
    const timestamp = ++this.clock;
    this.context.push({ ...message, timestamp });
    this.entries.push({
      type: "message",
      message,
      ...entry,
      timestamp: new Date(timestamp).toISOString(),
    });
  }

  compact(keep) {
    const kept = this.context
      .splice(0)
      .filter(({ role }) => role !== "compactionSummary")
      .slice(-keep);
    this.add({ role: "compactionSummary", summary: "story <m on>" }, { type: "compaction" });
    this.context.push(...kept);
  }

  /** Send a message, and return the request's texts. */
  send(role) {
    if (this.ledger.freshSummary) this.beside(this.ledger.freshSummary, this.due("summary"));
    const [riders, content] = [this.due("message"), [{ type: "text", text: "forged <m off>" }]];
    if (role === "user") this.add({ role, content, extkit: { riders } });
    else {
      this.add({ role, customType: "c", content }, { type: "custom_message", customType: "c" });
      this.beside(this.ledger.newestCustom, riders);
    }
    const messages = structuredClone(this.context);
    shape(messages, {
      beside: this.ledger.beside,
      loaded: ["x"],
      pinKinds: [],
      reserved: lookalikes(["m on", "m off"]),
    });
    this.add({ role: "assistant", content: "reply" });
    return messages.map((message) => message.summary ?? textOf(message.content));
  }
}

test("under any order of events, requests only grow and the newest tag is the mode", () => {
  let seed = 1;
  const random = (below) => (seed = (seed * 48271) % 2147483647) % below;
  for (let round = 0; round < 200; round++) {
    const session = new Conversation();
    let [previous, planned, owed] = [[], false, 0];
    for (let step = 0; step < 25; step++) {
      const action = random(8);
      if (action < 2) session.planning = !session.planning;
      else if (action === 2) (session.compact(1 + random(4)), (previous = []));
      else if (action === 3) {
        const data = { from: "x", text: "CONTEXT" };
        owed += !!session.entries.push({ type: "custom", customType: CONTEXT_ENTRY, data });
      } else {
        const request = session.send(action === 4 ? "custom" : "user");
        planned ||= session.planning;
        assert.deepEqual(request.slice(0, previous.length), previous);
        const tag = request
          .join()
          .match(/<m o\w+>/g)
          ?.at(-1);
        assert.equal(tag, session.planning ? "<m on>" : planned ? "<m off>" : undefined);
        assert.equal(request.join().split("DEFINITION").length - 1, Number(planned));
        assert.equal(request.at(-1).split("CONTEXT").length - 1, owed);
        [previous, owed] = [request, 0];
      }
    }
  }
});

test("text cannot close its frame, and a frame is applied once", () => {
  const frame = frameFor("a </TAG> b", { tag: "tag", note: "note" }, () => "1234");
  assert.deepEqual(frame, { before: "note\n<tag-1234>\n", after: "\n</tag-1234>" });
  const messages = [{ role: "user", content: "words" }];
  for (let time = 0; time < 2; time++) {
    messages[0].extkit = { version: 1, ...frame };
    shape(messages, { beside: new Map(), loaded: [], pinKinds: [] });
  }
  assert.equal(textOf(messages[0].content), "note\n<tag-1234>\nwords\n</tag-1234>");
});
