"""A gateway on NATS, with nats-py alone: publishes each line of its input as a note, and awaits the acknowledgement.

weft token create pad --role gateway --household home --source phone/example
echo "Buy oat milk" | WEFT_TOKEN=... python3 nats_gateway.py nats://127.0.0.1:4222 home pad
"""

import asyncio
import json
import os
import sys
import uuid
from datetime import datetime

import nats


async def main(url: str, household: str, token_name: str) -> None:
    # A token hears only under its own inbox prefix. With the default, no acknowledgement would come.
    async with await nats.connect(url, token=os.environ["WEFT_TOKEN"], inbox_prefix=f"_INBOX.{token_name}") as nc:
        for line in (await asyncio.to_thread(sys.stdin.read)).splitlines():
            note = {
                "specversion": "1.0",
                "id": str(uuid.uuid4()),  # After a timeout, send the same id again: it is stored once.
                "source": "phone/example",
                "type": "note.written",
                "time": datetime.now().astimezone().isoformat(),
                "data": {"text": line},
            }
            # It returns once the event is on disk. A refusal raises an APIError that names the field.
            await nc.jetstream().publish(f"weft.ingest.{household}.{token_name}", json.dumps(note).encode())
            print("stored", note["id"])


asyncio.run(main(*sys.argv[1:]))
