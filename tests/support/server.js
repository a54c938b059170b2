// One loopback server for every NAME.localhost. Each name is a site of its own.

import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { text } from "node:stream/consumers";

const WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
const TYPES = {
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".woff2": "font/woff2",
};
const typeOf = (path) => TYPES[extname(path)] ?? "text/html; charset=utf-8";

export class Server {
  /** Everything received: `{ site, method, path, url, headers, body, websocket }`. */
  requests = [];
  #routes = new Map();
  #folders = new Map();
  #sockets = new Set();
  #http = createServer((request, response) => {
    this.#answer(request, response).catch((error) => response.destroy(error));
  });

  static async start() {
    const server = new Server();
    server.#http.on("connection", (socket) => server.#sockets.add(socket));
    server.#http.on("upgrade", (request, socket) => server.#upgrade(request, socket));
    await once(server.#http.listen(0, "127.0.0.1"), "listening");
    server.port = server.#http.address().port;
    return server;
  }

  /** `site` is the NAME of NAME.localhost. */
  url(site, path = "/") {
    return `http://${site}.localhost:${this.port}${path}`;
  }

  /**
   * Serves a path, and returns its URL. The answer is a body (typed by the path's extension, else
   * HTML), `{ status, headers, body }`, or a Node handler, which also gets the request's record.
   * Site "*" is every site. A path with no route is a 404, and is recorded all the same.
   */
  route(site, path, answer) {
    this.#routes.set(`${site} ${path}`, answer);
    return this.url(site, path);
  }

  /** Serves HTML at a fresh path, and returns its URL. */
  page(site, html) {
    return this.route(site, `/page-${this.#routes.size}`, `<!doctype html>${html}`);
  }

  /** Serves a folder as a whole site, and returns the URL of its root. */
  folder(site, path) {
    this.#folders.set(site, path);
    return this.url(site);
  }

  /** What a site has received, on one path if that is given. */
  seen(site, path) {
    return this.requests.filter((seen) => seen.site === site && (!path || seen.path === path));
  }

  #record({ method, url, headers }, websocket) {
    const site = headers.host.replace(/(\.localhost\.?)?(:\d+)?$/, "");
    const record = { site, method, path: url.split("?")[0], url, headers, body: "", websocket };
    this.requests.push(record);
    return record;
  }

  async #answer(request, response) {
    const record = this.#record(request, false);
    record.body = await text(request);
    const { site, path } = record;
    const answer =
      this.#routes.get(`${site} ${path}`) ??
      this.#routes.get(`* ${path}`) ??
      (await this.#file(site, path).catch(() => ({ status: 404, body: "not found" })));
    if (typeof answer === "function") return answer(request, response, record);
    const isBody = typeof answer === "string" || Buffer.isBuffer(answer);
    const { status = 200, headers, body } = isBody ? { body: answer } : answer;
    response.setHeader("content-type", typeOf(path));
    return response.writeHead(status, headers).end(body);
  }

  async #file(site, path) {
    const inside = join("/", decodeURIComponent(path), path.endsWith("/") ? "index.html" : "");
    return readFile(join(this.#folders.get(site), inside));
  }

  /** Completes the handshake, and then says nothing. */
  #upgrade(request, socket) {
    this.#record(request, true);
    const key = request.headers["sec-websocket-key"] + WEBSOCKET_GUID;
    const accept = createHash("sha1").update(key).digest("base64");
    socket.on("error", () => {});
    socket.write(
      "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
        `Sec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
  }

  close() {
    this.#http.close();
    this.#sockets.forEach((socket) => socket.destroy());
  }
}
