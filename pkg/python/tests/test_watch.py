import asyncio
import json
import threading
from contextlib import aclosing, closing
from datetime import datetime, timedelta

import httpx
import pytest

import weft
from peers import intercepted, new_token
from stories import MORNING, drive, sensor, stated


def until(changes, kind):
    """Returns the changes up to and with the first of that type."""
    seen = []
    for change in changes:
        seen.append(change)
        if change.type == kind:
            return seen
    raise AssertionError(f"the watch ended before {kind}")


def await_fact(changes, value):
    return next(change for change in changes if change.fact and change.fact.value == value)


def test_it_starts_with_all_of_memory_and_then_follows(home):
    home.publish(drive(MORNING, 300))
    with closing(home.watch("scenes", after="start")) as changes:
        assert [c.scene.id for c in until(changes, "stream.current") if c.scene] == [s.id for s in home.scenes()]
        home.publish(drive(datetime.now().astimezone() - timedelta(seconds=200), 200))
        opened = until(changes, "scene.opened")[-1]
    assert (opened.live, opened.scene.open, opened.scene.id) == (True, True, opened.id)


def test_a_cursor_resumes_in_another_run(home):
    home.publish(stated("tea"))
    with closing(home.watch("facts")) as changes:
        [current] = until(changes, "stream.current")
    home.publish(stated("figs"))
    with closing(home.watch("facts", after=current.cursor)) as changes:
        assert "figs" in [c.fact.value for c in until(changes, "stream.current") if c.fact]


@pytest.mark.parametrize("fault", ["cut", "silence"])
def test_it_catches_up_after_a_broken_connection(home, relay, relayed, fault):
    with closing(relayed.watch("facts", idle_timeout=1)) as changes:
        until(changes, "stream.current")
        getattr(relay, fault)()
        home.publish(stated("figs"))
        await_fact(changes, "figs")
        assert until(changes, "stream.current")


def test_asyncio_catches_up_too(server, home, relay):
    async def watch():
        async with (
            weft.AsyncClient(relay.url, server.token) as client,
            aclosing(client.household(home.name).watch("facts")) as changes,
        ):
            assert (await anext(changes)).type == "stream.current"
            relay.cut()
            home.publish(stated("figs"))
            return await anext(change.fact async for change in changes if change.fact)

    assert asyncio.run(watch()).value == "figs"


def test_a_revoked_token_ends_it(server, home):
    name, secret = new_token(home, "assistant")
    with weft.Client(server.url, secret) as client:
        changes = client.household(home.name).watch()
        until(changes, "stream.current")
        home.client.request("DELETE", f"/v1/tokens/{name}")
        with pytest.raises(weft.Problem, match="401"):
            next(changes)


def test_alerts_and_states(home):
    with closing(home.watch("alerts")) as alerts, closing(home.watch("states")) as states:
        until(alerts, "stream.current")
        until(states, "stream.current")
        home.publish(sensor("smoke", "on"))
        assert until(states, "state.changed")[-1].state.value == "on"
        raised = until(alerts, "alert.raised")[-1]
        assert raised.alert.kind == "hazard"
        assert [alert.id for alert in home.alerts()] == [raised.id]

        home.publish(sensor("smoke", "off"))
        cleared = until(alerts, "alert.cleared")[-1]
        assert (cleared.id, cleared.alert, home.alerts()) == (raised.id, None, [])


def test_a_later_servers_messages_pass_through(server):
    message = json.dumps(
        {"type": "scene.starred", "subject": "scene-1", "data": {"by": "ana\u2028"}}, ensure_ascii=False
    )
    asked = []

    def reply(request, _):
        asked.append(request.url.params.get("after"))
        text = f"id: 1\ndata: {message}\n\n: heartbeat\n\nid: 2\n\nid: 3\ndata: {message[:20]}"
        return httpx.Response(200, headers={"Content-Type": "text/event-stream"}, text=text)

    with intercepted(server, "home", reply) as later, closing(later.watch()) as changes:
        first, _ = next(changes), next(changes)
    assert (first.type, first.scene, first.data, first.cursor) == ("scene.starred", None, {"by": "ana\u2028"}, "1")
    assert asked == [None, "2"]  # Not 3, whose message was cut short.


def test_publishing_and_watching_outlast_a_crash(server, relayed):
    facts = {}

    def mirror(changes):
        for change in changes:
            if change.type == "stream.reset":
                facts.clear()
            elif change.type == "fact.removed":
                facts.pop(change.id, None)
            elif change.fact:
                facts[change.id] = change.fact.value
            yield change

    relayed.publish([stated("tea"), stated("plums")])
    with closing(relayed.watch("facts", after="start")) as changes:
        until(mirror(changes), "stream.current")
        server.kill()
        restart = threading.Thread(target=server.start)
        restart.start()
        relayed.publish(stated("figs")).raise_if_rejected()
        restart.join()
        [tea] = [e for e in relayed.evidence() if e.data["value"] == "tea"]
        relayed.request("POST", "forget", {"events": [{"source": tea.source, "id": tea.id}]})
        until(mirror(changes), "stream.current")
    assert facts == {fact.id: fact.value for fact in relayed.facts()}
    assert sorted(facts.values()) == ["figs", "plums"]
