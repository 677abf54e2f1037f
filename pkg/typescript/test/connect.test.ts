import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it, type TestContext } from "node:test";
import { inspect } from "node:util";

import { Client } from "@weftlog/weft";
import { connect } from "@weftlog/weft/node";

import { server } from "./server.js";

function environment(t: TestContext, variables: Record<string, string>) {
  const unset = { WEFT_URL: "", WEFT_TOKEN: "", WEFT_DATA: "" };
  Object.assign(process.env, unset, variables);
  t.after(() => Object.assign(process.env, unset));
}

const roleOf = async (client: Client) => (await client.request("GET", "/v1/token")).role;

describe("connecting", () => {
  it("takes WEFT_URL and WEFT_TOKEN", async (t) => {
    const { token } = await server.token(server.household(), "assistant");
    environment(t, { WEFT_URL: `${server.connection.http}/`, WEFT_TOKEN: `${token}\n` });
    assert.equal(await roleOf(await connect()), "assistant");
  });

  it("takes the owner's token from WEFT_DATA", async (t) => {
    environment(t, { WEFT_DATA: server.data });
    assert.equal(await roleOf(await connect()), "owner");
  });

  it("prefers a given folder to WEFT_URL, and WEFT_TOKEN to the owner's", async (t) => {
    const { token } = await server.token(server.household(), "assistant");
    environment(t, { WEFT_URL: "not a URL", WEFT_TOKEN: token });
    assert.equal(await roleOf(await connect({ data: server.data })), "assistant");
  });

  it("says what is missing, and never sends the owner's token to another URL", async (t) => {
    environment(t, { WEFT_DATA: server.data });
    await assert.rejects(connect({ url: server.connection.http }), /needs a token/);
    await assert.rejects(connect({ data: join(server.data, "nothing") }), /is `weft up` running on .*nothing/);
  });

  it("refuses a wrong URL, token or household at once", () => {
    for (const url of ["", "127.0.0.1:8470", "nats://127.0.0.1", "http://mei:word@127.0.0.1", "http://127.0.0.1/?a"]) {
      assert.throws(() => new Client({ url, token: "t" }), /must be like http:/, url);
    }
    for (const token of ["", "two words", "line\nbreak", undefined as never]) {
      assert.throws(() => new Client({ url: server.connection.http, token }), /the token is missing/);
    }
    for (const name of ["", "Home", "../tokens", "a".repeat(65), undefined as never]) {
      assert.throws(() => server.owner.household(name), /is not a handle/);
    }
  });

  it("keeps the token out of what is logged", () => {
    const printed = inspect([server.owner, server.household()], { depth: null, showHidden: true });
    assert.ok(!printed.includes(server.connection.token));
  });
});
