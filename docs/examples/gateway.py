"""A gateway: publishes each line of its input as a note, and keeps going while the server is away.

echo "Buy oat milk" | python3 gateway.py HOUSEHOLD
"""

import sys

import weft
from weft.events import NoteWritten

with weft.Client() as client, client.household(sys.argv[1]).publisher() as publisher:
    for line in sys.stdin:
        publisher.publish(weft.Event(source="phone/example", data=NoteWritten(text=line.strip())))
