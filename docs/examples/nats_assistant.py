"""An assistant on NATS, with nats-py alone: prints what changes while it is connected.

weft token create helper --role assistant --household home
WEFT_TOKEN=... python3 nats_assistant.py nats://127.0.0.1:4222 home helper
"""

import asyncio
import json
import os
import sys

import nats
from nats.aio.msg import Msg


async def show(message: Msg) -> None:
    change = json.loads(message.data)
    print(change["type"], change["data"].get("summary", change["subject"]), flush=True)


async def main(url: str, household: str, token_name: str) -> None:
    # A token hears replies only under its own inbox prefix.
    async with await nats.connect(url, token=os.environ["WEFT_TOKEN"], inbox_prefix=f"_INBOX.{token_name}") as nc:
        # It may subscribe only within its household, so weft.> would be refused.
        for topic in ["scenes", "facts", "alerts"]:
            await nc.subscribe(f"weft.{topic}.{household}.>", cb=show)
        await nc.flush()
        print("Listening.", flush=True)
        await asyncio.Event().wait()


asyncio.run(main(*sys.argv[1:]))
