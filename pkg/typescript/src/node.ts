// What needs Node: finding a server by the environment or its data folder.

import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";

import { Client } from "./client.js";
import { describe, parseObject, WeftError } from "./errors.js";
import type { ClientOptions } from "./transport.js";

/** How to reach a server. `weft up` writes one into its data folder, with the owner's token. */
export interface Connection {
  http: string;
  nats: string;
  sql: string;
  token: string;
}

export interface ConnectOptions extends Omit<ClientOptions, "url" | "token"> {
  /** The default is `WEFT_URL`, unless `data` is given. */
  url?: string | undefined;
  /** The default is `WEFT_TOKEN`, or else the owner's from the data folder. */
  token?: string | undefined;
  /** The server's data folder, which is used if there is no URL. The default is `WEFT_DATA`, or `~/.local/share/weft`. */
  data?: string | undefined;
}

/** Finds a server as the `weft` command does, and makes a client for it. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const url = options.url ?? (options.data === undefined ? variable("WEFT_URL") : undefined);
  const token = options.token ?? variable("WEFT_TOKEN");
  if (url === undefined) {
    const found = await readConnection(options.data);
    return new Client({ ...options, url: found.http, token: token ?? found.token });
  }
  if (token === undefined) {
    throw new TypeError("a URL needs a token, or WEFT_TOKEN");
  }
  return new Client({ ...options, url, token });
}

/** Finds the server that runs on a data folder. */
export async function readConnection(data: string = defaultFolder()): Promise<Connection> {
  const path = join(data, "connection.json");
  const text = await readFile(path, "utf8").catch((cause: unknown) => {
    throw new WeftError(`cannot find the server (is \`weft up\` running on ${data}?): ${describe(cause)}`, { cause });
  });
  const found = parseObject(text);
  if (typeof found?.http !== "string" || typeof found.token !== "string") {
    throw new WeftError(`${path} does not have a server's address and token`);
  }
  return found as unknown as Connection;
}

function defaultFolder(): string {
  return variable("WEFT_DATA") ?? join(variable("XDG_DATA_HOME") ?? join(homedir(), ".local", "share"), "weft");
}

/** As for the command, a variable that is empty counts as unset. */
function variable(name: string): string | undefined {
  return env[name] === "" ? undefined : env[name];
}
