// Python's questions to the user, one at a time. Typing never answers one: it opens in a pause,
// and a list steps aside again for any text.
/** @import { DialogAnswers, Edit, Read, Reading, Select } from "../rpc/protocol.js" */
/** @import { Input } from "./parts.js" */
/** @import { Source } from "./reader.js" */
/** @import { KeyKind } from "./typing.js" */
import { setTimeout } from "node:timers/promises";
import { isPaste, printed } from "../pi/editor.js";
import { tui } from "../pi/modules.js";
import { inert, inertLines, inertSpaced } from "../pi/text.js";
import { Reader } from "./reader.js";
import { Typing } from "./typing.js";
import { restored } from "./verbatim.js";

/**
 * @typedef {Select | Edit | Read} Dialog
 */

/** @param {string} data @returns {KeyKind} */
function kindOfKey(data) {
  if (isPaste(data) || printed(data) || tui.matchesKey(data, "backspace")) return "text";
  return tui.getKeybindings().matches(data, "tui.select.confirm") || data === "\n"
    ? "confirm"
    : "other";
}

export class Dialogs {
  /** The extension whose question waits for a pause. @type {string | undefined} */
  waiting;
  /** Finds the output of a job, for a reader that follows it. @type {(job: number) => Source | undefined} */
  sourceOfJob = () => undefined;
  /** @type {{component: unknown, stepAside?: () => void} | undefined} */
  #open;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** The last key outside our dialogs. Reading it is left until a question needs it. @type {[string, number] | undefined} */
  #lastKey;
  #typing = new Typing();
  #parts;

  /** @param {Input} parts */
  constructor(parts) {
    this.#parts = parts;
    parts.screen.onInput(parts.safely((data) => this.#onInput(data)));
  }

  get hasFocus() {
    return !!this.#open && this.#open.component === this.#parts.screen.focused;
  }

  /**
   * Resolves to null if the user declines, and as soon as `signal` aborts.
   * @param {string} from @param {Dialog} dialog @param {AbortSignal} signal @param {boolean} invited
   * @returns {Promise<DialogAnswers[Dialog["op"]]>}
   */
  ask(from, dialog, signal, invited) {
    const answer = this.#queue
      .then(() => this.#show(from, dialog, signal, invited))
      .catch(() => null);
    this.#queue = answer;
    return new Promise((resolve) => {
      if (signal.aborted) resolve(null);
      signal.addEventListener("abort", () => resolve(null), { once: true });
      answer.then(resolve);
    });
  }

  /** Resolves once the user is not in the middle of typing. @param {AbortSignal} signal */
  async untilPause(signal) {
    for (let ms; (ms = this.#wait(true));) await setTimeout(ms, undefined, { signal });
  }

  /** @param {boolean} invited */
  #wait(invited) {
    if (this.#lastKey) this.#typing.typed(kindOfKey(this.#lastKey[0]), this.#lastKey[1]);
    return this.#typing.wait(invited, performance.now());
  }

  /** @param {string} from @param {Dialog} dialog @param {AbortSignal} signal @param {boolean} invited */
  async #show(from, dialog, signal, invited) {
    const { ctx, editor, drafts } = this.#parts;
    const { ui } = ctx;
    for (; ; invited = false) {
      const typing = this.#lastKey && kindOfKey(this.#lastKey[0]) === "text";
      if (dialog.op !== "edit" && !dialog.insist && typing) return null;
      const waited = this.#wait(invited) > 0;
      await this.#pause(from, invited, signal);
      if (dialog.op === "edit") {
        const title = inertLines(dialog.title);
        const text = await this.#track(
          dialog.one_line
            ? ui.input(title, inert(dialog.text))
            : ui
                .editor(title, inertSpaced(dialog.text))
                .then((now) => now && restored(dialog.text, now)),
        );
        // Closing this dialog would lose what was typed, and nobody else will take its text.
        if (signal.aborted && text) drafts.giveBack([text]);
        return text ?? null;
      }
      this.#typing.opened(!invited && editor.shown !== "", performance.now());
      const aside = new AbortController();
      const closing = AbortSignal.any([signal, aside.signal]);
      const answer = await (dialog.op === "read"
        ? this.#read(dialog, invited && !waited, closing, aside)
        : this.#select(dialog, closing, aside));
      if (!aside.signal.aborted || !dialog.insist) return answer;
    }
  }

  /** @param {string} from @param {boolean} invited @param {AbortSignal} signal */
  async #pause(from, invited, signal) {
    const { refresh } = this.#parts;
    try {
      for (;;) {
        signal.throwIfAborted();
        const ms = this.#wait(invited);
        if (!ms) return;
        invited = false;
        this.waiting = from;
        refresh();
        await setTimeout(ms, undefined, { signal });
      }
    } finally {
      this.waiting = undefined;
      refresh();
    }
  }

  /** @param {Pick<Select, "title" | "options" | "timeout">} dialog @param {AbortSignal} signal @param {AbortController} aside */
  async #select({ title, options, timeout }, signal, aside) {
    /** @type {Set<string>} */
    const captions = new Set(); // pi answers with the caption, so equal ones are told apart.
    for (let caption of options.map(inert)) {
      while (captions.has(caption)) caption += " ";
      captions.add(caption);
    }
    const shown = this.#parts.ctx.ui.select(inertLines(title), [...captions], {
      signal,
      timeout: timeout ? timeout * 1000 : undefined,
    });
    const choice = await this.#track(shown, () => aside.abort());
    return choice === undefined ? null : [...captions].indexOf(choice);
  }

  /** @param {Read} dialog @param {boolean} numbered @param {AbortSignal} signal @param {AbortController} aside */
  async #read(dialog, numbered, signal, aside) {
    const { ctx, interactive, drafts } = this.#parts;
    const source = dialog.job === null ? undefined : this.sourceOfJob(dialog.job);
    if (!interactive) return this.#readRemotely(dialog, source, signal, aside);
    /** @type {Reader | undefined} */
    let reader;
    /** @type {Promise<Reading | null>} */
    const shown = ctx.ui.custom(
      (ui, theme, _, done) => {
        reader = new Reader({ dialog, numbered, source, ui, theme, done });
        this.#open = { component: reader, stepAside: () => aside.abort() };
        signal.addEventListener("abort", () => done(null), { once: true });
        return reader;
      },
      {
        overlay: true,
        overlayOptions: { width: "100%", anchor: "bottom-left" },
        blocked: { kind: "question", message: inert(dialog.title) },
      },
    );
    const answer = await shown.finally(() => (this.#open = undefined));
    const unsent = !answer && reader?.input?.getValue();
    if (unsent) drafts.giveBack([unsent]);
    return answer;
  }

  /**
   * A client of pi's RPC mode draws its own dialogs, so it gets the whole text as a list's title.
   * @param {Read} dialog @param {Source | undefined} source @param {AbortSignal} signal @param {AbortController} aside
   */
  async #readRemotely({ title, passages, options, pointer }, source, signal, aside) {
    const texts = source ? [source.text()] : passages.map(({ text }) => text);
    const captions = options.map(({ label }) => label);
    const list = { title: [title, "", ...texts].join("\n"), options: captions, timeout: null };
    const option = await this.#select(list, signal, aside);
    if (!options[option ?? -1]) return null;
    const { asks } = options[Number(option)];
    const text = asks ? await this.#parts.ctx.ui.input(inert(asks), "", { signal }) : "";
    return text === undefined ? null : { option: Number(option), pointer, text };
  }

  /** @template T @param {Promise<T>} shown @param {() => void} [stepAside] */
  #track(shown, stepAside) {
    this.#open = { component: this.#parts.screen.focused, stepAside };
    return shown.finally(() => (this.#open = undefined));
  }

  /** @param {string} data */
  #onInput(data) {
    if (data.length > 1 && tui.isKeyRelease(data)) return;
    const now = performance.now();
    if (this.hasFocus) {
      const kind = kindOfKey(data);
      if (kind === "confirm" && tui.isKeyRepeat(data)) return { consume: true };
      if (this.#open?.component instanceof Reader && this.#open.component.takes(data)) return;
      if (!this.#open?.stepAside || !this.#typing.isForEditor(kind, now)) return;
      this.#open.stepAside(); // The editor has the focus again before pi passes this key on.
    }
    this.#lastKey = [data, now];
  }
}
