import assert from "node:assert/strict";
import { test } from "node:test";
import { overlay } from "../../src/pi_extkit/pi/bridge/input/border.js";
import { PAUSE_MS, Typing } from "../../src/pi_extkit/pi/bridge/input/typing.js";

test("a question waits for a pause, unless the user has just asked for it", () => {
  const typing = new Typing();
  assert.equal(typing.wait(false, 0), 0);
  typing.typed("confirm", 100);
  assert.deepEqual([typing.wait(false, 300), typing.wait(true, 300)], [PAUSE_MS - 200, 0]);
  typing.typed("text", 100);
  assert.deepEqual([typing.wait(true, 300), typing.wait(true, 2000)], [PAUSE_MS - 200, 0]);
});

test("text is never an answer, nor is an Enter that was already on its way", () => {
  const typing = new Typing();
  const first = (surprise, kind, after) => (
    typing.opened(surprise, 0),
    typing.isForEditor(kind, after)
  );
  assert.deepEqual([first(false, "text", 9000), first(true, "confirm", 100)], [true, true]);
  assert.deepEqual([first(false, "confirm", 100), first(true, "confirm", 900)], [false, false]);
  assert.deepEqual([first(true, "other", 100), typing.isForEditor("confirm", 110)], [false, false]);
});

test("a badge takes the last plain stretch of the border, or none", () => {
  assert.equal(overlay("\x1b[2m─── 9 ─\x1b[0m", ["a", "b"]), "\x1b[2m─ab 9 ─\x1b[0m");
  assert.equal(overlay("─ x ─", ["a", "b"]), undefined);
});
