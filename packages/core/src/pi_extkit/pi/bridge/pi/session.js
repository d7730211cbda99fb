// The running `AgentSession`. Its API is pi's public SDK, but extensions are not handed one.
// It says what became of a prompt, and aborts without emptying other extensions' queues.
/** @import { AgentSession, AgentSessionEvent, ExtensionAPI, PromptOptions } from "@earendil-works/pi-coding-agent" */
/** @import { Base } from "./parts.js" */
import { currentModel, setModel } from "./models.js";
import { agent } from "./modules.js";
import { receiver, wrap } from "./patch.js";
import { SessionShell } from "./shell.js";

/** @typedef {AgentSession["messages"][number]} Message */

/** Find the session by watching which object serves one of pi's calls. @param {ExtensionAPI} pi @returns {AgentSession | undefined} */
export function findSession(pi) {
  const prototype = agent.AgentSession?.prototype;
  return prototype && receiver(prototype, "getActiveToolNames", [], pi.getActiveTools);
}

/**
 * How pi stores OpenAI's `phase` with a text. With no id, pi makes one up. If the form changes, pi
 * sends no phase.
 * @param {string} phase
 */
export const phaseSignature = (phase) => JSON.stringify({ v: 1, id: "", phase });

export class Session {
  /** pi is moving in the session's tree. */
  navigating = false;
  #clearing = false;
  #session;
  #pi;
  #ctx;
  #safely;
  #cleanup;

  /** @param {AgentSession} session @param {Base} parts */
  constructor(session, parts) {
    this.#session = session;
    this.#pi = parts.pi;
    this.#ctx = parts.ctx;
    this.#safely = parts.safely;
    this.#cleanup = parts.cleanup;
    this.shell = new SessionShell(session, parts);
    // pi lists a message as queued until it arrives, and so would hand back one that its loop has
    // already taken. The loop's own queue tells which it has not.
    const undo = wrap(session, "clearQueue", (clear) => {
      const count = this.#queued("steeringQueue").filter(({ role }) => role === "user").length;
      const { steering, ...rest } = clear();
      return { ...rest, steering: count ? steering.slice(-count) : [] };
    });
    this.#cleanup.defer(undo);
  }

  /** The signal that aborts the current run. */
  get signal() {
    return this.#ctx.signal;
  }

  get idle() {
    return this.#ctx.isIdle();
  }

  /** A prompt is still in other extensions' `input` handlers. */
  get prompting() {
    return Object(this.#session)._promptPreflightCount > 0;
  }

  get streaming() {
    return this.#session.isStreaming;
  }

  get compacting() {
    return this.#session.isCompacting;
  }

  get retrying() {
    return this.#session.isRetrying;
  }

  get canAnswer() {
    const { model, modelRegistry } = this.#ctx;
    return !!model && modelRegistry.hasConfiguredAuth(model);
  }

  get model() {
    return currentModel(this.#pi, this.#ctx);
  }

  /** @param {{id: string, thinking: string | null}} choice */
  setModel(choice) {
    return setModel(this.#pi, this.#ctx, choice);
  }

  get stats() {
    return this.#session.getSessionStats();
  }

  get context() {
    return this.#session.messages;
  }

  get steering() {
    return this.#session.getSteeringMessages();
  }

  get hasQueued() {
    return this.#session.agent.hasQueuedMessages();
  }

  /** @param {string} queue @returns {Message[]} */
  #queued(queue) {
    return Object(this.#session.agent)[queue].messages;
  }

  /** Empty pi's queues of users' messages. Other extensions' own kinds of message stay. */
  takeQueuedText() {
    const { agent: loop } = this.#session;
    const [steering, followUp] = ["steeringQueue", "followUpQueue"].map((name) =>
      this.#queued(name).filter(({ role }) => role !== "user"),
    );
    this.#clearing = true;
    const texts = this.#session.clearQueue();
    this.#clearing = false;
    for (const message of steering) loop.steer(message);
    for (const message of followUp) loop.followUp(message);
    return texts;
  }

  /** @param {string} text @param {PromptOptions} [options] */
  prompt(text, options) {
    return this.#session.prompt(text, options);
  }

  /**
   * What a template or a skill stands for. pi expands them only on its way to a prompt, so it gets
   * a stand-in that has no `input` handlers.
   * @param {string} text @returns {Promise<string>}
   */
  async expand(text) {
    const standIn = Object.create(this.#session, {
      _runInputHandlers: { value: () => ({ text }) },
    });
    return (await standIn._preparePrompt(text)).text;
  }

  /** Abort the run. Unlike `ctx.abort`, this leaves pi's queues alone. */
  abort() {
    this.#session.abort().catch(() => {});
  }

  /** Call `listener` after each attempt to move in the session's tree. @param {() => void} listener */
  onNavigated(listener) {
    const undo = wrap(this.#session, "navigateTree", (navigate, ...args) => {
      this.navigating = true;
      return navigate(...args).finally(() => {
        this.navigating = false;
        setImmediate(this.#safely(listener)); // pi first draws the transcript anew.
      });
    });
    this.#cleanup.defer(undo);
  }

  /** Call `listener` just before pi empties its queues. @param {() => void} listener */
  onQueueCleared(listener) {
    const safe = this.#safely(listener);
    this.#cleanup.defer(
      wrap(this.#session, "clearQueue", (clear) => (this.#clearing || safe(), clear())),
    );
  }

  /** Hear each event of the session, just after pi's screen has. @param {(event: AgentSessionEvent) => void} listener */
  subscribe(listener) {
    this.#cleanup.defer(this.#session.subscribe(this.#safely(listener)));
  }

  /** @param {(message: Message) => void} listener Gets each message of a run once pi has saved it. */
  onSaved(listener) {
    const safe = this.#safely(listener);
    const { agent: loop } = this.#session;
    this.#cleanup.defer(
      loop.subscribe((one) => void (one.type === "message_end" && safe(one.message))),
    );
  }

  /**
   * Call `listener` when a prompt, a compaction or a move in the tree has ended. pi raises no event
   * for one that ends without a run.
   * @param {() => void} listener
   */
  onWorkEnded(listener) {
    const safe = this.#safely(listener);
    for (const name of ["prompt", "compact", "navigateTree"]) {
      const undo = wrap(this.#session, name, (work, ...args) => work(...args).finally(safe));
      this.#cleanup.defer(undo);
    }
  }

  /**
   * Run `act` between two requests of a run: after any compaction, and before pi looks at its
   * steering queue. A `turn_end` handler comes too early for that, and makes pi copy the whole
   * session twice per turn.
   * @param {() => Promise<object[]>} act Returns messages to go ahead of the steering.
   */
  beforeNextTurn(act) {
    const { agent: loop } = this.#session;
    const undo = wrap(loop, "prepareNextTurnWithContext", async (prepare, ...args) => {
      const prepared = await prepare(...args);
      const added = await act().catch(() => []); // A throw here would fail the user's run.
      if (!added.length) return prepared;
      return { ...prepared, messages: [...(prepared?.messages ?? []), ...added] };
    });
    this.#cleanup.defer(undo);
  }

  /**
   * pi has just drawn and saved `reply` as finished. Its loop must see it as aborted until the
   * turn ends, or it would feed other extensions' queued messages to the dead run.
   * @param {Message} reply
   */
  endRunAt(reply) {
    Object.assign(reply, { stopReason: "aborted" });
    const unsubscribe = this.#session.agent.subscribe(({ type }) => {
      if (type !== "turn_end") return;
      Object.assign(reply, { stopReason: "stop" });
      unsubscribe();
    });
  }
}
