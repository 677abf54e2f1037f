import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";

import { Client, type Household, type NewToken } from "@weftlog/weft";
import { type Connection, readConnection } from "@weftlog/weft/node";

import { site } from "./site.js";
import { until } from "./support.js";

/** The real binary, on its embedded engines. */
class Server {
  readonly folder = mkdtempSync(join(tmpdir(), "weft-"));
  readonly data = join(this.folder, "data");
  connection!: Connection;
  owner!: Client;
  #process: ChildProcess | undefined;
  #households = 0;

  /** Its ports differ on each start. */
  async start(): Promise<void> {
    const ready = join(this.data, "connection.json");
    rmSync(ready, { force: true });
    const config = join(this.folder, "weft.yaml");
    writeFileSync(config, JSON.stringify({ cors_origins: [site.origin] }));
    const args = ["up", "--data", this.data, "--config", config, "--random-ports", "--embedding-model=none"];
    const child = spawn(process.env.WEFT_TEST_BINARY ?? "weft", args, { stdio: ["ignore", "ignore", "pipe"] });
    this.#process = child;
    let log = "";
    child.stderr.on("data", (chunk: Buffer) => (log += chunk.toString()));
    // The first start downloads the engines.
    await until(() => existsSync(ready) || child.exitCode !== null, 600_000);
    if (child.exitCode !== null) {
      throw new Error(`weft up ended:\n${log}`);
    }
    this.connection = await readConnection(this.data);
    this.owner = new Client({ url: this.connection.http, token: this.connection.token });
  }

  async kill(): Promise<void> {
    if (this.#process?.kill("SIGKILL")) {
      await once(this.#process, "exit");
    }
  }

  /** A household that no other test uses. */
  household(): Household {
    return this.owner.household(`h${++this.#households}`);
  }

  /** Makes a token for a household, named after that and its role. */
  token(home: Household, role: string, more: Partial<NewToken> = {}): Promise<NewToken> {
    const body = { name: `${home.name}-${role}`, role, household: home.name, ...more };
    return this.owner.request("POST", "/v1/tokens", { body });
  }

  /** The same household, by another token or address. */
  reach(home: Household, { url = this.connection.http, token = this.connection.token }): Household {
    return new Client({ url, token }).household(home.name);
  }
}

export const server = new Server();
process.once("exit", () => void server.kill());
after(async () => {
  await server.kill();
  rmSync(server.folder, { recursive: true, force: true, maxRetries: 5 });
});
await server.start();
