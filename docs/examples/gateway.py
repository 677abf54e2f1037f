"""A gateway: publishes each line of its input as a note. It needs only Python's standard library.

    echo "Buy oat milk" | python3 gateway.py DATA_FOLDER HOUSEHOLD
"""

import json
import sys
import time
import uuid
from datetime import datetime
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

folder, household = sys.argv[1:]
weft = json.loads(Path(folder, "connection.json").read_text())  # On a device, use a gateway's token.


def publish(event):
    """Returns once the event is on disk. Sending it twice is harmless, because its id stays the same."""
    headers = {"Authorization": f"Bearer {weft['token']}", "Content-Type": "application/cloudevents+json"}
    request = Request(f"{weft['http']}/v1/households/{household}/events", json.dumps(event).encode(), headers)
    for pause in (1, 2, 4, 8, 16):
        try:
            with urlopen(request, timeout=30) as reply:
                return json.load(reply)["position"]
        except OSError as error:
            if isinstance(error, HTTPError) and error.code < 500 and error.code != 429:
                sys.exit(json.load(error)["detail"])  # It names the field that is wrong.
            time.sleep(pause)
    sys.exit("Weft cannot be reached")


for line in sys.stdin:
    note = {
        "specversion": "1.0",
        "id": str(uuid.uuid4()),
        "source": "phone/example",
        "type": "note.written",
        "time": datetime.now().astimezone().isoformat(),  # Keep the local offset.
        "data": {"text": line.strip()},
    }
    print("stored at", publish(note))
