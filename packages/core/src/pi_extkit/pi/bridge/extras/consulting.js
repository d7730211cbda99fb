// Asks a model one question for an extension, outside the conversation.
/** @import { Base } from "../pi/parts.js" */
/** @import { AskModel, ModelAnswer } from "../rpc/protocol.js" */
import { findModel } from "../pi/models.js";
import { textOf } from "../pi/text.js";

/** @param {string} problem @returns {ModelAnswer} */
const failed = (problem) => ({ text: "", problem });

/**
 * @param {Base} parts
 * @param {string} from @param {AskModel} errand @param {AbortSignal} cancelled @returns {Promise<ModelAnswer>}
 */
export async function askModel(
  { pi, ctx },
  from,
  { prompt, system, model: id, timeout },
  cancelled,
) {
  const late = AbortSignal.timeout(Math.ceil(timeout * 1000));
  try {
    const model = id === null ? ctx.model : findModel(ctx, id);
    if (!model) return failed(`there is no model ${id ?? "in use"}`);
    const messages = [
      /** @type {const} */ ({ role: "user", content: prompt, timestamp: Date.now() }),
    ];
    // Unlike `complete`, this finds the real model behind a virtual one.
    const stream = ctx.modelRegistry.streamSimple(
      model,
      { systemPrompt: system || undefined, messages },
      { signal: AbortSignal.any([cancelled, late]) },
    );
    const reply = await stream.result();
    const { content, stopReason, errorMessage, usage, provider } = reply;
    if (usage.totalTokens)
      pi.appendUsage({ kind: "extension", note: from, provider, model: reply.model, usage });
    if (stopReason === "stop") return { text: textOf(content), problem: "" };
    if (late.aborted) return failed(`it took more than ${timeout} s`);
    return failed(errorMessage || `it stopped early (${stopReason})`);
  } catch (error) {
    return failed(String(Object(error).message ?? error));
  }
}
