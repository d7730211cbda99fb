// The output of a command that may go to the background: its end in memory, and all of it in a
// file beside pi's own output files.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";

/** Bytes that stay in memory. Less than this needs no file while the command is in the foreground. */
const HELD = 1 << 18;

export class Output {
  path = join(tmpdir(), `pi-job-${randomUUID()}.log`);
  size = 0;
  /** Why the file is not whole. */
  problem = "";
  /** @type {Buffer[]} */
  #chunks = [];
  #held = 0;
  /** @type {number | undefined} */
  #file;
  #created = false;
  /** The file in which a tool keeps its own output. @type {string | undefined} */
  #theirs;

  /** Without control characters. */
  get tail() {
    const text = stripVTControlCharacters(Buffer.concat(this.#chunks).toString());
    return text
      .replace(/\r\n/g, "\n")
      .replace(/\r/g, "\n")
      .replace(/[^\P{Cc}\n\t]/gu, "");
  }

  /** @param {Buffer} chunk */
  append(chunk) {
    if (this.#held > HELD) this.keep();
    this.#write((file) => fs.writeFileSync(file, chunk));
    this.#chunks.push(chunk);
    this.size += chunk.length;
    this.#held += chunk.length;
    while (this.#created && this.#held - this.#chunks[0].length > HELD)
      this.#held -= this.#chunks.shift()?.length ?? 0;
  }

  /**
   * A tool reports only the end of its output. Once that is not all, pi names a file that has it.
   * @param {string} text @param {any} details
   */
  replace(text, details) {
    const chunk = Buffer.from(text);
    this.#chunks = [chunk];
    this.size = details?.truncation?.totalBytes ?? chunk.length;
    this.#theirs = details?.fullOutputPath;
    this.#write((file) => {
      fs.ftruncateSync(file, fs.writeSync(file, chunk, 0, chunk.length, 0));
      this.#link();
    });
  }

  /** Have the file from now on. */
  keep() {
    if (this.#created) return;
    this.#created = true;
    try {
      this.#file = fs.openSync(this.path, "wx", 0o600);
    } catch (error) {
      this.problem = Object(error).message;
    }
    this.#write((file) => {
      fs.writeFileSync(file, Buffer.concat(this.#chunks));
      this.#link();
    });
  }

  /** The command has ended. */
  close() {
    this.#write(() => this.#link());
    this.#release();
  }

  #release() {
    const file = this.#file;
    this.#file = undefined;
    if (file !== undefined) fs.close(file, () => {});
  }

  discard() {
    this.#release();
    try {
      if (this.#created) fs.unlinkSync(this.path);
    } catch {} // Somebody else has removed it.
  }

  #link() {
    // pi names its file a moment before it makes it.
    if (!this.#theirs || !fs.existsSync(this.#theirs)) return;
    fs.symlinkSync(this.#theirs, `${this.path}.new`);
    fs.renameSync(`${this.path}.new`, this.path);
    this.#release();
  }

  /** @param {(file: number) => void} write */
  #write(write) {
    try {
      if (this.#file !== undefined) write(this.#file);
    } catch (error) {
      this.problem = Object(error).message;
      this.#release();
    }
  }
}
