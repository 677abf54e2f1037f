import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { describe, it, type TestContext } from "node:test";
import { fileURLToPath } from "node:url";

import type { NewToken } from "@weftlog/weft";

import { server } from "./server.js";
import { drive, patienceMs, smoke, until } from "./support.js";

/** Runs an example with a token. */
function example(t: TestContext, name: string, { token }: NewToken, ...args: string[]) {
  const path = fileURLToPath(new URL(`../examples/${name}.js`, import.meta.url));
  const env = { ...process.env, WEFT_URL: server.connection.http, WEFT_TOKEN: token };
  const child = spawn(process.execPath, [path, ...args], { env });
  const closed = once(child, "close");
  t.after(() => child.kill("SIGKILL"));
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk: Buffer) => (output += chunk.toString()));
  }
  return {
    stdin: child.stdin,
    output: () => output,
    async says(pattern: RegExp) {
      await until(() => pattern.test(output) || !child.stdout.readable).catch(() => undefined);
      assert.match(output, pattern);
    },
    async succeeds() {
      assert.deepEqual(await closed, [0, null], output);
    },
    async stop() {
      child.kill("SIGINT");
      await this.succeeds();
    },
  };
}

const overNats = (token: NewToken) => [server.connection.nats, token.household ?? "", token.name];

describe("the examples", { concurrency: true, timeout: 2 * patienceMs }, () => {
  it("gateway publishes its input", async (t) => {
    const home = server.household();
    const gateway = example(t, "gateway", await server.token(home, "gateway", { sources: ["phone/*"] }), home.name);
    gateway.stdin.end("Buy oat milk\n");
    await gateway.succeeds();
    const [note] = await home.evidence({ type: "note.written" }).toArray();
    assert.equal(note?.data?.text, "Buy oat milk");
  });

  it("assistant says an alert", async (t) => {
    const home = server.household();
    const assistant = example(t, "assistant", await server.token(home, "assistant"), home.name);
    await assistant.says(/Listening/);
    await home.publish(smoke("on"));
    await assistant.says(/smoke/i);
    await assistant.stop();
  });

  it("nats-publish is acknowledged, and nats-subscribe hears of it", async (t) => {
    const home = server.household();
    const assistant = await server.token(home, "assistant");
    const subscriber = example(t, "nats-subscribe", assistant, ...overNats(assistant));
    await subscriber.says(/Listening/);

    const gateway = await server.token(home, "gateway", { sources: ["home/hub"] });
    const publisher = example(t, "nats-publish", gateway, ...overNats(gateway));
    await publisher.succeeds();
    await publisher.says(/stored in \S+ at \d+/);
    assert.equal((await home.states().toArray())[0]?.value, "on");
    await subscriber.says(/alert\.raised hazard-/);

    await home.publish(drive(new Date(Date.now() - 600_000)));
    await subscriber.says(/scene\.opened/);
    await subscriber.stop();
  });

  it("nats-pull gets what happened while it was not running, and not what it acknowledged", async (t) => {
    const home = server.household();
    const token = await server.token(home, "assistant");
    const pull = () => example(t, "nats-pull", token, server.connection.nats, token.name);
    await home.publish(smoke("on"));
    const first = pull();
    await first.says(/alert\.raised hazard-/);
    await first.stop();

    await home.publish(smoke("off"));
    const second = pull();
    await second.says(/alert\.cleared hazard-/);
    await second.stop();
    assert.doesNotMatch(second.output(), /alert\.raised/);
  });

  it("nats-publish shows a refusal", async (t) => {
    const gateway = await server.token(server.household(), "gateway", { sources: ["car/ev"] });
    await example(t, "nats-publish", gateway, ...overNats(gateway)).says(/index 0: source: /);
  });
});
