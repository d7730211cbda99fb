// Offers keys and editor actions to the extensions that have bound them. Input behind one waits
// for the verdict.
/** @import { Peer } from "../rpc/peer.js" */
/** @import { Key, Trigger, View } from "../rpc/protocol.js" */
/** @import { Input } from "./parts.js" */
import { kindOf, plainKindOf, standsAlone } from "../pi/commands.js";
import { CHORD, isCharacter, isKey, isPaste, printed, takesText } from "../pi/editor.js";
import { tui } from "../pi/modules.js";
import { BRIEF_TICKS } from "../rpc/calls.js";

/** A longer draft crosses the bridge only if the handler reads it. */
const SNAPSHOT_CHARS = 4096;

/** @param {Trigger} binding @param {string} draft */
const fits = ({ text, beginning }, draft) =>
  (text?.includes(draft) ?? true) && (beginning?.some((start) => draft.startsWith(start)) ?? true);

export class Keys {
  // The folder `messages` replaces these three.
  isBusy = () => false;
  /** Returns the offer of a message that has not been answered yet. @type {() => Promise<unknown> | undefined} */
  openOffer = () => undefined;
  /** Gets each action that no extension has used. `act` gives it to pi. @type {(action: string, text: string | undefined, act: () => unknown) => void} */
  perform = (_action, _text, act) => void act();

  /** The last key, if an extension used it. Its repeats then do nothing. @type {string | undefined} */
  #used;
  /** @type {WeakMap<View, {onText: boolean, onEdit: Trigger[]}>} */
  #summaries = new WeakMap();
  #mustWait;
  #parts;

  /** @param {Input} parts */
  constructor(parts) {
    this.#parts = parts;
    this.#mustWait = parts.safely((/** @type {string} */ data) => this.#holdBack(data));
  }

  /** @param {string} data */
  take(data) {
    if (data.length > 1 && (tui.isKeyRepeat(data) || tui.isKeyRelease(data))) {
      if (!this.#used || this.#used !== tui.parseKey(data)) this.#pass(data, false);
      return;
    }
    this.#used = undefined;
    if (this.#justTypes(data) || !this.#mustWait(data)) this.#pass(data, true);
  }

  /** Whether the key only types a character. Most keys do, so this has to be quick. @param {string} data */
  #justTypes(data) {
    const { peers, starting, holdsPrompts } = this.#parts.roster;
    if (!isCharacter(data) || starting || holdsPrompts) return false;
    return !peers.some((peer) => this.#summary(peer).onText);
  }

  /** @param {Peer} peer */
  #summary({ view }) {
    let summary = this.#summaries.get(view);
    if (!summary) {
      const onText = view.bindings.some(({ trigger }) => takesText(trigger));
      const onEdit = view.bindings.filter(({ trigger }) => trigger === "@edited");
      this.#summaries.set(view, (summary = { onText, onEdit }));
    }
    return summary;
  }

  /** Return whether the key has to wait for Python. @param {string} data */
  #holdBack(data) {
    const { editor, channel, drafts } = this.#parts;
    const earlier = this.#prerequisite(data);
    if (earlier) {
      channel.retry(data, earlier);
      return true;
    }
    if (isKey(data, "@leave-top") && drafts.fetchAside()) return true;
    const verdict = this.#offer(data, (trigger) => {
      const isAction = /^@./.test(trigger);
      if (isAction && editor.raises(trigger)) return false;
      return isKey(data, trigger) && (trigger !== "@leave-top" || editor.onFirstRow);
    });
    if (verdict) channel.hold(verdict.then((used) => used || this.#pass(data, true)));
    return !!verdict;
  }

  /** Return what has to happen before this key can mean anything. @param {string} data */
  #prerequisite(data) {
    const { pi, editor, roster } = this.#parts;
    // A prompt waits for the keys and commands before it. pi's own commands need nothing of ours.
    const behind = roster.starting || roster.holdsPrompts;
    if (behind && (isKey(data, "@submit") || isKey(data, "@follow-up"))) {
      const settled = roster.settled();
      if (settled && kindOf(pi, editor.shown.trim()) !== "built-in") return settled;
    }
    // These keys act on the waiting messages, so they wait for one that is on its way there.
    const offer = this.openOffer();
    if (offer && ["@interrupt", "@leave-top", "@dequeue"].some((one) => isKey(data, one)))
      return offer;
    // A setting may bind this key, which is known only once Python has started.
    if (roster.starting && CHORD.test(tui.parseKey(data) ?? "")) return roster.start();
  }

  /**
   * Give the key to the editor, and then act on what the editor made of it.
   * @param {string} data @param {boolean} offered Whether extensions may have that.
   */
  #pass(data, offered) {
    const { editor, roster, channel, safely } = this.#parts;
    const watchers = roster.peers.flatMap((peer) => this.#summary(peer).onEdit);
    const previous = offered && watchers.length && !isPaste(data) ? editor.shown : undefined;
    const raised = editor.type(data);
    /** @param {string} action @param {Partial<Key>} details */
    const offer = (action, details) =>
      offered && safely(() => this.#offer(data, (trigger) => trigger === action, details))();
    for (const { action, text } of raised) {
      const details = action === "@submit" ? { text: text ?? "" } : {};
      const act = () => {
        const now = details.text;
        if (now !== undefined && now !== (text ?? "")) editor.text = "";
        this.perform(action, now, () => editor.perform(action, now));
      };
      const verdict = offer(action, details);
      if (verdict) channel.hold(verdict.then((used) => used || act()));
      else act();
    }
    if (previous === undefined || raised.length) return;
    const { shown } = editor;
    if (shown === previous || !watchers.some((one) => fits(one, shown))) return;
    const edit = { previous: previous.slice(0, SNAPSHOT_CHARS), typed: printed(data) };
    const verdict = offer("@edited", edit);
    if (verdict) channel.hold(verdict);
  }

  /**
   * Ask each extension that has a matching binding, until one uses the key.
   * @param {string} data @param {(trigger: string) => boolean} matches @param {Partial<Key>} details
   * @returns {Promise<boolean> | undefined} Nothing if no binding matches.
   */
  #offer(data, matches, details = {}) {
    const { editor, roster, foreground } = this.#parts;
    const { completing } = editor;
    let { text } = details;
    const draft = () => (text ??= editor.shown);
    /** @param {Trigger} one */
    const applies = (one) =>
      (one.in_autocomplete || !completing) &&
      (!one.in_shell || foreground.commands.size > 0) &&
      ((!one.text && !one.beginning) || fits(one, draft())) &&
      (one.busy === null || one.busy === this.isBusy()) &&
      matches(one.trigger);
    /** @type {[Peer, string, boolean][]} */
    const candidates = [];
    for (const peer of roster.peers) {
      // A request for a guard counts even if the extension cannot say what it has bound.
      const trigger = peer.down || !peer.ready ? peer.guardKeys.find(matches) : undefined;
      const bound = peer.down ? undefined : peer.view.bindings.find(applies);
      if (trigger || bound) candidates.push([peer, trigger ?? bound?.trigger ?? "", !!bound?.last]);
    }
    if (!candidates.length) return;
    candidates.sort((a, b) => Number(a[2]) - Number(b[2]));
    roster.wake();
    return (async () => {
      for (const [peer, trigger] of candidates) {
        if (!(await this.#ask(peer, trigger, details))) continue;
        this.#used = tui.parseKey(data);
        return true;
      }
      return false;
    })().catch(() => false);
  }

  /** @param {Peer} peer @param {string} trigger @param {Partial<Key>} details */
  async #ask(peer, trigger, details) {
    const { pi, editor, drafts, foreground } = this.#parts;
    const { worker } = peer;
    if (worker.patience) await worker.patience;
    const forGuard = peer.guardKeys.includes(trigger);
    if (!peer.ready && !forGuard) return false;
    const draft = details.text ?? editor.text;
    const redrafted = (/** @type {string} */ text) => {
      if (details.text !== undefined) details.text = text;
    };
    const answer = peer.ask(
      {
        ...{ op: "key", trigger, ...details },
        text: draft.length > SNAPSHOT_CHARS ? null : draft,
        cursor: editor.cursor,
        autocomplete: editor.completing,
        kind: plainKindOf(pi, draft),
        shell_running: foreground.commands.size > 0,
        labels: drafts.labels,
        draft_labels: drafts.keptLabels,
        is_command: standsAlone(pi, draft),
      },
      { draft, redrafted, invited: true, patience: forGuard ? undefined : BRIEF_TICKS },
    );
    if (!forGuard) return answer;
    // This call is never skipped. If it has to wait, typing goes on, and a prompt waits for it.
    if (!peer.ready) return true;
    return (await Promise.race([answer, worker.settled()])) ?? true;
  }
}
