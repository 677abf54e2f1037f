import json
import threading

import httpx
import pytest

import weft
from peers import intercepted
from stories import notes
from weft import Event
from weft.events import LocationFix


def test_what_arrives_during_an_outage_goes_in_one_batch_and_in_order(server, home):
    batches, rejected = [], []
    failed, back = threading.Event(), threading.Event()

    def away(request, forward):
        if not failed.is_set():
            failed.set()
            back.wait()
            raise httpx.ConnectError("refused")
        batches.append([event["id"] for event in json.loads(request.content)])
        return forward(request)

    events = [*notes(5), Event(source="car/ev", data=LocationFix(lat=91, lon=0))]
    with intercepted(server, home.name, away) as absent, absent.publisher(on_reject=rejected.append) as publisher:
        publisher.publish(events[0])
        failed.wait()
        for event in events[1:]:
            publisher.publish(event)
        with pytest.raises(weft.WeftError, match="6 events are not sent: timed out"):
            publisher.flush(timeout=0.01)
        back.set()
    assert batches == [[event.id for event in events]]
    assert [(r.event["id"], r.field) for r in rejected] == [(events[5].id, "data.lat")]
    assert (len(list(home.evidence())), publisher.pending_bytes) == (5, 0)


def test_it_drops_nothing_when_full_or_refused(server, home):
    events = notes(3)
    with weft.Client(server.url, "wrong") as client:
        publisher = client.household(home.name).publisher(max_bytes=400)
        publisher.publish(events[0])
        publisher.publish(events[1])
        with pytest.raises(weft.FullError, match="400 bytes"):
            publisher.publish(events[2])
        with pytest.raises(weft.WeftError, match=r"2 events are not sent: .*401") as caught:
            publisher.close()
        with pytest.raises(weft.WeftError, match="closed"):
            publisher.publish(events[2])
    assert home.publish(caught.value.unsent).accepted == 2
