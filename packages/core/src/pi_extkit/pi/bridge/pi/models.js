// The model in use.
/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */
/** @import { Model } from "../rpc/protocol.js" */
import { within } from "../rpc/time.js";

/** How long we wait for a switch before we look at the model, and then how much longer. */
const SWITCH_MS = [100, 1900];

/** @param {Pick<ExtensionContext, "modelRegistry">} ctx @param {string} id As `provider/name`. */
export function findModel({ modelRegistry }, id) {
  const [provider, ...name] = id.split("/");
  return modelRegistry.find(provider, name.join("/"));
}

/** @param {ExtensionAPI} pi @param {ExtensionContext} ctx */
export function currentModel(pi, { model }) {
  return model ? { id: `${model.provider}/${model.id}`, thinking: pi.getThinkingLevel() } : null;
}

/**
 * Switch the model, and resolve to why that did not work, or to null. pi switches first and then
 * waits for every extension's `model_select` handler, so the model itself tells whether it worked.
 * @param {ExtensionAPI} pi @param {ExtensionContext} ctx @param {Model} choice
 */
export async function setModel(pi, ctx, { id, thinking }) {
  const [model, previous] = [findModel(ctx, id), ctx.model];
  if (!model) return `there is no model ${id}`;
  const inUse = () => currentModel(pi, ctx)?.id === id;
  if (!inUse()) {
    let problem = "pi is slow to switch";
    const switching = pi.setModel(model).then(
      () => (problem = `there is no API key for ${id}`),
      (error) => (problem = String(error?.message ?? error)),
    );
    for (const ms of SWITCH_MS) if (!inUse()) await within(ms, switching);
    if (!inUse()) {
      // The caller is told that it failed, so a switch that comes late has to be taken back.
      switching.then(() => previous && inUse() && pi.setModel(previous)).catch(() => {});
      return problem;
    }
  }
  if (thinking) pi.setThinkingLevel(/** @type {any} */ (thinking));
  return null;
}
