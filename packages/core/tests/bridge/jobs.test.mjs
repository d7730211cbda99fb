import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { endingOf, Run } from "../../src/pi_extkit/pi/bridge/shell/run.js";

const untilAborted = (signal) => once(signal, "abort").then(() => "aborted");
const failed = (text) => ({ isError: true, content: [{ type: "text", text }] });

test("in the foreground, pi's signal stops the work, which then cannot be detached", async () => {
  const [run, pi] = [new Run(), new AbortController()];
  const raced = run.race(pi.signal, untilAborted);
  pi.abort();
  assert.equal(run.detach(), false);
  assert.deepEqual(await raced, { value: "aborted" });
});

test("once it is detached, only its own stop ends it, even in the same instant", async () => {
  const [run, pi] = [new Run(), new AbortController()];
  let own;
  const raced = run.race(pi.signal, (signal) => untilAborted((own = signal)));
  run.detach();
  pi.abort();
  const { work } = await raced;
  assert.equal(own.aborted, false);
  run.stop("limit");
  run.stop("extension");
  assert.deepEqual([await work, run.stopped.by], ["aborted", "limit"]);
});

test("the exit code is found however the tool reports it", () => {
  const code = (result) => endingOf(result).exitCode;
  assert.equal(code({ ...failed("x"), structuredContent: { exit_code: 2 } }), 2);
  assert.equal(code(failed("out\n\nCommand exited with code 3")), 3);
  assert.equal(code(new Error("Command exited with code 4")), 4);
  assert.equal(code({ content: [{ type: "text", text: "Command exited with code 5" }] }), 0);
  assert.deepEqual(endingOf(new Error("out\n\nCommand timed out after 1 seconds")), {
    exitCode: null,
    problem: "Command timed out after 1 seconds",
  });
});
