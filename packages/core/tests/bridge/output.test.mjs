import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Output } from "../../src/pi_extkit/pi/bridge/shell/output.js";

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
