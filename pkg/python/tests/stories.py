"""What devices send in the tests."""

import math
from datetime import datetime, timedelta, timezone

from weft import Event
from weft.events import CalendarEntry, FactStated, LocationFix, LocationZone, NoteWritten, SensorState, VisionDetection

MORNING = datetime(2026, 7, 7, 8, tzinfo=timezone(timedelta(hours=2)))


def notes(count):
    return [Event(source="phone/ana", data=NoteWritten(text=f"note {n}")) for n in range(count)]


def stated(value):
    return Event(source="phone/ana", data=FactStated(entity="Ana", property=f"likes {value}", value=value))


def sensor(kind, state, **attributes):
    data = SensorState(entity=f"hall_{kind}", name=f"Hall {kind}", kind=kind, state=state)
    return Event(source="home/hub", data=data, **attributes)


def east(metres):
    """A position that far east of home."""
    return {"lat": 45.76, "lon": 4.83 + metres / (111_195 * math.cos(math.radians(45.76)))}


def fix(time, metres, speed):
    data = LocationFix(**east(metres), accuracy_m=10, speed_mps=speed)
    return Event(source="phone/ana", person="ana", time=time, data=data)


def drive(start, seconds):
    """Ana drives east from home."""
    return [fix(start + timedelta(seconds=s), 12 * s, 12) for s in range(0, seconds + 1, 10)]


def before_training(departure, minutes=30):
    """Ana is at home, 3 km from a training that starts some minutes after she sets off. Her bag is in the hall."""
    earlier = departure - timedelta(minutes=40)
    start = departure + timedelta(minutes=minutes)
    training = CalendarEntry(
        title="Volleyball training",
        place="Sports hall",
        start=start,
        end=start + timedelta(hours=1),
        description="Bring the sports bag",
    )
    bag = VisionDetection(label="bag", name="Ana's sports bag", zone="by the door", present=True, confidence=0.9)
    return [
        Event(source="phone/ana", time=earlier, data=LocationZone(place="Home", **east(0), radius_m=100)),
        Event(source="phone/ana", time=earlier, data=LocationZone(place="Sports hall", **east(3000), radius_m=100)),
        Event(source="phone/ana", time=earlier, person="ana", data=training),
        *(fix(earlier + timedelta(minutes=m), 0, 0) for m in range(0, 40, 2)),
        Event(source="home/hall-camera", time=departure - timedelta(seconds=40), data=bag),
        fix(departure - timedelta(seconds=20), 0, 0),
    ]
