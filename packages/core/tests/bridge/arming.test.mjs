import assert from "node:assert/strict";
import { test } from "node:test";
import {
  allowedWithout,
  asksFor,
  isArmed,
  keyOfGuard,
} from "../../src/pi_extkit/pi/bridge/guard/arming.js";

const guard = {
  ...{
    kind: "mode",
    version: 1,
    field: "engaged",
    armed_when: false,
    flag: "safe",
    read_only: ["read"],
  },
  switch: { key: "alt+e", key_setting: "key", commands: ["/safe on"], label: "safe" },
};
const [on, off] = [false, true].map((engaged) => ({ version: 1, engaged }));

test("an unreadable entry can arm a guard, and never disarms it", () => {
  const armed = (...mode) => isArmed(guard, { mode }, []);
  for (const data of [
    { version: 1, engaged: "yes" },
    { version: 1 },
    null,
    { version: 2, engaged: true },
  ]) {
    assert.ok(armed(on, data));
    assert.ok(!armed(off, data));
  }
  assert.ok(armed(off, { version: 2, engaged: false }));
  assert.ok(!armed(on, off));
  assert.ok(isArmed(guard, { mode: [off] }, ["safe"]));
});

test("an extension that checks tools without a guard blocks them all once it has stopped", () => {
  const state = { stored: {}, flags: [], listened: false, ran: false };
  const checker = { guards: [], checks_tools: true };
  assert.deepEqual(allowedWithout(checker, { ...state, listened: true }), []);
  assert.deepEqual(allowedWithout(checker, { ...state, stored: { lock: [{}] } }), []);
  assert.equal(allowedWithout(checker, { ...state, stored: { lock: [{}] }, ran: true }), undefined);
  assert.equal(allowedWithout(checker, state), undefined);
  assert.deepEqual(allowedWithout({ guards: [guard] }, { ...state, flags: ["safe"] }), ["read"]);
  assert.equal(allowedWithout({ guards: [guard] }, { ...state, listened: true }), undefined);
});

test("a guard is asked for by its key, its commands and its label", () => {
  assert.deepEqual(
    [{ key: "F6" }, { key: "e" }, null].map((s) => keyOfGuard(guard, s)),
    ["f6", "alt+e", "alt+e"],
  );
  const asks = (call) => asksFor(guard, {}, call);
  assert.ok(asks({ op: "key", trigger: "alt+e" }) && !asks({ op: "key", trigger: "f6" }));
  assert.ok(asks({ op: "command", name: "safe", arguments: " on " }));
  assert.ok(!asks({ op: "command", name: "safe", arguments: "off" }));
  assert.ok(asks({ op: "event", name: "labelled_message", data: { labels: ["safe"] } }));
  assert.ok(!asks({ op: "end" }));
});
