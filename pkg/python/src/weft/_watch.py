"""Following GET stream across connections."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from httpx_sse import ServerSentEvent

from ._base import Model
from ._connection import Call
from ._errors import Unreachable, WeftError
from ._retry import Backoff
from ._wire import M, encode, keywords, parse
from .models import Alert, Episode, Fact, Scene, State

Topic = Literal["scenes", "episodes", "facts", "alerts", "states"]

# Several of the server's heartbeats.
IDLE_TIMEOUT_S = 45.0


@dataclass(frozen=True)
class Change:
    """One message of the stream.

    Of `scene`, `episode`, `fact`, `alert` and `state`, the one that its type names is set, unless that was removed or
    cleared. A type that is newer than this package has only `data`.
    """

    type: str
    """Such as scene.opened, alert.raised or state.changed; or the stream's own stream.reset and stream.current."""
    id: str
    """That of what changed. It is empty in the stream's own messages."""
    live: bool
    """False for backfill, and for memory that was caught up on: record it, but do not react."""
    cursor: str | None
    """The `after` for the next run, once this change has been handled."""
    data: Any = field(repr=False)
    """The message's data as it came, such as a removal's replaced_by."""
    scene: Scene | None = None
    episode: Episode | None = None
    fact: Fact | None = None
    alert: Alert | None = None
    state: State | None = None


class _Message(Model):
    type: str
    subject: str = ""
    live: bool = False
    data: Any = None


def _form(message: _Message, model: type[M], *actions: str) -> M | None:
    carries = message.type in [f"{model.__name__.lower()}.{action}" for action in actions]
    return parse(model, encode(message.data)) if carries else None


class Subscription:
    """Where one call of `watch` has come to."""

    def __init__(
        self,
        path: str,
        topics: Sequence[Topic],
        after: str | None,
        person: str | None,
        viewer: str | None,
        idle_timeout: float,
    ) -> None:
        self._path = path
        self._params = keywords({"topics": ",".join(topics) or None, "person": person, "viewer": viewer})
        self._cursor = after or None
        self._idle_timeout = idle_timeout
        self._backoff = Backoff(math.inf)

    def call(self) -> Call:
        params = keywords({**self._params, "after": self._cursor})
        return Call("GET", self._path, params, headers={"Accept": "text/event-stream"}, timeout=self._idle_timeout)

    def read(self, sent: ServerSentEvent) -> Change | None:
        """Returns None for a heartbeat, which may still move the cursor."""
        self._cursor = sent.id or self._cursor
        if not sent.data:
            return None
        message = parse(_Message, sent.data)
        if message.type == "stream.current":
            # Only now is the connection known to work. One that keeps failing within its catch-up must slow down.
            self._backoff = Backoff(math.inf)
        return Change(
            message.type,
            message.subject,
            message.live,
            self._cursor,
            message.data,
            scene=_form(message, Scene, "opened", "updated", "closed"),
            episode=_form(message, Episode, "opened", "updated", "closed"),
            fact=_form(message, Fact, "opened", "updated", "closed"),
            alert=_form(message, Alert, "raised", "updated"),
            state=_form(message, State, "changed"),
        )

    def delay_after(self, error: WeftError | None) -> float:
        """Returns the seconds to wait before connecting again, or raises an error that would only be repeated."""
        return self._backoff.delay_after(error or Unreachable("the server ended the stream"))
