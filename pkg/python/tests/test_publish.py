import base64
import json
import time
from datetime import date, datetime

import httpx
import pytest

import weft
from peers import ROOT, intercepted, new_token
from stories import MORNING, notes
from weft import Event
from weft.events import CalendarEntry, LocationFix, MessageText, NoteWritten, VehicleSignal


def stored(home):
    return sorted(event.id for event in home.evidence())


def ids(events):
    return sorted(event.id for event in events)


def test_batches_are_bounded_by_count_and_by_size(server, home):
    sizes = []

    def measure(request, forward):
        sizes.append(len(json.loads(request.content)))
        return forward(request)

    large = [Event(source="phone/ana", type="x.blob", data="é" * 110_000) for _ in range(6)]
    events = notes(1000) + large
    with intercepted(server, home.name, measure) as measured:
        result = measured.publish(iter(events))
    assert sizes == [1000, 5, 1]
    assert (result.accepted, result.rejected) == (1006, [])
    assert stored(home) == ids(events)
    assert max(event.position for event in home.evidence()) <= result.position


def test_a_refusal_names_its_event_and_spares_the_others(home, monkeypatch, caplog):
    monkeypatch.setattr("weft._publish.BATCH_EVENTS", 2)
    good = notes(2)
    events = [
        Event(source="car/ev", data=VehicleSignal(path="Vehicle.Speed", value=float("nan"))),
        good[0],
        Event(source="car/ev", data=LocationFix(lat=91, lon=0)),
        {"specversion": "1.0", "id": "1", "source": "car/ev", "type": "location.fixx", "time": MORNING, "data": {}},
        Event(source="phone/ana", data=NoteWritten(text="x" * 300_000)),
        Event(source="phone/ana", data=NoteWritten(text="half a pair: \ud83d")),
        Event(source="phone/ana", type="x.thing", data=object()),
        good[1],
    ]
    result = home.publish(events)
    assert [(r.index, r.field) for r in result.rejected] == [
        (0, ""),
        (2, "data.lat"),
        (3, "type"),
        *[(i, "") for i in (4, 5, 6)],
    ]
    assert all(r.event is events[r.index] and r.reason for r in result.rejected)
    assert stored(home) == ids(good)
    assert "Weft refused event 0" in caplog.text
    with pytest.raises(weft.Rejected, match="and 5 more"):
        result.raise_if_rejected()


def test_a_lost_acknowledgement_stores_nothing_twice(server, home):
    failures = [httpx.ReadError("reset")]

    def lose(request, forward):
        response = forward(request)
        if failures:
            raise failures.pop()
        return response

    events = notes(3)
    with intercepted(server, home.name, lose) as lossy:
        result = lossy.publish(events)
    assert (result.accepted, result.repeats) == (3, 3)
    assert stored(home) == ids(events)

    edited = events[1].model_copy(update={"data": NoteWritten(text="other")})
    assert home.publish([events[0], edited]).conflicts == [1]


def test_it_waits_as_long_as_the_rate_limit_asks(server, home, caplog):
    _, secret = new_token(home, "gateway", sources=["phone/ana"], requests_per_second=1)
    events = notes(50)
    with weft.Client(server.url, secret) as client:
        for event in events:
            began = time.monotonic()
            assert client.household(home.name).publish(event).accepted == 1
            if caplog.records:
                break
    assert "429" in caplog.text
    assert time.monotonic() - began >= 1


def test_batches_shrink_for_a_proxy_that_allows_less(server, home):
    def limit(request, forward):
        return httpx.Response(413, html="<h1>Too large</h1>") if len(request.content) > 1000 else forward(request)

    events = notes(20)
    events.insert(7, Event(source="phone/ana", data=NoteWritten(text="x" * 2000)))
    with intercepted(server, home.name, limit) as limited:
        result = limited.publish(events)
    assert [r.index for r in result.rejected] == [7]
    assert stored(home) == ids(events[:7] + events[8:])


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (httpx.Response(200, html="Sign in to this Wi-Fi"), "did not answer as Weft does"),
        (httpx.Response(200, json={"accepted": 1, "repeats": 0, "rejected": []}), "accounts for 1 of 2"),
        (httpx.Response(502, html="<p>No\n upstream</p>"), r"<p>No upstream</p> \(502 Bad Gateway\)"),
        (httpx.Response(503, headers={"Retry-After": "3600"}), "503 Service Unavailable"),
    ],
)
def test_a_failure_gives_back_what_was_not_acknowledged(server, home, monkeypatch, reply, message):
    monkeypatch.setattr("weft._publish.BATCH_EVENTS", 2)
    events = notes(5)
    rest = iter(events)

    def fail(request, forward):
        return reply if events[2].id.encode() in request.content else forward(request)

    with intercepted(server, home.name, fail) as failing, pytest.raises(weft.WeftError, match=message) as caught:
        failing.publish(rest, retry_for=0.1)
    assert home.publish([*caught.value.unsent, *rest]).repeats == 0
    assert stored(home) == ids(events)


def test_python_values_are_written_as_weft_wants_them(home):
    naive = datetime(2026, 7, 7, 8, 30)  # noqa: DTZ001
    payloads = [
        VehicleSignal(path="Vehicle.Speed", value=None, unit=None),
        MessageText(text="你好", from_="Lan"),
        CalendarEntry(title="Holiday", start="2026-07-10", end=date(2026, 7, 12), exdates=[MORNING]),
    ]
    events = [Event(source="phone/ana", id=str(n), time=naive, data=data) for n, data in enumerate(payloads)]
    home.publish(events).raise_if_rejected()
    got = list(home.evidence())
    assert [event.data for event in got] == [
        {"path": "Vehicle.Speed", "value": None},
        {"text": "你好", "from": "Lan"},
        {"title": "Holiday", "start": "2026-07-10", "end": "2026-07-12", "exdates": ["2026-07-07T08:00:00+02:00"]},
    ]
    assert [event.payload for event in got] == payloads
    assert got[0].time == naive.astimezone()


@pytest.mark.parametrize("path", sorted((ROOT / "schemas" / "events").glob("*.*.json")), ids=lambda path: path.stem)
def test_each_type_holds_its_schemas_example(path):
    example = json.loads(path.read_bytes())["examples"][0]
    payload = weft.Evidence.model_validate(example).payload
    assert payload.event_type == example["type"]
    assert not payload.model_extra
    assert payload.model_dump(mode="json") == example["data"]


def test_the_payload_of_encoded_data_and_of_a_deletion(home):
    attributes = {"source": "phone/ana", "type": "note.written", "item": "list"}
    encoded = Event(**attributes, revision=1, data_base64=base64.b64encode(b'{"text": "Oats"}').decode())
    home.publish([encoded, Event(**attributes, revision=2, deleted=True)]).raise_if_rejected()
    assert [event.payload for event in home.evidence()] == [NoteWritten(text="Oats"), None]


def test_a_type_of_ones_own(home):
    class PlantWatered(weft.Payload):
        event_type = "x.plant.watered"
        litres: float

    home.publish(Event(source="home/garden", data=PlantWatered(litres=0.5)))
    [event] = home.evidence()
    assert (event.type, event.data, event.payload) == ("x.plant.watered", {"litres": 0.5}, None)
    with pytest.raises(ValueError, match="give a type"):
        Event(source="home/garden", data={"litres": 0.5})
    with pytest.raises(TypeError, match="not a PlantWatered"):
        home.publish(PlantWatered(litres=0.5))
