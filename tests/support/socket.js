// A caller that speaks frames on the host's socket, with none of the command line's checks.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createConnection } from "node:net";
import { join } from "node:path";

import { ROOT } from "./home.js";

const WARNING_MARK = 0xff;

export const VERSION = readFileSync(join(ROOT, "Cargo.toml"), "utf8").match(/^version = "(.+)"/m)[1];

/** `length` may lie. */
export function frame(body, length = Buffer.byteLength(body)) {
  const header = Buffer.alloc(4);
  header.writeUInt32LE(length);
  return Buffer.concat([header, Buffer.from(body)]);
}

export class RawSocket {
  /** The host's warnings so far. */
  warnings = [];
  #unread = Buffer.alloc(0);

  static async connect(path) {
    const stream = createConnection(path);
    await once(stream, "connect");
    // Errors surface when reading.
    stream.on("error", () => {});
    return Object.assign(new RawSocket(), { stream, incoming: stream[Symbol.asyncIterator]() });
  }

  /** Sends a command, such as `"tabs"` or `{ eval: {…} }`, with any other fields of a request. */
  send(command, fields) {
    this.stream.write(frame(JSON.stringify({ version: VERSION, command, ...fields })));
  }

  async #take(count) {
    while (this.#unread.length < count) {
      const { value, done } = await this.incoming.next();
      if (done) throw new Error("the host hung up");
      this.#unread = Buffer.concat([this.#unread, value]);
    }
    const bytes = this.#unread.subarray(0, count);
    this.#unread = this.#unread.subarray(count);
    return bytes;
  }

  /** The next response: `{ ok }` or `{ error }`. Until this is called the caller is stalled. */
  async response() {
    const pieces = [];
    for (;;) {
      const body = await this.#take((await this.#take(4)).readUInt32LE());
      if (body.length === 0) return JSON.parse(Buffer.concat(pieces));
      if (body[0] === WARNING_MARK) this.warnings.push(String(body.subarray(1)));
      else pieces.push(body);
    }
  }

  ask(command, fields) {
    this.send(command, fields);
    return this.response();
  }

  close() {
    this.stream.destroy();
  }
}
