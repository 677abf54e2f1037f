import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

const imports = {
  "@weftlog/weft": "/node_modules/@weftlog/weft/dist/index.js",
  "eventsource-parser": "/node_modules/@weftlog/weft/node_modules/eventsource-parser/dist/index.js",
};

const page = `<!doctype html>
<script type="importmap">${JSON.stringify({ imports })}</script>
<script type="module">
  import("/test/page.js")
    .then((page) => page.run(Object.fromEntries(new URLSearchParams(location.hash.slice(1)))))
    .catch(String)
    .then((body) => fetch("/report", { method: "POST", body }));
</script>`;

const reports: string[] = [];

const http = createServer((request, response) => {
  const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
  if (pathname === "/") {
    response.writeHead(200, { "Content-Type": "text/html" }).end(page);
  } else if (pathname === "/report") {
    void text(request).then((report) => response.end(String(reports.push(report))));
  } else if (pathname.endsWith(".js")) {
    readFile(new URL(`..${pathname}`, import.meta.url)).then(
      (script) => response.writeHead(200, { "Content-Type": "text/javascript" }).end(script),
      () => response.writeHead(404).end(),
    );
  } else {
    response.writeHead(404).end();
  }
});
await once(http.listen(0, "127.0.0.1").unref(), "listening");

/** A site that runs page.ts on the installed package, with no bundler, and keeps what that reports. */
export const site = { origin: `http://127.0.0.1:${(http.address() as AddressInfo).port}`, reports };
