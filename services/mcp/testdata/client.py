"""Uses Weft's MCP server with the official Python client, over both transports and both eras of the protocol."""

import json
import os
import sys
import uuid
import warnings
from datetime import datetime, timezone

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

binary, url, token = sys.argv[1:]
AUTHORIZATION = {"Authorization": f"Bearer {token}"}
NOW = "weft://now"
warnings.simplefilter("ignore")  # The older way to subscribe is deprecated.


def over_stdio():
    return StdioServerParameters(command=binary, args=["mcp", "--url", url], env={**os.environ, "WEFT_TOKEN": token})


def over_http():
    http = httpx2.AsyncClient(headers=AUTHORIZATION, timeout=120)
    return streamable_http_client(f"{url}/v1/households/home/mcp", http_client=http)


async def talk():
    """Opens a scene, or adds to one."""
    turn = {
        "specversion": "1.0",
        "id": str(uuid.uuid4()),
        "source": "assistant/mei",
        "type": "dialogue.turn",
        "person": "mei",
        "time": datetime.now(timezone.utc).isoformat(),
        "data": {"conversation": "c", "speaker": "mei", "text": "Hello"},
    }
    async with httpx2.AsyncClient(headers=AUTHORIZATION, timeout=120) as http:
        (await http.post(f"{url}/v1/households/home/events", json=turn)).raise_for_status()


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.content[0].text


async def use(transport, mode):
    updated = anyio.Event()

    async def on_message(message):
        if getattr(message, "method", "") == "notifications/resources/updated":
            updated.set()

    async with Client(transport(), mode=mode, message_handler=on_message) as client:
        tools = {tool.name for tool in (await client.list_tools()).tools}
        assert tools >= {"recall", "now", "timeline", "entity", "remember"}, tools
        word = f"{transport.__name__}{mode}".replace("_", "")
        note = f"The locker code is {word}"

        if mode == "legacy":
            await client.subscribe_resource(NOW)
            while not updated.is_set():  # Over HTTP, the stream for notifications opens in the background.
                await talk()
                with anyio.move_on_after(2):
                    await updated.wait()
        else:
            async with client.listen(resource_subscriptions=[NOW]) as changes:
                await talk()
                assert (await anext(aiter(changes))).uri == NOW

        await call(client, "remember", text=note)
        assert note in await call(client, "recall", query=f"locker code {word}")
        assert "people" in json.loads((await client.read_resource(NOW)).contents[0].text)
        assert (await client.call_tool("timeline", {"from": "soon"})).is_error


async def main():
    with anyio.fail_after(120):
        for transport in (over_stdio, over_http):
            for mode in ("auto", "legacy"):
                await use(transport, mode)


anyio.run(main)
