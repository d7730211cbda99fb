// Runs the model's and the user's commands so that their results can come before their ends.
/** @import { BashOperations, ExtensionAPI } from "@earendil-works/pi-coding-agent" */
/** @import { Spawns } from "../pi/spawns.js" */
/** @import { Around } from "../pi/tools.js" */
/** @import { Job } from "./job.js" */
import { agent } from "../pi/modules.js";
import { textOf } from "../pi/text.js";
import { endingOf } from "./run.js";

/** Run the model's call of the shell tool. @param {Job} job @param {Spawns} spawns @param {Parameters<Around>} around */
export async function runCall(job, spawns, ...[execute, { input, signal, update }]) {
  let reported = false;
  const record = (/** @type {any} */ result) =>
    job.print((output) => output.replace(textOf(result?.content), result?.details));
  /** @param {any} partial */
  const progress = (partial) => {
    reported = true;
    record(partial);
    if (job.state === "foreground") update?.(partial);
  };
  const run = await job.race(signal, async (own) =>
    spawns.watch(String(input.command), job.timeout, job.spawned, () =>
      execute({ signal: own, update: progress }),
    ),
  );
  if ("value" in run) return run.value;
  run.work
    .catch((error) => (error instanceof Error ? error : new Error(String(error))))
    .then((result) => {
      // A tool that reports no progress gives its output only with its result.
      if (!reported && !(result instanceof Error)) record(result);
      job.finish(endingOf(result));
    });
  const { remark, output, terms } = job;
  job.given.set(job.place, output.size);
  const { content } = agent.truncateTail(output.tail());
  const text = [content.trimEnd(), remark].filter(Boolean).join("\n\n");
  const details = terms?.shown ? { extkit: { version: 1, remark, shown: terms.shown } } : undefined;
  return { content: [{ type: "text", text }], details };
}

/** Keep the remark for the model off the card of a detached call, where it would hide the output. @param {ExtensionAPI} pi */
export function drawDetachedCalls(pi) {
  pi.registerToolRenderer((name, next) => {
    const others = next();
    const draw = others?.renderResult;
    if (name !== "bash" || !draw) return others;
    return {
      ...others,
      renderResult(result, ...rest) {
        const { remark, shown } = Object(result.details).extkit ?? {};
        if (typeof remark !== "string") return draw(result, ...rest);
        const text = textOf(result.content).replace(remark, () => shown);
        return draw({ ...result, content: [{ type: "text", text }] }, ...rest);
      },
    };
  });
}

/**
 * Return the backend for the user's command. If that is detached, the backend ends early.
 * @param {Job} job @param {Spawns} spawns @param {BashOperations} backend @param {() => void} detached
 * @returns {BashOperations}
 */
export function detachableBackend(job, spawns, backend, detached) {
  return {
    async exec(command, cwd, options) {
      const onData = (/** @type {Buffer} */ chunk) => {
        job.print((output) => output.append(chunk));
        if (job.state === "foreground") options.onData(chunk);
      };
      const run = await job.race(options.signal, (signal) =>
        spawns.watch(command, null, job.spawned, () =>
          backend.exec(command, cwd, { ...options, onData, signal }),
        ),
      );
      if ("value" in run) return run.value;
      run.work
        .then(({ exitCode }) => ({ exitCode, problem: "" }), endingOf)
        .then((ending) => job.finish(ending));
      detached();
      return { exitCode: null };
    },
  };
}
