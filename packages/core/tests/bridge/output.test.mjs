import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Output } from "../../src/pi_extkit/pi/bridge/shell/output.js";
import { plain } from "../../src/pi_extkit/pi/bridge/shell/plain.js";

for (const next of ["progress", "end"])
  test(`a job's file is readable before pi has made its own, and whole after the ${next}`, (t) => {
    const output = new Output();
    const details = { fullOutputPath: `${output.path}.pi` };
    t.after(() => [output.path, details.fullOutputPath].forEach((path) => rmSync(path)));
    output.keep();
    output.replace("the end", details);
    assert.equal(readFileSync(output.path, "utf8"), "the end");
    writeFileSync(details.fullOutputPath, "all of it");
    if (next === "end") output.close();
    else output.replace("it", details);
    assert.equal(readFileSync(output.path, "utf8"), "all of it");
  });

test("what is drawn again counts in its last state", () => {
  assert.equal(plain("warning\n1%\r50%\r100%\r\nnext\r"), "warning\n100%\nnext");
  assert.equal(plain("\x1b[31mred\x1b[0m\n1\x1b[2K\x1b[1G2\x07"), "red\n2");
  assert.equal(plain("top\na 1\nb 1\n\x1b[2Aa 2\nb 2\n"), "top\na 2\nb 2\n");
});

test("the end of the output reaches behind a long bar, and begins where it is asked to", (t) => {
  const output = new Output();
  t.after(() => output.discard());
  output.append(Buffer.from("warning\n"));
  for (let step = 0; step < 9000; step++) output.append(Buffer.from(`\r${"#".repeat(99)}${step}`));
  const { size } = output;
  output.append(Buffer.from("\nénd"));
  assert.equal(output.tail(), `warning\n${"#".repeat(99)}8999\nénd`);
  assert.equal(output.tail(100, size), "\nénd");
});

test("output is not saved if its tool has dropped some, or if its file has gone", () => {
  const [dropped, removed] = [new Output(), new Output()];
  dropped.replace("end", { truncation: { totalBytes: 9 }, fullOutputError: "ENOSPC" });
  removed.keep();
  assert.deepEqual([dropped.saved, removed.saved], [false, true]);
  removed.discard();
  assert.equal(removed.saved, false);
});
