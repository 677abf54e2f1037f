"""A proactive assistant: speaks up, unasked, when something needs doing now.

WEFT_URL=http://127.0.0.1:8470 WEFT_TOKEN=... python3 proactive.py HOUSEHOLD
"""

import sys

import weft
from weft.models import Alert


def advice(alert: Alert) -> str:
    if alert.kind != "left_behind" or not alert.trip or not alert.appointment:
        return alert.summary
    if alert.trip.can_turn_back:
        return f"{alert.name} is still at home. Turn back now, and you will still make {alert.appointment.title}."
    return f"{alert.name} is still at home. Turning back would make you late for {alert.appointment.title}."


said: dict[str, str] = {}
with weft.Client() as client:
    # "start" begins with the alerts that are already in force. The watch outlasts outages.
    for change in client.household(sys.argv[1]).watch("alerts", after="start"):
        if change.type == "stream.current":
            print("Listening.", flush=True)
        elif change.type == "alert.cleared":
            said.pop(change.id, None)
        elif change.alert and change.alert.live and said.get(change.id) != advice(change.alert):
            said[change.id] = advice(change.alert)
            print(said[change.id], flush=True)  # Or speak it, or send a notification.
