import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setOff } from "../../src/pi_extkit/pi/bridge/logic/blocks.js";

const titles = { plan: "Plan" };

test("tags on lines of their own become rules, also while the block is streaming", () => {
  assert.equal(setOff("a\n<plan>\nb\n</plan> \r", titles), "a\n\n***\n**Plan**\n\nb\n\n***\n");
  assert.equal(setOff("<plan>\nb", titles), "\n***\n**Plan**\n\nb");
});

test("a tag in a sentence stays", () => {
  assert.equal(setOff("use <plan> here", titles), "use <plan> here");
});

test("a tag stays only in fenced code, by the same cases as where a block is read", () => {
  const table = new URL("../../../clutch/tests/fences.json", import.meta.url);
  const { inside, outside } = JSON.parse(readFileSync(table, "utf8"));
  for (const text of [...inside, ...outside]) {
    const reply = `${text}\n<plan>`;
    assert.equal(setOff(reply, titles) === reply, inside.includes(text), text);
  }
});
