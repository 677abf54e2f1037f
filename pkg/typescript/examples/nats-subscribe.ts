// Hears scenes and alerts over NATS as an assistant. Topics keep nothing: to miss none, see nats-pull.ts.
//
//   weft token create helper --role assistant --household home
//   WEFT_TOKEN=... node build/examples/nats-subscribe.js nats://127.0.0.1:4222 home helper

import { connect, type Subscription } from "@nats-io/transport-node";
import type { TopicMessage } from "@weftlog/weft";

const [servers = "nats://127.0.0.1:4222", household = "home", name = "helper"] = process.argv.slice(2);

// Subscribing needs no inbox, but any request on this connection would.
const nats = await connect({ servers, token: process.env.WEFT_TOKEN ?? "", inboxPrefix: `_INBOX.${name}` });
process.once("SIGINT", () => void nats.drain());

async function print(subscription: Subscription) {
  for await (const delivery of subscription) {
    const message = delivery.json<TopicMessage<"scenes" | "alerts">>();
    console.log(message.type, message.subject);
  }
}

// A token may not subscribe to weft.>, so each topic is named.
const subscriptions = ["scenes", "alerts"].map((topic) => nats.subscribe(`weft.${topic}.${household}.>`));
await nats.flush();
console.log("Listening.");
await Promise.all(subscriptions.map(print));
