import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setOff, split } from "../../src/pi_extkit/pi/bridge/input/blocks.js";

const titles = { plan: "Plan" };
const TOP = "\n\n***\n**Plan**\n\n";
const BOTTOM = "\n\n***\n\n";
const table = new URL("../../../clutch/tests/fences.json", import.meta.url);
const { plans, mentions, inside, outside, floods } = JSON.parse(readFileSync(table, "utf8"));
const newest = (reply) => split(reply, "plan").findLast((_, index) => index % 2);

test("tags become rules, also while the block is streaming", () => {
  assert.equal(setOff("a: <plan>b</plan> C", titles), `a: ${TOP}b${BOTTOM} C`);
  assert.equal(setOff("<plan>\nb", titles), `${TOP}b`);
});

test("no rule is drawn as code", () => {
  for (const reply of ["```xml\n<plan>\nb\n</plan>\n```\nc", "```\n<plan>\nb\n```\nc"])
    assert.equal(setOff(reply, titles), `${TOP}b${BOTTOM}\nc`);
  assert.equal(setOff("<plan>\n~~~\nb\n</plan>", titles), `${TOP}~~~\nb\n~~~${BOTTOM}`);
});

test("the text between the rules is the one that is read as the block", () => {
  for (const [form, [reply, plan]] of Object.entries(plans))
    assert.equal(newest(reply), plan, form);
});

test("a mention of the tags stays as it is", () => {
  for (const reply of mentions) assert.equal(setOff(reply, titles), reply);
});

test("a fence ends where it does when the block is read", () => {
  for (const text of [...inside, ...outside]) {
    const reply = `${text}\ncode\n<plan>\na\n</plan>\n~~~~~\n\`\`\`\`\``;
    assert.equal(newest(reply), inside.includes(text) ? undefined : "a", text);
  }
});

test("a megabyte of stray marks does not hang the screen", () => {
  for (const piece of floods) {
    const reply = `<plan>\nfirst\n${piece.repeat(1e6 / piece.length)}x\`\n</plan>`;
    assert.ok(setOff(reply, titles).startsWith(`${TOP}first`), piece);
  }
});
