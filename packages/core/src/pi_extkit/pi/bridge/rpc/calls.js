// The life of a call into Python: how long it may take, and what a crash does to it.
//
// Time is counted in ticks, so a suspended laptop or a blocked pi costs one tick.

export const TICK_MS = 250;
/** How long a decision may take, and how long Python has to confirm that any call has arrived. */
export const CALL_TICKS = 12;
export const START_TICKS = 40;
/** How long the user's input waits behind a task. */
export const BRIEF_TICKS = 4;

/**
 * @typedef {object} CallState
 * @property {string} to
 * @property {string} op
 * @property {"sent" | "queued" | "began" | "asking"} stage A decision begins unannounced.
 * @property {number} ticks In this stage.
 * @property {boolean} task Python has said that it is one.
 * @property {boolean} acted Part of it may have taken effect.
 * @property {boolean} [errand] What it is asking is a program or a model, not the user.
 * @property {number} [patience] Skip it if its extension stays busy for this many ticks.
 */

/** @param {CallState} call @param {CallState["stage"]} stage */
export function enter(call, stage, task = call.task) {
  Object.assign(call, { stage, task, ticks: 0 });
  call.acted ||= stage === "asking" || (stage === "began" && task);
}

/** Whether Python owes an answer soon. @param {CallState} call */
const isDue = ({ stage, task }) => stage === "sent" || (stage === "began" && !task);

/** Whether another tick can change anything. @param {CallState} call */
export const isTimed = (call) =>
  isDue(call) || (call.stage !== "asking" && call.ticks < CALL_TICKS);

/**
 * Count one tick. Return the limit that a call has overrun, and the calls to skip.
 * @template {CallState} C @param {C[]} calls @param {boolean} heard The process has spoken.
 */
export function tick(calls, heard) {
  const deciding = new Set(calls.filter(isDue).map(({ to }) => to));
  let overrun = 0;
  const skip = [];
  for (const call of calls) {
    // A call that waits behind a decision or a starting process is not timed, because those are.
    if ((!heard && call.op !== "start") || (call.stage === "queued" && deciding.has(call.to)))
      continue;
    const limit = call.op === "start" ? START_TICKS : CALL_TICKS;
    if (++call.ticks >= limit && isDue(call)) overrun = Math.max(overrun, limit);
    if (call.stage === "queued" && !call.acted && call.ticks >= (call.patience ?? Infinity))
      skip.push(call);
  }
  return { overrun, skip };
}

/** Whether pi, having raised an event, goes on without this call's result. @param {CallState} call */
export function isLetGo({ stage, task, ticks, patience }) {
  return task || (stage === "queued" && patience === undefined && ticks >= BRIEF_TICKS);
}

/** Whether a prompt that was typed after this call still has to wait for it. @param {CallState} call */
export function holdsPrompts(call) {
  const { op, stage, task, ticks } = call;
  if (stage === "asking" || (task && (op === "event" || op === "tool"))) return false;
  return isDue(call) || ticks < (op === "start" ? CALL_TICKS : BRIEF_TICKS);
}

/** Whether the end of the session still waits for this call. @param {CallState} call */
export const holdsEnd = (call) =>
  (isTimed(call) || (call.stage === "asking" && !!call.errand)) && call.op !== "tool";

/** Whether a new process may be given this call. The bridge makes a new start call for it. @param {CallState} call */
export const isRepeatable = ({ op, acted }) => op !== "start" && !acted;
