// The output of a command that may go to the background: its end in memory, and all of it in a
// file beside pi's own output files.
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { plain } from "./plain.js";

/** This many bytes stay in memory. A command in the foreground needs a file only for more. */
const HELD = 1 << 18;
/** Progress bars shrink to little text, so up to this many bytes are read to find enough. */
const SEARCHED = 1 << 21;

export class Output {
  path = join(tmpdir(), `pi-job-${randomUUID()}.log`);
  size = 0;
  /** Why the file could not be written. */
  problem = "";
  /** This is called just before the file is made. */
  onCreate = () => {};
  /** @type {Buffer[]} */
  #chunks = [];
  #held = 0;
  /** @type {number | undefined} */
  #file;
  #created = false;
  /** The file in which a tool keeps its own output. @type {string | undefined} */
  #theirs;
  /** The tool has dropped the beginning of its output, and keeps no file of it. */
  #dropped = false;

  /** Whether the file holds all of the output, or will once it is made. */
  get saved() {
    return !this.problem && !this.#dropped && (!this.#created || fs.existsSync(this.path));
  }

  /** Return the end of the output as plain text, and nothing from before the byte `from`. */
  tail(characters = 50_000, from = 0) {
    const available = Math.max(0, this.size - from);
    const first = characters * 4;
    let text = plain(this.#last(Math.min(available, first)));
    if (text.length < characters && available > first)
      text = plain(this.#last(Math.min(available, SEARCHED)));
    return text.slice(-characters).toWellFormed();
  }

  /** Return the last `count` bytes, or as many of them as can be had. @param {number} count */
  #last(count) {
    const held = Buffer.concat(this.#chunks);
    const partial = this.#theirs && this.size > held.length;
    try {
      if (partial || (count > held.length && this.#created && this.saved)) {
        const [bytes, file] = [Buffer.alloc(count), fs.openSync(this.#theirs ?? this.path, "r")];
        try {
          if (fs.readSync(file, bytes, 0, count, this.size - count) === count) return String(bytes);
        } finally {
          fs.closeSync(file);
        }
      }
    } catch {} // The file has gone, or pi has yet to make it.
    return String(held.subarray(Math.max(0, held.length - count)));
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
    this.#dropped = this.size > chunk.length && !this.#theirs;
    this.#write((file) => {
      // On a disk that is nearly full, only the write after a short one fails.
      for (let at = 0; at < chunk.length;)
        at += fs.writeSync(file, chunk, at, chunk.length - at, at);
      fs.ftruncateSync(file, chunk.length);
      this.#link();
    });
  }

  /** Write the file from now on. */
  keep() {
    if (this.#created) return;
    this.#created = true;
    this.onCreate();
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

  /** Close the file, because the command has ended. */
  close() {
    this.#write(() => this.#link());
    // pi removes its own file if it could not write it whole.
    this.#dropped ||= !!this.#theirs && !fs.existsSync(this.#theirs);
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

  /** Make our file a link to the tool's. */
  #link(ms = 5) {
    if (!this.#theirs) return;
    if (!fs.existsSync(this.#theirs)) {
      // pi names its file a moment before it makes it, and the command may print nothing more.
      if (ms < 2000) setTimeout(() => this.#write(() => this.#link(ms * 2)), ms).unref();
      return;
    }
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
