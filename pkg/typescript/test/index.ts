// The suites run in one process, so that they share one server.

import "./connect.test.js";
import "./events.test.js";
import "./publish.test.js";
import "./publisher.test.js";
import "./read.test.js";
import "./request.test.js";
import "./watch.test.js";
import "./examples.test.js";
import "./browser.test.js";
