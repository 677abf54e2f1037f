import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import type { TestContext } from "node:test";

import { server } from "./server.js";

/** A network between a client and the server, which can fail. Its address outlasts the server's restarts. */
export async function relay(t: TestContext) {
  const links = new Set<[client: Socket, upstream: Socket]>();
  const network = {
    url: "",
    /** While it is set, new connections are dropped. */
    down: false,
    /** While it is set, requests reach the server, but the connection breaks in place of the reply. */
    losesReplies: false,
    lostReplies: 0,
    cut() {
      for (const [client] of links) {
        client.destroy();
      }
    },
    /** Leaves the present connections open, but silent. */
    stall() {
      for (const [, upstream] of links) {
        upstream.pause();
      }
    },
  };
  const listener = createServer((client) => {
    if (network.down) {
      client.destroy();
      return;
    }
    const upstream = connect(Number(new URL(server.connection.http).port), "127.0.0.1");
    const link: [Socket, Socket] = [client, upstream];
    const close = () => {
      links.delete(link);
      client.destroy();
      upstream.destroy();
    };
    links.add(link);
    client.on("error", close).on("close", close).pipe(upstream);
    upstream.on("error", close).on("end", () => client.end());
    upstream.on("data", (chunk) => {
      if (network.losesReplies) {
        network.lostReplies++;
        close();
      } else {
        client.write(chunk);
      }
    });
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    listener.close();
    network.cut();
  });
  network.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  return network;
}
