import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, it } from "node:test";

import { server } from "./server.js";
import { site } from "./site.js";
import { until } from "./support.js";

const chromium = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)))
  .find(existsSync);

const skip = chromium === undefined && process.env.CI !== "true" && "this test needs Chromium";

describe("a browser", () => {
  it("publishes, watches and reads from another origin", { skip }, async (t) => {
    assert.ok(chromium, "CI must provide Chromium");
    const { http: url, token } = server.connection;
    const settings = new URLSearchParams({ url, token, household: server.household().name });
    const args = [
      ...["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
      ...["--disable-background-networking", "--disable-component-update"],
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      // Chromium does not start as root otherwise.
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
      `--user-data-dir=${join(server.folder, "chromium")}`,
      `${site.origin}/#${settings.toString()}`,
    ];
    const browser = spawn(chromium, args, { stdio: "ignore", env: { ...process.env, TZ: "Asia/Kathmandu" } });
    const exited = once(browser, "exit");
    t.after(async () => {
      browser.kill();
      await exited;
    });

    await until(() => site.reports.length > 0);
    assert.deepEqual(site.reports, [JSON.stringify({ accepted: 1, heard: "on", offset: "+05:45", refusal: 400 })]);
  });
});
