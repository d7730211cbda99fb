import assert from "node:assert/strict";
import { test } from "node:test";
import { RestTracker } from "../../src/pi_extkit/pi/bridge/messages/rest.js";

const run = { aborted: true, interactive: true, interrupted: false };
function running() {
  const activity = new RestTracker();
  activity.runStarted();
  return activity;
}

test("one rest follows a run, with its error", () => {
  const activity = running();
  activity.replied("no credit");
  assert.equal(activity.rest(false), undefined);
  activity.settled({ ...run, aborted: false });
  assert.deepEqual(activity.rest(false), { outcome: "error", error: "no credit", worked: true });
  assert.equal(activity.rest(false), undefined);
});

test("an abort is the user's only if pi emptied its queues, or compacts next", () => {
  const [escaped, left, compacted] = [running(), running(), running()];
  escaped.aborting();
  for (const activity of [escaped, left, compacted]) activity.settled(run);
  assert.equal(escaped.rest(false).outcome, "aborted");
  assert.equal(left.rest(false), undefined);
  left.undecided = false;
  assert.equal(left.rest(false).outcome, "left");
  assert.equal(compacted.compactionStarted().outcome, "aborted");
  assert.equal(compacted.rest(false).outcome, "completed");
});

test("a compaction that another replaced is no stop, and one that Esc ended is", () => {
  for (const [escape, outcome] of [
    [false, "completed"],
    [true, "aborted"],
  ]) {
    const activity = new RestTracker();
    activity.compactionStarted();
    if (escape) activity.escaped();
    activity.manualCompactionAborted();
    if (!escape) activity.compactionStarted();
    assert.equal(activity.rest(false).outcome, outcome);
  }
});
