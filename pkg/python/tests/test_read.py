import asyncio
import inspect
from datetime import date, timedelta

import httpx
import pytest

import weft
from peers import intercepted, new_token
from stories import MORNING, before_training, drive, notes, sensor
from weft import Event
from weft.events import FactStated, HealthSample, NoteWritten


@pytest.fixture(scope="module")
def lived(server):
    """A household with a little of everything."""
    steps = HealthSample(metric="steps", value=4000, end=MORNING + timedelta(hours=1))
    with weft.Client(server.url, server.token) as client:
        home = client.household("lived")
        home.publish(
            [
                *before_training(MORNING),
                *drive(MORNING, 250),
                sensor("door", "on", time=MORNING - timedelta(minutes=2)),
                sensor("door", "off", time=MORNING - timedelta(minutes=1)),
                Event(source="wearable/ana", person="ana", time=MORNING, data=steps),
                Event(source="phone/ana", data=FactStated(entity="Ana", property="allergy", value="peanuts")),
                Event(source="phone/ana", data=NoteWritten(text="The spare key is under the blue pot")),
                Event(source="phone/ana", person="ana", visibility="private", data=NoteWritten(text="A gift for Leo")),
            ]
        ).raise_if_rejected()
        home.sync()
        yield home


def test_lists(lived):
    [trip] = lived.scenes(kind=["drive", "transit"], person="ana", from_=date(2026, 7, 7), tz="local", members=True)
    assert trip.start.utcoffset() == timedelta(hours=2)
    assert trip.origin.name == "Home"
    assert trip.members
    assert not list(lived.scenes(to=MORNING - timedelta(days=1)))
    assert "peanuts" in [fact.value for fact in lived.facts(property="allergy")]
    assert "Home" in [place.name for place in lived.places()]
    assert "Sports hall" in [entity.name for entity in lived.entities()]
    assert all(day.summary for day in [next(lived.days()), next(lived.episodes())])
    assert "lived" in lived.client.households()


def test_pages_are_fetched_as_they_are_needed(server, lived, monkeypatch):
    everything = list(lived.evidence())
    monkeypatch.setattr("weft._pages.PAGE_ITEMS", 20)
    limits = []

    def count(request, forward):
        limits.append(int(request.url.params["limit"]))
        return forward(request)

    with intercepted(server, lived.name, count) as counted:
        assert next(counted.evidence()) == everything[0]
        assert list(counted.evidence(limit=25)) == everything[:25]
        assert limits == [20, 20, 5]
        assert list(counted.evidence()) == everything


def test_states(lived):
    assert [state.value for state in lived.states(entity={"hall_door", "steps"})] == ["off", 4000]
    opened, closed = lived.states(name="hall door", history=True)
    assert (opened.value, opened.until, closed.until) == ("on", closed.since, None)


def test_now(lived):
    [ana] = lived.now(person="ana", at=MORNING + timedelta(minutes=1)).people
    assert ana.next.title == "Volleyball training"
    assert ana.next.start == MORNING + timedelta(minutes=30)


def test_recall_and_query(lived):
    found = lived.recall("where is the spare key?", k=1)
    assert "under the blue pot" in found.context
    assert found.evidence[0].payload == NoteWritten(text="The spare key is under the blue pot")

    answer = lived.recall("how many steps did I take today?", viewer="ana", at=MORNING + timedelta(hours=5)).answer
    assert answer.value == 4000
    assert lived.query(**dict(answer.query), viewer="ana").value == 4000

    first_drive = {"of": "scenes", "op": "first", "kind": "drive", "from_": date(2026, 7, 7)}
    assert lived.query(of="states", op="count", name="hall door", state="open", before=first_drive).value == 1


def test_a_token_reads_its_own_view(server, lived):
    _, secret = new_token(lived, "assistant", person="ana")
    assert len(list(lived.evidence(type="note.written"))) == 1
    with weft.Client(server.url, secret) as client:
        assert len(list(client.household("lived").evidence(type="note.written"))) == 2
        with pytest.raises(weft.Problem) as caught:
            client.household("lived").now(viewer="leo")
    assert (caught.value.status, caught.value.temporary) == (403, False)


def test_a_mistake_names_its_field(lived):
    with pytest.raises(weft.Problem, match=r"^weekdays: .*\(400 Bad Request\)$"):
        lived.query(of="scenes", op="count", weekdays="mon")
    with pytest.raises(weft.Problem, match="persn"):
        list(lived.scenes(persn="ana"))


def test_any_other_route(home):
    home.request("POST", "settings", {"timezone": "Europe/Paris"})
    assert home.request("GET", "settings")["timezone"] == "Europe/Paris"
    line = notes(1)[0].model_dump_json().encode()
    assert isinstance(home.request("POST", "import", line, params={"name": "notes.jsonl"}), bytes)
    assert len(list(home.evidence(type="note.written"))) == 1


def test_only_a_read_is_repeated_after_a_failure(server, lived):
    methods = []

    def fail_every_other(request, forward):
        methods.append(request.method)
        if len(methods) % 2:
            return httpx.Response(503, json={"detail": "ClickHouse is away", "reference": "9669"})
        return forward(request)

    with intercepted(server, lived.name, fail_every_other) as flaky:
        assert flaky.recall("spare key").found
        with pytest.raises(weft.Problem, match="ClickHouse is away") as caught:
            flaky.request("POST", "feedback", {"text": "I like tea"})
    assert len(methods) == 3
    assert (caught.value.reference, caught.value.temporary) == ("9669", True)


def test_a_later_servers_fields_and_values_are_kept(server, lived):
    def extend(request, forward):
        reply = forward(request).json()
        reply["query"]["op"] = "median"
        return httpx.Response(200, json={**reply, "spread": 3})

    with intercepted(server, lived.name, extend) as later:
        result = later.query(of="scenes", op="count")
    assert (result.query.op, result.spread) == ("median", 3)


def test_asyncio_gives_the_same(server, lived):
    async def compare():
        async with weft.AsyncClient(server.url, server.token) as client:
            home = client.household(lived.name)
            for name in ["days", "entities", "episodes", "evidence", "facts", "places", "scenes", "states"]:
                assert [item async for item in getattr(home, name)(limit=3)] == list(getattr(lived, name)(limit=3))
            assert await home.now(at=MORNING) == lived.now(at=MORNING)
            [alert] = await home.alerts(at=MORNING + timedelta(minutes=1))
            assert [alert] == lived.alerts(at=MORNING + timedelta(minutes=1))
            assert (await home.recall("spare key")).found
            assert (await home.query(of="metrics", op="sum", name="steps")).value == 4000
            assert await home.request("GET", "digest") == lived.request("GET", "digest")
            assert await client.households() == lived.client.households()
            assert (await client.household("async").publish([*notes(2), {}])).accepted == 2
            await home.sync()
            with pytest.raises(weft.Problem, match="op"):
                await home.query(of="scenes", op="median")

    asyncio.run(compare())


def test_asyncio_has_every_method_but_the_threaded_publisher():
    def methods(cls):
        public = [(name, method) for name, method in vars(cls).items() if name[0] != "_" and name != "publisher"]
        return {name: inspect.signature(method).parameters for name, method in public}

    assert methods(weft.AsyncHousehold) == methods(weft.Household)
