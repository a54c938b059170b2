// `reins mcp`, through the official TypeScript client.

import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { BINARY } from "./home.js";

/** A client, with `ok` and `refused`, which return a call's text. */
export async function connectMcp(home, { flags = [], env } = {}) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: BINARY,
      args: ["mcp", ...flags],
      cwd: home.folder,
      env: { ...home.desktopEnv, REINS_HOME: home.path, ...env },
    }),
  );
  const expecting = (failure) => async (name, args) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    const text = content.map((block) => block.text).join("\n");
    assert.equal(Boolean(isError), failure, text);
    return text;
  };
  return Object.assign(client, { ok: expecting(false), refused: expecting(true) });
}
