"""An assistant that misses nothing, with nats-py alone: pulls from its token's durable consumer.

weft token create helper --role assistant --household home
WEFT_TOKEN=... python3 nats_consumer.py nats://127.0.0.1:4222 helper
"""

import asyncio
import json
import os
import sys

import nats


async def main(url: str, token_name: str) -> None:
    # Pulled messages are replies, and a token hears those only under its own inbox prefix.
    inbox = f"_INBOX.{token_name}"
    async with await nats.connect(
        url, token=os.environ["WEFT_TOKEN"], inbox_prefix=inbox, max_reconnect_attempts=-1
    ) as nc:
        # Weft makes the consumer. A token may only bind to it.
        feed = await nc.jetstream().pull_subscribe_bind(stream=f"WEFT_FEED_{token_name}", consumer=token_name)
        while True:
            try:
                messages = await feed.fetch(timeout=5)
            except asyncio.TimeoutError:
                continue
            for message in messages:
                change = json.loads(message.data)
                print(change["type"], (change["data"] or {}).get("summary", ""), flush=True)
                await message.ack()  # Only now, so that it comes again if this program dies first.


asyncio.run(main(*sys.argv[1:]))
