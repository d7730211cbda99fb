import assert from "node:assert/strict";
import { test } from "node:test";
import * as rules from "../../src/pi_extkit/pi/bridge/rpc/calls.js";
import { Strikes } from "../../src/pi_extkit/pi/bridge/rpc/restarts.js";

const call = (more) => ({
  to: "a",
  op: "event",
  stage: "sent",
  ticks: 0,
  task: false,
  acted: false,
  ...more,
});

/** The first tick at which something happens, and what. */
function run(calls, heard = true) {
  for (let ticks = 1; ticks <= 100; ticks++) {
    const { overrun, skip } = rules.tick(calls, heard);
    if (overrun || skip.length) return [ticks * rules.TICK_MS, overrun ? "overrun" : "skip"];
  }
}

test("a decision has three seconds, a start ten, and a task or a dialog for ever", () => {
  assert.deepEqual(run([call()]), [3000, "overrun"]);
  assert.deepEqual(run([call({ stage: "began" })]), [3000, "overrun"]);
  assert.deepEqual(run([call({ op: "start" }), call()], false), [10_000, "overrun"]);
  assert.equal(run([call({ stage: "began", task: true })]), undefined);
  assert.equal(run([call({ stage: "asking" })]), undefined);
});

test("a decision behind a task is skipped, and is no hang", () => {
  const waiting = () => call({ stage: "queued", patience: 4 });
  assert.deepEqual(run([call({ stage: "began", task: true }), waiting()]), [1000, "skip"]);
  assert.deepEqual(run([call(), waiting()]), [3000, "overrun"]);
  assert.deepEqual(run([call({ to: "b" }), waiting()]), [1000, "skip"]);
  assert.equal(run([call({ stage: "queued" })]), undefined);
});

test("only a call that cannot have had an effect is repeated", () => {
  const after = (stage, task) => {
    const one = call();
    rules.enter(one, stage, task);
    rules.enter(one, "queued", task);
    return rules.isRepeatable(one);
  };
  assert.deepEqual([after("began", false), after("queued", true)], [true, true]);
  assert.deepEqual([after("began", true), after("asking", false)], [false, false]);
});

test("a prompt waits for decisions, briefly for commands, and never for observers", () => {
  const running = (op, ticks) =>
    rules.holdsPrompts(call({ op, ticks, stage: "began", task: true }));
  assert.ok(rules.holdsPrompts(call({ op: "command", ticks: 11 })));
  assert.deepEqual([running("command", 3), running("command", 4)], [true, false]);
  assert.deepEqual([running("event", 0), running("tool", 0)], [false, false]);
  assert.ok(!rules.holdsPrompts(call({ stage: "asking" })));
});

test("four crashes or two hangs in a minute are the end", () => {
  const tries = (faults, apart) => {
    const strikes = new Strikes();
    return faults.map((fault, index) => strikes.add(fault, index * apart));
  };
  assert.deepEqual(tries(Array(4).fill("crash"), 1), [true, true, true, false]);
  assert.deepEqual(tries(["hang", "hang"], 1), [true, false]);
  assert.deepEqual(tries(["hang", "hang"], 61_000), [true, true]);
  assert.deepEqual(tries(["no start"], 1), [false]);
});
