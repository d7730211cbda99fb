import assert from "node:assert/strict";
import { test } from "node:test";
import { softenReply, softenResult } from "../../src/pi_extkit/pi/bridge/messages/softening.js";

const text = (words) => [{ type: "text", text: words }];
const soften = (words, isError, progress) =>
  softenResult({ content: text(words), isError }, progress, "[cut]")?.[0].text;

test("a result that says only that it was stopped keeps its output", () => {
  assert.equal(soften("out\n\nCommand aborted", true), "out\n\n[cut]");
  assert.equal(
    soften("AbortError: This operation was aborted", true, text("so far")),
    "so far\n\n[cut]",
  );
  assert.equal(soften("Cancelled by the user.", false, text("so far")), "so far\n\n[cut]");
});

test("a real error and a real result stay", () => {
  assert.equal(soften("disk full", true, text("so far")), undefined);
  assert.equal(soften("all done", false, text("so far")), undefined);
});

test("a cut reply keeps its words and their phase, and nothing else", () => {
  const content = [
    { type: "thinking" },
    { ...text("so far")[0], textSignature: "old id" },
    { type: "toolCall" },
  ];
  const kept = softenReply({ content, stopReason: "aborted" }, ["phase"]);
  assert.deepEqual(kept.content, [{ type: "text", text: "so far", textSignature: "phase" }]);
  assert.deepEqual([kept.stopReason, kept.extkit.cut], ["stop", true]);
  assert.equal(
    softenReply({ content, stopReason: "error", errorMessage: "no credit" }, []),
    undefined,
  );
});
