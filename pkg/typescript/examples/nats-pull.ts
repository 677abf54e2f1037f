// Pulls from an assistant's durable consumer, which has all that changed while this program was not running.
//
//   weft token create helper --role assistant --household home
//   WEFT_TOKEN=... node build/examples/nats-pull.js nats://127.0.0.1:4222 helper

import { jetstream } from "@nats-io/jetstream";
import { connect } from "@nats-io/transport-node";
import type { StreamReset, TopicMessage } from "@weftlog/weft";

const [servers = "nats://127.0.0.1:4222", name = "helper"] = process.argv.slice(2);

const nats = await connect({
  servers,
  token: process.env.WEFT_TOKEN ?? "",
  // Pulled messages arrive in an inbox, and a token hears only those under its own prefix.
  inboxPrefix: `_INBOX.${name}`,
  maxReconnectAttempts: -1,
});

// Weft keeps the consumer. A token can only bind to its own.
const consumer = await jetstream(nats).consumers.get(`WEFT_FEED_${name}`, name);
const deliveries = await consumer.consume();
process.once("SIGINT", () => void deliveries.close());
console.log("Listening.");

for await (const delivery of deliveries) {
  const message = delivery.json<TopicMessage | StreamReset>();
  if (message.type === "stream.reset") {
    console.log("Discard what you kept: all of memory follows.");
  } else {
    console.log(message.type, message.subject);
  }
  // Only once it is handled. Otherwise it comes again.
  delivery.ack();
}
await nats.drain();
