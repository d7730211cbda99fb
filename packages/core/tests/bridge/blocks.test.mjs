import assert from "node:assert/strict";
import { test } from "node:test";
import { setOff } from "../../src/pi_extkit/pi/bridge/logic/blocks.js";

const titles = { plan: "Plan" };

test("tags on lines of their own become rules, also while the block is streaming", () => {
  assert.equal(setOff("a\n<plan>\nb\n</plan> \r", titles), "a\n\n***\n**Plan**\n\nb\n\n***\n");
  assert.equal(setOff("<plan>\nb", titles), "\n***\n**Plan**\n\nb");
});

test("tags in a sentence or in fenced code stay", () => {
  for (const text of ["use <plan> here", "````\n```\n<plan>\n````", "~~~xml\n</plan>"])
    assert.equal(setOff(text, titles), text);
});
