import assert from "node:assert/strict";
import { test } from "node:test";
import { canWrap, wrap } from "../../src/pi_extkit/pi/bridge/pi/patch.js";

const ours = (original, text) => `ours(${original(text)})`;

/** A property that wraps whatever is assigned to it. */
function accessor(holder, configurable = true) {
  let stored = (text) => text;
  const set = (next) => (stored = (text) => `theirs(${next(text)})`);
  Object.defineProperty(holder, "call", { get: () => stored, set, configurable });
  return holder;
}

test("an accessor never sees the wrapper, on the object or on its prototype", () => {
  for (const object of [accessor({}), Object.create(accessor({}))]) {
    const undo = wrap(object, "call", ours);
    assert.equal(object.call("x"), "ours(x)");
    undo();
    assert.equal(object.call("x"), "x");
    object.call = (text) => text;
    assert.equal(object.call("x"), "theirs(x)");
  }
});

test("what somebody assigns meanwhile stays, and our part of it goes quiet", () => {
  for (const [object, expected] of [
    [{ call: (text) => text }, "late(x)"],
    [accessor({}), "theirs(late(x))"],
  ]) {
    const undo = wrap(object, "call", ours);
    const earlier = object.call;
    object.call = (text) => `late(${earlier(text)})`;
    undo();
    assert.equal(object.call("x"), expected);
  }
});

test("a property that cannot be borrowed is left alone", () => {
  const object = accessor({}, false);
  assert.ok(!canWrap(object, "call"));
  wrap(object, "call", ours);
  assert.equal(object.call("x"), "x");
});
