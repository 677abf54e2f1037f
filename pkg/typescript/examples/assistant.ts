// An assistant: says where everyone is, and then what begins and what needs attention.
//
//   node build/examples/assistant.js HOUSEHOLD

import { connect } from "@weftlog/weft/node";

const weft = await connect();
const home = weft.household(process.argv[2] ?? "home");

// Recorded text may hold a terminal's control characters.
const say = (text: string) => {
  console.log(text.replace(/\p{Cc}/gu, " "));
};

const stop = new AbortController();
process.once("SIGINT", () => {
  stop.abort();
});

for await (const change of home.watch({ topics: ["scenes", "alerts"], signal: stop.signal })) {
  switch (change.type) {
    case "stream.current":
      for (const person of (await home.now()).people) {
        say(person.summary);
      }
      say("Listening.");
      break;
    case "scene.opened":
    case "alert.raised":
      if (change.live) {
        say(change.data.summary);
      }
      break;
  }
}
